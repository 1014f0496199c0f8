package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.EncodedColumn;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Applies a column diff by making a new table with the old one's tuning, and filling it from the
 * old one.
 */
record Rebuild(ColumnDiff change) {
  CreateStatement createStatement() {
    CreateStatement old = change.createStatement;
    Map<String, String> columns = new LinkedHashMap<>();
    change.mappings.forEach(mapping -> columns.put(mapping.name(), definition(mapping)));
    for (String name : others()) {
      columns.put(change.nameAfter(name), change.typeOf(name) + tuning(name));
    }
    columns.putAll(change.ruleColumns.added);
    change.echoes.forEach(
        (name, mapping) ->
            columns.put(name, mapping.type() + " MATERIALIZED " + Sql.name(mapping.name())));
    Set<String> unsteady = change.unsteady();
    Map<String, String> clauses = new HashMap<>(old.clauses());
    for (String keyword : CreateStatement.OVER_COLUMNS) {
      clauses.computeIfPresent(
          keyword,
          (unused, text) ->
              Expressions.mentions(text, unsteady)
                  ? null
                  : Expressions.renamed(text, change.renames));
    }
    String primary =
        old.clause(
            old.clauses().containsKey(CreateStatement.PRIMARY)
                ? CreateStatement.PRIMARY
                : CreateStatement.ORDER);
    if (!change.leadsOrder(Expressions.keyParts(primary))) {
      clauses.remove(CreateStatement.PRIMARY);
      clauses.remove(CreateStatement.SAMPLE);
    }
    clauses.put(CreateStatement.ORDER, CreateStatement.key(change.order()));

    List<String> others =
        old.others().stream()
            .filter(other -> !Expressions.mentions(other, unsteady))
            .map(other -> Expressions.renamed(other, change.renames))
            .toList();
    return new CreateStatement(columns, others, clauses).allowingNullableKeys();
  }

  /**
   * What follows the new table's name in the INSERT that fills it.
   *
   * @param versions whether the rows keep theirs; else all get 0
   */
  String fill(boolean versions) {
    return fill(
        versions,
        Sql.name(change.spec.target())
            + (change.spec.kind() == TargetSpec.Kind.ROWS ? " FINAL" : ""));
  }

  String fill(boolean versions, String rows) {
    Map<String, String> values = new LinkedHashMap<>();
    StringJoiner guards = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    for (ColumnDiff.ColumnMapping mapping : change.mappings) {
      String from = mapping.from();
      String sent = change.converted.get(mapping.name());
      if (sent != null) {
        Optional<EncodedColumn> encoded = Optional.ofNullable(change.encoded.get(mapping.name()));
        values.put(mapping.name(), encoded.map(it -> it.write(sent)).orElse(sent));
        encoded.flatMap(it -> it.guard(sent)).ifPresent(guards::add);
      } else if (from != null) {
        values.put(
            mapping.name(),
            mapping.safe() ? Sql.name(from) : nearest(Sql.name(from), mapping.type()));
      }
    }
    for (String name : others()) {
      if (change.target.stores(name)) {
        values.put(
            change.nameAfter(name),
            versions || !name.equals(change.own.get(0)) ? Sql.name(name) : "0");
      }
    }
    values.putAll(change.ruleColumns.values());
    return "(%s) SELECT %s FROM %s"
        .formatted(
            Sql.names(List.copyOf(values.keySet())),
            String.join(", ", values.values()),
            rows + guards);
  }

  /** Never fails, as it goes through text. What it gets wrong, a snapshot puts right. */
  private static String nearest(String value, String type) {
    return "accurateCastOrDefault(toString(%s), %s)".formatted(value, Sql.text(type));
  }

  /** The old table's columns that stay, and are not the source's. */
  private List<String> others() {
    return change.target.fields().keySet().stream()
        .filter(name -> !change.dropped.contains(name))
        .filter(name -> change.mappings.stream().noneMatch(mapping -> name.equals(mapping.from())))
        .toList();
  }

  private String definition(ColumnDiff.ColumnMapping mapping) {
    if (mapping.from() == null) {
      return mapping.type() + (mapping.literal() == null ? "" : " DEFAULT " + mapping.literal());
    }
    return mapping.type()
        + (mapping.safe() && !change.converted.containsKey(mapping.name())
            ? change.encodings.declaredIn(tuning(mapping.from()), mapping.from())
            : "");
  }

  /** What follows a column's type: its default, comment, codec and TTL. */
  private String tuning(String column) {
    String rest =
        Objects.requireNonNull(change.createStatement.columns().get(column))
            .substring(change.typeOf(column).length());
    return Expressions.mentions(rest, change.dropped)
        ? ""
        : Expressions.renamed(rest, change.renames);
  }
}
