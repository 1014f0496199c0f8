package dev.baton.node.schema;

import dev.baton.coordinator.table.TableId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One step of a DDL statement. Tables are named as typed, whatever the server does with their case.
 * An empty result means that the text doesn't tell the definition exactly.
 */
public sealed interface TableChange {
  /** What a CREATE or an ALTER asks for, as the source's parser has read it. */
  interface Clauses {
    Optional<TableDefinition> create(TableId table, String databaseCharset);

    Optional<Altered> alter(TableDefinition before, String databaseCharset);

    /** From the old names, in lower case, to the new. */
    Map<String, String> columnRenames();

    /** The names that it gives to new or renamed columns; none if it can't be read. */
    Set<String> newColumnNames();

    boolean mayDropForeignKey();
  }

  /**
   * {@code filled} if a query gave it its columns and rows. The binlog does not tell what that
   * read.
   */
  record Create(TableId table, boolean ifNotExists, Clauses clauses, boolean filled)
      implements TableChange {
    public Optional<TableDefinition> define(String databaseCharset) {
      return clauses.create(table, databaseCharset);
    }
  }

  /** The model's definition, under the new name. */
  record CreateLike(TableId table, TableId model, boolean ifNotExists) implements TableChange {}

  /** ALTER TABLE, CREATE INDEX or DROP INDEX. A new name for the table is a step of its own. */
  record Alter(TableId table, Clauses clauses) implements TableChange {
    public Optional<Altered> apply(TableDefinition before, String databaseCharset) {
      return clauses.alter(before, databaseCharset);
    }

    /** Together with the ALTERs before it. */
    public Optional<Altered> after(Altered earlier, String databaseCharset) {
      return apply(earlier.definition(), databaseCharset).flatMap(earlier::then);
    }
  }

  record Rename(TableId from, TableId to) implements TableChange {}

  record Drop(TableId table) implements TableChange {}

  record Truncate(TableId table) implements TableChange {}

  record DropDatabase(String database) implements TableChange {}

  /** Rows changed without events. The reason is a clause: "a partition was dropped". */
  record Rewritten(TableId table, String why) implements TableChange {}

  /** Rows pass, without events, between a partition of one table and the whole of another. */
  record MovesRows(TableId partitioned, TableId other) implements TableChange {}
}
