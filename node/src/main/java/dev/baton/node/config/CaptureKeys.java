package dev.baton.node.config;

import com.google.common.base.CharMatcher;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Reads the capture settings: what is replicated, and to where. */
final class CaptureKeys {
  private CaptureKeys() {}

  static CaptureConfig capture(Values values) {
    List<TableRule> rules = RuleKeys.read(values);
    return new CaptureConfig(
        values.list(Key.DATABASE_INCLUDE, CaptureKeys::regex),
        values.list(Key.DATABASE_EXCLUDE, CaptureKeys::regex),
        qualified(values, Key.TABLE_INCLUDE, "database.table"),
        qualified(values, Key.TABLE_EXCLUDE, "database.table"),
        qualified(values, Key.COLUMN_EXCLUDE, "database.table.column"),
        overrides(values),
        values.flag(Key.IGNORE_DELETE),
        values.flag(Key.KEEP_DROPPED),
        snapshots(values),
        qualified(values, Key.SNAPSHOT_INCLUDE, "database.table"),
        qualified(values, Key.CHANGELOGS, "database.table"),
        ConnectorKeys.areUsed(values),
        qualified(values, Key.COLUMN_INCLUDE, "database.table.column"),
        rules,
        values
            .secret(Key.HASH_SALT)
            .filter(salt -> rules.stream().anyMatch(TableRule::hashes))
            .map(Secret::digest)
            .orElse(""),
        List.of(),
        List.of(),
        Shards.NONE);
  }

  /** Debezium has several names for each of the two. */
  private static boolean snapshots(Values values) {
    String mode = values.text(Key.SNAPSHOT_MODE).toLowerCase(Locale.ROOT);

    return !mode.matches("schema_only|never|(schema_only_)?recovery")
        && !values.choice(Key.SNAPSHOT_MODE, "initial", "when_needed", "no_data").equals("no_data");
  }

  /** A bare name matches nothing, and an exclusion that matches nothing lets data through. */
  private static List<String> qualified(Values values, Key key, String form) {
    return values.list(key, text -> qualifiedRegex(text, form));
  }

  static String qualifiedRegex(String text, String form) {
    CharMatcher dot = CharMatcher.is('.');
    String plain = text.replace("\\.", ".");
    if (plain.matches("(?U)[\\w.-]+") && dot.countIn(plain) < dot.countIn(form)) {
      throw new BadValue("can match nothing. Write the whole name, as " + form + ".");
    }
    return regex(text);
  }

  private static String regex(String text) {
    try {
      return Pattern.compile(text).pattern();
    } catch (PatternSyntaxException e) {
      throw new BadValue(
          "is not a regular expression: "
              + e.getDescription()
              + ". Write .* for any text, and a backslash before a sign that stands for itself.");
    }
  }

  private static Map<String, String> overrides(Values values) {
    Map<String, String> overrides = new TreeMap<>();
    for (Map.Entry<String, String> pair : values.list(Key.DATABASE_OVERRIDES, CaptureKeys::pair)) {
      if (overrides.put(pair.getKey(), pair.getValue()) != null) {
        values.reject(Key.DATABASE_OVERRIDES, "names a source database twice. Keep one.");
      }
    }
    return Collections.unmodifiableMap(overrides);
  }

  private static Map.Entry<String, String> pair(String text) {
    String[] names = text.split(":", -1);
    if (names.length != 2 || names[0].isBlank() || names[1].isBlank()) {
      throw new BadValue("is not a pair of databases. Write source:target,source:target.");
    }
    return Map.entry(names[0].strip(), names[1].strip());
  }
}
