package dev.baton.node.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The key {@code tables.LABEL.NAME} of a table rule. */
record RuleKey(String label, String name) implements ConfigKey {
  static final String MATCH = "match";

  private static final List<String> NAMES =
      List.of(
          MATCH,
          TableRules.TARGET,
          TableRules.PARTITION,
          TableRules.ORDER,
          TableRules.SHARD,
          TableRules.TTL,
          TableRules.SETTINGS,
          TableRules.WHERE,
          TableRules.HASH,
          TableRules.KEEP,
          TableRules.ERASE,
          TableRules.COMMIT_TIME,
          TableRules.HISTORY);
  private static final List<String> OF_COLUMNS = List.of(TableRules.CODECS, TableRules.TYPES);

  private static final Pattern KEY = Pattern.compile("tables\\.([\\w-]{1,64})\\.(.+)");
  private static final Pattern SECTION =
      Pattern.compile(
          "tables(\\.[\\w-]{1,64}(\\.(partition|order|shard|codecs|types|erase|commit))?)?");

  static Optional<RuleKey> named(String text) {
    return parse(text)
        .filter(
            key ->
                NAMES.contains(key.name)
                    || (OF_COLUMNS.stream().anyMatch(key.name::startsWith)
                        && !OF_COLUMNS.contains(key.name)));
  }

  static boolean isSection(String text) {
    return SECTION.matcher(text).matches();
  }

  /** The keys of the rule that a mistyped key belongs to. */
  static Stream<RuleKey> besides(String text) {
    RuleKey typed = parse(text).orElse(new RuleKey("LABEL", "COLUMN"));
    String column = typed.name.substring(typed.name.indexOf('.') + 1);
    return Stream.concat(NAMES.stream(), OF_COLUMNS.stream().map(prefix -> prefix + column))
        .map(name -> new RuleKey(typed.label, name));
  }

  @Override
  public String fallback() {
    return "";
  }

  @Override
  public boolean secret() {
    return false;
  }

  @Override
  public String toString() {
    return "tables." + label + "." + name;
  }

  private static Optional<RuleKey> parse(String text) {
    Matcher parts = KEY.matcher(text);
    return parts.matches()
        ? Optional.of(new RuleKey(parts.group(1), parts.group(2)))
        : Optional.empty();
  }
}
