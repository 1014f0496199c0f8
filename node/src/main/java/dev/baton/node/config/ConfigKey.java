package dev.baton.node.config;

import com.google.common.collect.Streams;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A key that a file may set. Its text is its name. */
interface ConfigKey {
  static Optional<ConfigKey> named(String name) {
    return Key.named(name)
        .<ConfigKey>map(key -> key)
        .or(() -> RuleKey.named(name))
        .or(() -> SourceKey.named(name));
  }

  /** Whether there are keys below this name. */
  static boolean isSection(String name) {
    return Key.isSection(name) || RuleKey.isSection(name) || SourceKey.isSection(name);
  }

  static ConfigKey nearest(String name) {
    String typed = name.toLowerCase(Locale.ROOT);
    return Streams.<ConfigKey>concat(
            Stream.of(Key.values()), RuleKey.besides(name), SourceKey.besides(name))
        .min(Comparator.comparingInt(key -> editDistance(typed, key.toString())))
        .orElseThrow();
  }

  /** Its default; empty if it has none, or one that depends on other things. */
  String fallback();

  boolean secret();

  private static int editDistance(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
