package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.Marker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Applies a column diff as a series of ALTERs, where ClickHouse can make the change in place. */
record InPlaceAlter(ColumnDiff change) {
  /** Whether it leaves alone all that ClickHouse can't alter, and can lose no value. */
  boolean isPossible() {
    CreateStatement createStatement = change.createStatement;
    Set<String> retyped = new HashSet<>();
    change.retyped().forEach(mapping -> retyped.add(mapping.from()));
    Set<String> touched = new HashSet<>(change.unsteady());
    touched.addAll(retyped);
    touched.addAll(change.renames.keySet());
    List<String> order = Expressions.keyParts(createStatement.clause(CreateStatement.ORDER));
    return change.mappings.stream().allMatch(ColumnDiff.ColumnMapping::safe)
        && change.converted.isEmpty()
        && change.ruleColumns.added.isEmpty()
        && Collections.disjoint(change.own, change.renames.keySet())
        && !createStatement.mentions(CreateStatement.OVER_COLUMNS, touched)
        && change.order().size() == order.size()
        && change.leadsOrder(order)
        && !change.isReadByViews(change.dropped)
        && !looksNested()
        && createStatement.others().stream()
            .noneMatch(
                other ->
                    Expressions.mentions(
                        other, other.startsWith("PROJECTION") ? touched : retyped));
  }

  /** The clauses of each statement. One statement can't both free a name and use it. */
  List<List<String>> statements() {
    List<String> drops = new ArrayList<>();
    for (String other : change.createStatement.others()) {
      if (Expressions.mentions(other, change.unsteady())) {
        drops.add("DROP " + String.join("", Expressions.tokens(other).subList(0, 3)));
      }
    }
    change.dropped.forEach(name -> drops.add("DROP COLUMN " + Sql.name(name)));
    List<String> aside = new ArrayList<>();
    List<String> renames = new ArrayList<>();
    boolean crossing = !Collections.disjoint(change.renames.keySet(), change.renames.values());
    change.renames.forEach(
        (from, to) -> {
          String via = crossing ? Marker.fresh().toString().replace("baton", "renaming") : from;
          if (crossing) {
            aside.add(rename(from, via));
          }
          renames.add(rename(via, to));
        });
    return Stream.of(drops, aside, renames, additions()).filter(it -> !it.isEmpty()).toList();
  }

  private List<String> additions() {
    List<String> clauses = new ArrayList<>();
    List<String> unplaced = new ArrayList<>();
    change.target.fields().keySet().stream()
        .filter(name -> change.mappings.stream().anyMatch(mapping -> name.equals(mapping.from())))
        .forEach(name -> unplaced.add(change.nameAfter(name)));
    List<ColumnDiff.ColumnMapping> retyped = change.retyped();
    boolean followsOrder = change.followsOrder();
    String place = " FIRST";
    for (ColumnDiff.ColumnMapping mapping : change.mappings) {
      String column = Sql.name(mapping.name()) + " " + mapping.type();
      if (mapping.from() == null) {
        // The default is never changed: rows that are older than the column would follow it.
        clauses.add(
            "ADD COLUMN "
                + column
                + (mapping.literal() == null ? "" : " DEFAULT " + mapping.literal())
                + place);
      } else if (followsOrder && unplaced.indexOf(mapping.name()) > 0) {
        clauses.add("MODIFY COLUMN " + column + place);
      } else if (retyped.contains(mapping)) {
        clauses.add("MODIFY COLUMN " + column);
      }
      unplaced.remove(mapping.name());
      place = " AFTER " + Sql.name(mapping.name());
    }
    change.echoes.forEach(
        (name, mapping) ->
            clauses.add(
                "ADD COLUMN %s %s MATERIALIZED %s"
                    .formatted(Sql.name(name), mapping.type(), Sql.name(mapping.name()))));
    return clauses;
  }

  /** In an ALTER, ClickHouse takes {@code a.b} for a part of the nested column {@code a}. */
  private boolean looksNested() {
    Set<String> touched = new HashSet<>(change.dropped);
    touched.addAll(change.renames.keySet());
    touched.addAll(change.renames.values());
    change.mappings.stream()
        .filter(mapping -> mapping.from() == null)
        .forEach(mapping -> touched.add(mapping.name()));
    return Stream.concat(change.target.fields().keySet().stream(), change.spec.names().stream())
        .filter(name -> name.contains("."))
        .anyMatch(
            name -> touched.stream().anyMatch(it -> name.equals(it) || name.startsWith(it + ".")));
  }

  private static String rename(String from, String to) {
    return "RENAME COLUMN %s TO %s".formatted(Sql.name(from), Sql.name(to));
  }
}
