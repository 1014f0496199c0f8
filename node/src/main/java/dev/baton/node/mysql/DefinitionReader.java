package dev.baton.node.mysql;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.mysql.sql.Charsets;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Reads table definitions from {@code information_schema}. It locks nothing, so DDL may run
 * meanwhile: a caller that needs them as of one position looks for DDL in the binlog since.
 */
public final class DefinitionReader {
  /** A generated invisible primary key is in every row image, whatever the server shows. */
  private static final String SHOW_GENERATED_KEYS =
      "/*!80030 SET SESSION show_gipk_in_create_table_and_information_schema = ON */";

  private static final String TABLES =
      "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_COLLATION, TABLE_COMMENT, TABLE_TYPE FROM information_schema.TABLES WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND ";
  private static final String COLUMNS =
      "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE,"
          + " NUMERIC_PRECISION, NUMERIC_SCALE, DATETIME_PRECISION, CHARACTER_MAXIMUM_LENGTH,"
          + " CHARACTER_SET_NAME, ORDINAL_POSITION, EXTRA, GENERATION_EXPRESSION, COLUMN_COMMENT"
          + " FROM information_schema.COLUMNS WHERE ";
  private static final String INDEXES =
      "SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_NAME, NON_UNIQUE, SEQ_IN_INDEX, COLUMN_NAME"
          + " FROM information_schema.STATISTICS WHERE ";

  /** Up to so many tables of a database are asked for by name, and more by their database. */
  private static final int MAX_NAMED = 100;

  private DefinitionReader() {}

  /** The captured base tables that the connection's user can see. */
  public static SortedMap<TableId, TableDefinition> read(
      Connection connection, Predicate<TableId> chosen) throws SQLException {
    Map<TableId, DefinitionBuilder> tables = new TreeMap<>();
    query(connection, TABLES + "TRUE", List.of(), chosen, describing(tables));
    return complete(connection, tables);
  }

  /** Those of these tables that exist, in just this spelling. Other tables cost nothing. */
  public static SortedMap<TableId, TableDefinition> read(Connection connection, Set<TableId> named)
      throws SQLException {
    Map<TableId, DefinitionBuilder> tables = new TreeMap<>();
    queryAbout(connection, TABLES, named, describing(tables));
    return complete(connection, tables);
  }

  /** The names of the captured base tables that meet a condition on information_schema.TABLES. */
  public static Set<TableId> names(
      Connection connection, String condition, Predicate<TableId> chosen) throws SQLException {
    Set<TableId> names = new TreeSet<>();
    query(connection, TABLES + condition, List.of(), chosen, (table, row) -> names.add(table));
    return names;
  }

  /** Of each table and view outside MySQL's own databases. */
  static Map<TableId, Set<String>> columnNames(Connection connection) throws SQLException {
    Map<TableId, Set<String>> names = new TreeMap<>();
    query(
        connection,
        "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS",
        List.of(),
        table -> !CaptureConfig.SYSTEM_DATABASES.contains(table.database()),
        (table, row) -> names.computeIfAbsent(table, it -> new TreeSet<>()).add(row.getString(3)));
    return names;
  }

  /** Of a table's text columns, by their names. */
  static Map<String, String> collations(Connection connection, TableId table) throws SQLException {
    Map<String, String> collations = new HashMap<>();
    queryAbout(
        connection,
        "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLLATION_NAME FROM information_schema.COLUMNS WHERE COLLATION_NAME IS NOT NULL AND ",
        Set.of(table),
        (unused, row) -> collations.put(row.getString(3), row.getString(4)));
    return collations;
  }

  /** What a new table of this database gets, unless the database is gone or can't be seen. */
  public static Optional<String> databaseCharset(Connection connection, String database)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT DEFAULT_CHARACTER_SET_NAME FROM information_schema.SCHEMATA"
                + " WHERE SCHEMA_NAME = ?")) {
      statement.setString(1, database);
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? Optional.of(Charsets.named(row.getString(1))) : Optional.empty();
      }
    }
  }

  private static RowReader describing(Map<TableId, DefinitionBuilder> tables) {
    return (table, row) ->
        tables.put(
            table,
            new DefinitionBuilder(
                table, row.getString(3), row.getString(4), !row.getString(5).equals("BASE TABLE")));
  }

  private static SortedMap<TableId, TableDefinition> complete(
      Connection connection, Map<TableId, DefinitionBuilder> tables) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(SHOW_GENERATED_KEYS);
    }
    Function<TableId, DefinitionBuilder> of = table -> Objects.requireNonNull(tables.get(table));
    queryAbout(
        connection, COLUMNS, tables.keySet(), (table, row) -> of.apply(table).addColumn(row));
    queryAbout(connection, INDEXES, tables.keySet(), (table, row) -> of.apply(table).addPart(row));
    SortedMap<TableId, TableDefinition> definitions = new TreeMap<>();
    for (DefinitionBuilder table : tables.values()) {
      table
          .define(connection)
          .ifPresent(definition -> definitions.put(definition.id(), definition));
    }
    return definitions;
  }

  private interface RowReader {
    void read(TableId table, ResultSet row) throws SQLException;
  }

  /** Ends a query with a condition that the dictionary's indexes serve, once for each database. */
  private static void queryAbout(
      Connection connection, String sql, Set<TableId> tables, RowReader reader)
      throws SQLException {
    Map<String, List<String>> databases = new TreeMap<>();
    for (TableId table : tables) {
      databases.computeIfAbsent(table.database(), it -> new ArrayList<>()).add(table.table());
    }
    for (Map.Entry<String, List<String>> database : databases.entrySet()) {
      List<String> names = database.getValue();
      List<String> parameters = new ArrayList<>(List.of(database.getKey()));
      String condition = "TABLE_SCHEMA = ?";
      if (names.size() <= MAX_NAMED) {
        parameters.addAll(names);
        condition += " AND TABLE_NAME IN (?" + ", ?".repeat(names.size() - 1) + ")";
      }
      query(connection, sql + condition, parameters, tables::contains, reader);
    }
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
