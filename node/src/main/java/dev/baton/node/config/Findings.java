package dev.baton.node.config;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects what is wrong with a configuration, so that the user hears all of it at once. */
final class Findings {
  private static final Pattern LINE = Pattern.compile(", line (\\d{1,9}): ");

  private final Map<String, String> errors = new LinkedHashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  /** Keeps only the first error about a key in one place: later ones follow from it. */
  void error(String origin, String key, String text) {
    String where = origin + ": " + key;
    errors.putIfAbsent(where, where + " " + text);
  }

  void warn(String text) {
    warnings.add(text);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** What has no line comes last. */
  private static int line(String error) {
    Matcher number = LINE.matcher(error);
    return number.find() ? Integer.parseInt(number.group(1)) : Integer.MAX_VALUE;
  }

  void throwIfAny() {
    if (!errors.isEmpty()) {
      throw new ConfigurationException(
          errors.values().stream().sorted(Comparator.comparingInt(Findings::line)).toList());
    }
  }
}
