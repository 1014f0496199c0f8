package dev.baton.coordinator.table;

import java.util.Comparator;

/** A table's name. Either part may hold any character, dots too, so the two are never joined. */
public record TableId(String database, String table) implements Comparable<TableId> {
  private static final Comparator<TableId> ORDER =
      Comparator.comparing(TableId::database).thenComparing(TableId::table);

  @Override
  public int compareTo(TableId other) {
    return ORDER.compare(this, other);
  }

  /** For people and for the table filters; not for SQL. */
  @Override
  public String toString() {
    return database + "." + table;
  }
}
