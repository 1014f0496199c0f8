package dev.baton.node.cli;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Durations as operators type them. */
final class Durations {
  private static final Pattern FORM = Pattern.compile("(\\d{1,7}(?:\\.\\d+)?) ?(ms|s|m|h|)");

  private Durations() {}

  /** A bare number means seconds. */
  static Duration parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (parts.matches()) {
      long unit =
          switch (parts.group(2)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            default -> 1000;
          };
      long millis = Math.round(Double.parseDouble(parts.group(1)) * unit);
      if (millis > 0) {
        return Duration.ofMillis(millis);
      }
    }
    throw new TypeConversionException("write a time above zero, such as 500ms, 30s, 5m or 1h");
  }

  static String print(Duration time) {
    return time.toMillisPart() == 0 ? time.toSeconds() + "s" : time.toMillis() + "ms";
  }
}
