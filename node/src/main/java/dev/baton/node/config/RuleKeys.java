package dev.baton.node.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the table rules. */
final class RuleKeys {
  private RuleKeys() {}

  /** Sorted by label, so that their order in the file makes no difference. */
  static List<TableRule> read(Values values) {
    Map<String, Map<String, String>> byLabel = new TreeMap<>();
    for (RuleKey key : values.ruleKeys()) {
      values
          .optional(key)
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
