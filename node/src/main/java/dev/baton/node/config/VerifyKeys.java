package dev.baton.node.config;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads how often tables are verified in the background. */
final class VerifyKeys {
  private static final Pattern TIME = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");

  private VerifyKeys() {}

  /**
   * Empty for never. A bare number is refused: other keys count milliseconds, and commands seconds.
   */
  static Optional<Duration> interval(Values values) {
    String text = values.text(Key.VERIFY_INTERVAL).toLowerCase(Locale.ROOT);
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      if (!text.matches("0|off")) {
        values.reject(
            Key.VERIFY_INTERVAL, "must be a time with its unit, as 30s, 15m, 6h or 1d; or 0.");
      }
      return Optional.empty();
    }
    Duration unit =
        switch (time.group(2)) {
          case "ms" -> Duration.ofMillis(1);
          case "s" -> Duration.ofSeconds(1);
          case "m" -> Duration.ofMinutes(1);
          case "h" -> Duration.ofHours(1);
          default -> Duration.ofDays(1);
        };
    return Optional.of(unit.multipliedBy(Long.parseLong(time.group(1)))).filter(it -> !it.isZero());
  }
}
