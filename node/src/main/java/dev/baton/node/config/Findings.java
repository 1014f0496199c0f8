package dev.baton.node.config;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects what is wrong with a configuration, so that the user hears all of it at once. */
final class Findings {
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

  void throwIfAny() {
    if (!errors.isEmpty()) {
      throw new ConfigurationException(List.copyOf(errors.values()));
    }
  }
}
