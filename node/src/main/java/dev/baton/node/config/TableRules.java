package dev.baton.node.config;

import com.google.common.collect.Maps;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What all rules that match one table say together.
 *
 * @param layout by what follows the label: the values that shape its target
 * @param conflicts a phrase for each key that two rules give other values. The first rule's is kept
 */
public record TableRules(
    Optional<TableId> target, Map<String, Value> layout, List<String> conflicts) {
  public static final String PARTITION = "partition.by";
  public static final String ORDER = "order.by";
  public static final String TTL = "ttl";
  public static final String SETTINGS = "settings";

  /** A column's name follows. */
  public static final String CODECS = "codecs.";

  static final String TARGET = "target";

  /** {@code key} is the whole key that gives the text. */
  public record Value(String key, String text) {}

  static TableRules of(TableId table, List<TableRule> rules) {
    Map<String, Value> values = new TreeMap<>();
    List<String> conflicts = new ArrayList<>();
    TableId target = null;
    for (TableRule rule : rules) {
      if (!rule.matches(table)) {
        continue;
      }
      for (Map.Entry<String, String> entry : new TreeMap<>(rule.values()).entrySet()) {
        String text = entry.getValue();
        if (entry.getKey().equals(TARGET)) {
          TableId named = target(table, rule.match(), text);
          target = target == null ? named : target;
          text = named.toString();
        }
        Value value = new Value(rule.key(entry.getKey()), text);
        Value first = values.putIfAbsent(entry.getKey(), value);
        if (first != null && !first.text().equals(text)) {
          conflicts.add("%s and %s give it different values".formatted(first.key(), value.key()));
        }
      }
    }
    values.remove(TARGET);
    return new TableRules(Optional.ofNullable(target), values, conflicts);
  }

  /** Whether they have the same effect, whatever their labels. */
  public boolean sameAs(TableRules other) {
    return target.equals(other.target)
        && conflicts.isEmpty() == other.conflicts.isEmpty()
        && Maps.transformValues(layout, Value::text)
            .equals(Maps.transformValues(other.layout, Value::text));
  }

  /** The template is split first, since a group may hold a dot. */
  private static TableId target(TableId table, String match, String template) {
    int dot = template.indexOf('.');
    return new TableId(
        NamePatterns.fill(template.substring(0, dot), match, table.toString()),
        NamePatterns.fill(template.substring(dot + 1), match, table.toString()));
  }
}
