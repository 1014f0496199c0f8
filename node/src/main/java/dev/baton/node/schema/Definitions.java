package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Reads table definitions from {@code information_schema}. It locks nothing, so DDL may run
 * meanwhile: a caller that needs them as of one position looks for DDL in the binlog since.
 */
public final class Definitions {
  /** A generated invisible primary key is in every row image, whatever the server shows. */
  private static final String SHOW_GENERATED_KEYS =
      "/*!80030 SET SESSION show_gipk_in_create_table_and_information_schema = ON */";

  private static final String TABLES =
      "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES"
          + " WHERE TABLE_TYPE = 'BASE TABLE'";
  private static final String COLUMNS =
      "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE,"
          + " NUMERIC_PRECISION, NUMERIC_SCALE, DATETIME_PRECISION, CHARACTER_OCTET_LENGTH,"
          + " CHARACTER_SET_NAME, ORDINAL_POSITION FROM information_schema.COLUMNS"
          + " WHERE TABLE_SCHEMA IN ";
  private static final String UNIQUE_KEYS =
      "SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME"
          + " FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND TABLE_SCHEMA IN ";

  /** REFERENTIAL_CONSTRAINTS has the rules; KEY_COLUMN_USAGE lacks them. */
  private static final String CASCADES =
      "SELECT CONSTRAINT_SCHEMA, TABLE_NAME, UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME"
          + " FROM information_schema.REFERENTIAL_CONSTRAINTS"
          + " WHERE UPDATE_RULE IN ('CASCADE', 'SET NULL')"
          + " OR DELETE_RULE IN ('CASCADE', 'SET NULL')";

  private Definitions() {}

  /** The chosen base tables that the connection's user can see. */
  public static SortedMap<TableId, TableDefinition> read(
      Connection connection, Predicate<TableId> chosen) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(SHOW_GENERATED_KEYS);
    }
    Set<TableId> tables = new TreeSet<>();
    query(connection, TABLES, List.of(), chosen, (table, row) -> tables.add(table));
    SortedMap<TableId, TableDefinition> definitions = new TreeMap<>();
    if (tables.isEmpty()) {
      return definitions;
    }
    List<String> databases = tables.stream().map(TableId::database).distinct().toList();
    String places = "(" + String.join(", ", Collections.nCopies(databases.size(), "?")) + ")";

    Map<TableId, SortedMap<Integer, Column>> columns = new HashMap<>();
    query(
        connection,
        COLUMNS + places,
        databases,
        tables::contains,
        (table, row) ->
            columns
                .computeIfAbsent(table, t -> new TreeMap<>())
                .put(row.getInt("ORDINAL_POSITION"), column(row)));
    UniqueKeys keys = new UniqueKeys();
    query(
        connection,
        UNIQUE_KEYS + places,
        databases,
        tables::contains,
        (table, row) -> keys.add(table, row.getString(3), row.getInt(4), row.getString(5)));

    for (Map.Entry<TableId, SortedMap<Integer, Column>> entry : columns.entrySet()) {
      TableId table = entry.getKey();
      List<Column> exact = new ArrayList<>();
      for (Column column : entry.getValue().values()) {
        exact.add(withExactLabels(connection, table, column));
      }
      definitions.put(
          table, new TableDefinition(table, List.copyOf(exact), keys.best(table, exact)));
    }
    return definitions;
  }

  /**
   * The chosen tables that a foreign key changes without a trace in the binlog, each with its
   * parent: the first by name, if it has several.
   */
  public static Map<TableId, TableId> cascades(Connection connection, Predicate<TableId> chosen)
      throws SQLException {
    Map<TableId, TableId> parents = new TreeMap<>();
    query(
        connection,
        CASCADES,
        List.of(),
        chosen,
        (child, row) ->
            parents.merge(
                child,
                new TableId(row.getString(3), row.getString(4)),
                (one, other) -> one.compareTo(other) <= 0 ? one : other));
    return parents;
  }

  private static Column column(ResultSet row) throws SQLException {
    String type = row.getString("DATA_TYPE");
    String fullType = row.getString("COLUMN_TYPE");
    boolean labelled = type.equals("enum") || type.equals("set");
    int length =
        switch (type) {
          case "decimal", "bit" -> row.getInt("NUMERIC_PRECISION");
          case "binary" -> row.getInt("CHARACTER_OCTET_LENGTH");
          default -> 0;
        };
    return new Column(
        row.getString("COLUMN_NAME"),
        // A comment marks a temporal format from before MySQL 5.6, which is a type of its own.
        !labelled && fullType.contains("/*") ? fullType : type,
        !labelled && fullType.contains("unsigned"),
        row.getString("IS_NULLABLE").equals("YES"),
        length,
        row.getInt(type.equals("decimal") ? "NUMERIC_SCALE" : "DATETIME_PRECISION"),
        Objects.requireNonNullElse(row.getString("CHARACTER_SET_NAME"), ""),
        labelled ? Labels.parse(fullType) : List.of());
  }

  private static Column withExactLabels(Connection connection, TableId table, Column column)
      throws SQLException {
    if (!Labels.mayBeMangled(column)) {
      return column;
    }
    return new Column(
        column.name(),
        column.type(),
        column.unsigned(),
        column.nullable(),
        column.length(),
        column.scale(),
        column.charset(),
        Labels.ask(connection, table, column));
  }

  private interface RowReader {
    void read(TableId table, ResultSet row) throws SQLException;
  }

  /** Runs a query whose first two columns name a table, and hands on the rows of those wanted. */
  private static void query(
      Connection connection,
      String sql,
      List<String> parameters,
      Predicate<TableId> wanted,
      RowReader reader)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setString(i + 1, parameters.get(i));
      }
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          TableId table = new TableId(rows.getString(1), rows.getString(2));
          if (wanted.test(table)) {
            reader.read(table, rows);
          }
        }
      }
    }
  }
}
