package dev.baton.node.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the table rules. */
final class RuleKeys {
  private RuleKeys() {}

  /** Sorted by label, so that their order in the file makes no difference. */
  static List<TableRule> read(Values values) {
    Map<String, Map<String, String>> byLabel = new TreeMap<>();
    for (RuleKey key : values.ruleKeys()) {
      text(values, key)
          .ifPresent(
              text ->
                  byLabel
                      .computeIfAbsent(key.label(), label -> new TreeMap<>())
                      .put(key.name(), text));
    }
    List<TableRule> rules = new ArrayList<>();
    byLabel.forEach(
        (label, texts) -> {
          String match = texts.remove(RuleKey.MATCH);
          RuleKey key = new RuleKey(label, RuleKey.MATCH);
          if (match == null) {
            values.reject(
                key, "is missing. Set it to the tables that the rule is for, as database.table.");
            return;
          }
          try {
            String unused = CaptureKeys.qualifiedRegex(match, "database.table");
          } catch (BadValue e) {
            values.reject(key, String.valueOf(e.getMessage()));
            return;
          }
          String target = texts.get(TableRules.TARGET);
          if (target != null) {
            checkTarget(values, new RuleKey(label, TableRules.TARGET), target, match);
          }
          rules.add(new TableRule(label, match, texts));
        });
    return List.copyOf(rules);
  }

  /** In one spelling, so that equal values have equal texts. */
  private static Optional<String> text(Values values, RuleKey key) {
    if (!values.has(key)) {
      return Optional.empty();
    }
    return switch (key.name()) {
      case TableRules.HASH -> {
        values.require(Key.HASH_SALT, "a long random text, without which hashes can be guessed");
        yield columns(values, key);
      }
      case TableRules.SHARD -> columns(values, key);
      case TableRules.KEEP -> lines(values.list(key, RuleKeys::keep));
      case TableRules.COMMIT_TIME, TableRules.HISTORY ->
          Optional.of(Boolean.toString(values.flag(key)));
      case TableRules.ERASE -> {
        Optional<Duration> time =
            Durations.parse(values.text(key)).filter(it -> it.toSeconds() > 0);
        if (time.isEmpty()) {
          values.reject(key, "must be a second or more, with its unit, as 12h or 30d.");
        }
        yield time.map(Duration::toString);
      }
      default -> values.optional(key);
    };
  }

  private static Optional<String> columns(Values values, RuleKey key) {
    return lines(
        values.list(key, name -> name.replaceAll("^`(.*)`$", "$1").toLowerCase(Locale.ROOT)));
  }

  private static Optional<String> lines(List<String> items) {
    return Optional.of(String.join("\n", new TreeSet<>(items))).filter(text -> !text.isEmpty());
  }

  private static String keep(String text) {
    return Stream.of(Keep.values())
        .map(Keep::toString)
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> new BadValue("must be deletes, truncates, partitions or drops."));
  }

  private static void checkTarget(Values values, RuleKey key, String target, String match) {
    int groups = Pattern.compile(match).matcher("").groupCount();
    if (!target.matches("[^.`\"]+\\.[^.`\"]+")) {
      values.reject(key, "must be database.table, without quotes.");
    } else if (NamePatterns.GROUP
        .matcher(target)
        .results()
        .anyMatch(group -> Integer.parseInt(group.group(1)) > groups)) {
      values.reject(
          key, "uses a group that the rule's match lacks. Put that part of match in brackets.");
    }
  }
}
