package dev.baton.node.config;

import java.util.List;

/**
 * A key and its value, as typed.
 *
 * @param parts the one value, or the items of a YAML list
 * @param origin where it was typed, for messages
 */
record Entry(String key, List<String> parts, boolean list, String origin) {
  static Entry of(String key, String value, String origin) {
    return new Entry(key, List.of(value), false, origin);
  }

  boolean blank() {
    return parts.stream().allMatch(String::isBlank);
  }

  /** Leaves out the value, which may be a secret. */
  @Override
  public String toString() {
    return origin + ": " + key;
  }
}
