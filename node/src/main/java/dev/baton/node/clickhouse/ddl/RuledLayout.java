package dev.baton.node.clickhouse.ddl;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.config.TableRules;
import dev.baton.node.util.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Gives a target the layout that the table rules ask for. The target notes a digest of each clause
 * that came from a rule. So a clause is set once, and then follows MySQL's renames like a hand-made
 * one, until its rule changes or goes.
 */
final class RuledLayout {
  private static final String CODECS = "codecs";

  private final SqlClient server;
  private final TargetSpec spec;

  /** By the rules' name for a clause, its digest. All codecs count as one. */
  private final Map<String, String> wanted = new TreeMap<>();

  private final Map<String, String> applied;

  /** {@code statement} is the target's present one, or empty. */
  RuledLayout(SqlClient server, TargetSpec spec, String statement) {
    this.server = server;
    this.spec = spec;
    spec.rules()
        .forEach(
            (name, rule) ->
                wanted.merge(
                    noted(name),
                    Hashes.of((name.startsWith(TableRules.TYPES) ? "" : name) + "=" + rule.text()),
                    (one, other) -> Hashes.of(one + other)));
    this.applied = applied(statement);
  }

  /** The digests that a target has noted. */
  static Map<String, String> applied(String statement) {
    return TargetNote.RULES
        .in(statement)
        .map(Splitter.on(' ').withKeyValueSeparator('=')::split)
        .orElse(Map.of());
  }

  boolean isInForce() {
    return wanted.equals(applied);
  }

  boolean setsTtl() {
    return wanted.containsKey(TableRules.TTL) && changes(TableRules.TTL);
  }

  /** Whether the old TTL may have removed rows that are to be there now. */
  boolean endsTtl() {
    return applied.containsKey(TableRules.TTL) && changes(TableRules.TTL);
  }

  /**
   * Throws the table's problem if a rule can't work.
   *
   * @param key the columns that the sorting key must end with, unless it has them
   */
  CreateStatement applyTo(CreateStatement statement, List<String> key) {
    if (isInForce()) {
      return statement;
    }
    Map<String, String> types =
        Maps.transformValues(statement.columns(), it -> Expressions.words(it).get(0));
    CreateStatement next = statement;
    if (changes(TableRules.ORDER)) {
      List<String> parts =
          text(TableRules.ORDER).map(it -> it.key(CreateStatement.ORDER, types)).orElse(List.of());
      next =
          next.withClause(
                  CreateStatement.ORDER,
                  Optional.of(CreateStatement.key(CreateStatement.endingWith(parts, key))))
              .withClause(CreateStatement.PRIMARY, Optional.empty())
              .withClause(CreateStatement.SAMPLE, Optional.empty());
    }
    if (changes(TableRules.PARTITION)) {
      next =
          next.withClause(
              CreateStatement.PARTITION,
              text(TableRules.PARTITION)
                  .map(it -> CreateStatement.key(it.key(CreateStatement.PARTITION, types))));
    }
    if (changes(TableRules.TTL)) {
      next = next.withClause(CreateStatement.TTL, text(TableRules.TTL).map(it -> it.ttl(types)));
    }
    if (changes(TableRules.SETTINGS)) {
      next =
          next.withClause(
              CreateStatement.SETTINGS, text(TableRules.SETTINGS).map(RuleText::settings));
    }
    // A column that gets another type loses its codec.
    if (changes(CODECS)
        || spec.names().stream().anyMatch(column -> changes(TableRules.TYPES + column))) {
      next = withCodecs(next);
    }
    next = next.allowingNullableKeys();
    return wanted.isEmpty()
        ? next.without(TargetNote.RULES)
        : next.with(TargetNote.RULES, Joiner.on(' ').withKeyValueSeparator('=').join(wanted));
  }

  /** Whether the rule of this name is new, changed or gone. */
  boolean changes(String name) {
    return !Objects.equals(wanted.get(noted(name)), applied.get(noted(name)));
  }

  /** Its name in the note, which has no room for a column's. */
  static String noted(String name) {
    if (name.startsWith(TableRules.TYPES)) {
      return TableRules.TYPES + Hashes.of(name.toLowerCase(Locale.ROOT));
    }
    return name.startsWith(TableRules.CODECS) ? CODECS : name;
  }

  private Optional<RuleText> text(String name) {
    return Optional.ofNullable(spec.rules().get(name))
        .map(rule -> new RuleText(server, spec, rule));
  }

  private CreateStatement withCodecs(CreateStatement statement) {
    Map<String, Optional<String>> codecs = new TreeMap<>();
    if (applied.containsKey(CODECS)) {
      spec.names().forEach(column -> codecs.put(column, Optional.empty()));
    }
    for (String name : spec.rules().keySet()) {
      if (name.startsWith(TableRules.CODECS)) {
        RuleText text = text(name).orElseThrow();
        codecs.put(
            text.column(name.substring(TableRules.CODECS.length())), Optional.of(text.codec()));
      }
    }
    CreateStatement next = statement;
    for (Map.Entry<String, Optional<String>> codec : codecs.entrySet()) {
      List<String> words =
          new ArrayList<>(
              Expressions.words(Objects.requireNonNull(statement.columns().get(codec.getKey()))));
      words.removeIf(word -> word.startsWith("CODEC("));
      int at =
          (int)
              words.stream()
                  .takeWhile(word -> !word.matches("(?s)STATISTICS\\(.*|TTL|SETTINGS"))
                  .count();
      codec.getValue().ifPresent(text -> words.add(at, text));
      next = next.withColumn(codec.getKey(), String.join(" ", words));
    }
    return next;
  }
}
