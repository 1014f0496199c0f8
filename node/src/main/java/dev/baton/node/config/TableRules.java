package dev.baton.node.config;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.table.TableId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What all rules that match one table say together.
 *
 * @param values by what follows the label, without {@code target}
 * @param conflicts a phrase for each pair of keys that can't both hold. The first value is kept
 */
public record TableRules(
    Optional<TableId> target, Map<String, Value> values, List<String> conflicts) {
  public static final String PARTITION = "partition.by";
  public static final String ORDER = "order.by";
  public static final String TTL = "ttl";
  public static final String SETTINGS = "settings";
  public static final String WHERE = "where";
  public static final String HASH = "hash";
  public static final String ERASE = "erase.after";
  public static final String SHARD = "shard.by";

  /** A column's name follows. */
  public static final String CODECS = "codecs.";

  /** A column's name follows. */
  public static final String TYPES = "types.";

  public static final String FIX = "Correct the rule, and run \"baton reload\".";

  static final String TARGET = "target";
  static final String KEEP = "keep";
  static final String COMMIT_TIME = "commit.time";
  static final String HISTORY = "history";

  /** {@code key} is the whole key that gives the text. A list has an item on each line. */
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

  public Optional<Value> value(String name) {
    return Optional.ofNullable(values.get(name));
  }

  /** Those that shape the table which holds the current rows. */
  public Map<String, Value> layout() {
    return Maps.filterKeys(
        values,
        name ->
            Set.of(PARTITION, ORDER, TTL, SETTINGS).contains(name)
                || name.startsWith(CODECS)
                || shapesAll(name));
  }

  /** Those that shape a changelog beside that table as well. */
  public Map<String, Value> ofAllTargets() {
    return Maps.filterKeys(values, TableRules::shapesAll);
  }

  /** In lower case. */
  public List<String> hashed() {
    return items(HASH);
  }

  /** In lower case. */
  public List<String> shardColumns() {
    return items(SHARD);
  }

  public Optional<Duration> eraseAfter() {
    return value(ERASE).map(it -> Duration.parse(it.text()));
  }

  public boolean history() {
    return items(HISTORY).contains("true");
  }

  public boolean commitTime() {
    return history() || items(COMMIT_TIME).contains("true");
  }

  /** Whether they have the same effect, whatever their labels. */
  public boolean sameAs(TableRules other) {
    return target.equals(other.target)
        && conflicts.isEmpty() == other.conflicts.isEmpty()
        && differences(other).isEmpty();
  }

  /** The names of those that two tables can't differ in if they share a target. */
  public Set<String> sharedDifferences(TableRules other) {
    // A column that one of them drops is dropped for all.
    boolean dropAlike = keeps(Keep.DROPS) == other.keeps(Keep.DROPS);
    return Sets.difference(differences(other), dropAlike ? Set.of(WHERE, KEEP) : Set.of(WHERE));
  }

  /** The names of the values that differ. */
  public Set<String> differences(TableRules other) {
    return new TreeSet<>(
        Sets.filter(
            Sets.union(values.keySet(), other.values.keySet()),
            name -> !value(name).map(Value::text).equals(other.value(name).map(Value::text))));
  }

  boolean keeps(Keep what) {
    return items(KEEP).contains(what.toString());
  }

  private List<String> items(String name) {
    return value(name).map(it -> it.text().lines().toList()).orElse(List.of());
  }

  private static boolean shapesAll(String name) {
    return name.startsWith(TYPES) || name.equals(ERASE);
  }

  /** The template is split first, since a group may hold a dot. */
  private static TableId target(TableId table, String match, String template) {
    int dot = template.indexOf('.');
    return new TableId(
        NamePatterns.fill(template.substring(0, dot), match, table.toString()),
        NamePatterns.fill(template.substring(dot + 1), match, table.toString()));
  }
}
