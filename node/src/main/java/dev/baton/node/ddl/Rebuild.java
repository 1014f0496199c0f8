package dev.baton.node.ddl;

import dev.baton.node.clickhouse.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A reshaping as a new table with the old one's tuning, filled from the old one. */
record Rebuild(Reshaping change) {
  Blueprint blueprint() {
    Blueprint old = change.blueprint;
    Map<String, String> columns = new LinkedHashMap<>();
    change.slots.forEach(slot -> columns.put(slot.name(), definition(slot)));
    for (String name : others()) {
      columns.put(change.nameAfter(name), change.typeOf(name) + tuning(name));
    }
    change.echoes.forEach(
        (name, slot) -> columns.put(name, slot.type() + " MATERIALIZED " + Sql.name(slot.name())));
    Set<String> unsteady = change.unsteady();
    Map<String, String> clauses = new HashMap<>(old.clauses());
    for (String keyword : Blueprint.OVER_COLUMNS) {
      clauses.computeIfPresent(
          keyword,
          (unused, text) ->
              Expressions.mentions(text, unsteady)
                  ? null
                  : Expressions.renamed(text, change.renames));
    }
    String primary =
        old.clause(
            old.clauses().containsKey(Blueprint.PRIMARY) ? Blueprint.PRIMARY : Blueprint.ORDER);
    if (!change.leadsOrder(Expressions.keyParts(primary))) {
      clauses.remove(Blueprint.PRIMARY);
      clauses.remove(Blueprint.SAMPLE);
    }
    clauses.put(Blueprint.ORDER, Blueprint.key(change.order()));
    List<String> nullable =
        change.slots.stream()
            .filter(it -> it.type().contains("Nullable("))
            .map(Reshaping.Slot::name)
            .toList();
    List<String> others =
        old.others().stream()
            .filter(other -> !Expressions.mentions(other, unsteady))
            .map(other -> Expressions.renamed(other, change.renames))
            .toList();
    Blueprint next = new Blueprint(columns, others, clauses);
    return next.mentions(List.of(Blueprint.ORDER, Blueprint.PARTITION), nullable)
        ? next.withSetting("allow_nullable_key = 1")
        : next;
  }

  /**
   * What follows the new table's name in the INSERT that fills it.
   *
   * @param versions whether the rows keep theirs; else all get 0
   */
  String fill(boolean versions) {
    return fill(
        versions,
        Sql.name(change.wish.target()) + (change.wish.kind() == Wish.Kind.ROWS ? " FINAL" : ""));
  }

  String fill(boolean versions, String rows) {
    Map<String, String> values = new LinkedHashMap<>();
    for (Reshaping.Slot slot : change.slots) {
      String from = slot.from();
      if (from != null) {
        values.put(
            slot.name(), slot.safe() ? Sql.name(from) : nearest(Sql.name(from), slot.type()));
      }
    }
    for (String name : others()) {
      if (change.target.stores(name)) {
        values.put(
            change.nameAfter(name),
            versions || !name.equals(change.own.get(0)) ? Sql.name(name) : "0");
      }
    }
    return "(%s) SELECT %s FROM %s"
        .formatted(
            Sql.names(List.copyOf(values.keySet())), String.join(", ", values.values()), rows);
  }

  /** Never fails, as it goes through text. What it gets wrong, a copy puts right. */
  private static String nearest(String value, String type) {
    return "accurateCastOrDefault(toString(%s), %s)".formatted(value, Sql.text(type));
  }

  /** The old table's columns that stay, and are not the source's. */
  private List<String> others() {
    return change.target.fields().keySet().stream()
        .filter(name -> !change.dropped.contains(name))
        .filter(name -> change.slots.stream().noneMatch(slot -> name.equals(slot.from())))
        .toList();
  }

  private String definition(Reshaping.Slot slot) {
    if (slot.from() == null) {
      return slot.type() + (slot.literal() == null ? "" : " DEFAULT " + slot.literal());
    }
    return slot.type()
        + (slot.safe() ? change.encodings.declaredIn(tuning(slot.from()), slot.from()) : "");
  }

  /** What follows a column's type: its default, comment, codec and TTL. */
  private String tuning(String column) {
    String rest =
        Objects.requireNonNull(change.blueprint.columns().get(column))
            .substring(change.typeOf(column).length());
    return Expressions.mentions(rest, change.dropped)
        ? ""
        : Expressions.renamed(rest, change.renames);
  }
}
