package dev.baton.node.mysql;

import com.google.common.collect.Maps;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.mysql.sql.Charsets;
import dev.baton.node.mysql.sql.Columns;
import dev.baton.node.mysql.sql.Expressions;
import dev.baton.node.mysql.sql.Indexes;
import dev.baton.node.mysql.sql.Labels;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Index;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the rows that {@code information_schema} has about one table. */
final class DefinitionBuilder {
  private static final String HIDDEN_ROW_END = "row_end";

  private final TableId table;
  private final String charset;
  private final SortedMap<Integer, Column> columns = new TreeMap<>();
  private final Map<String, String> expressions = new HashMap<>();
  private final Map<String, SortedMap<Integer, String>> parts = new HashMap<>();
  private final Set<String> unique = new HashSet<>();
  private final Map<String, String> comments = new HashMap<>();
  private String autoIncrement = "";
  private String rowEnd;

  DefinitionBuilder(
      TableId table, @Nullable String collation, @Nullable String comment, boolean versioned) {
    this.rowEnd = versioned ? HIDDEN_ROW_END : "";
    comments.put(TableDefinition.Traits.TABLE, Objects.toString(comment, ""));
    this.table = table;
    this.charset = Charsets.ofCollation(Objects.requireNonNullElse(collation, "utf8mb4"));
  }

  /** Takes a row of COLUMNS. */
  void addColumn(ResultSet row) throws SQLException {
    Column column = column(row);
    columns.put(row.getInt("ORDINAL_POSITION"), column);
    comments.put(column.name(), Objects.toString(row.getString("COLUMN_COMMENT"), ""));
    String extra = Objects.requireNonNullElse(row.getString("EXTRA"), "");
    if (extra.contains("auto_increment")) {
      autoIncrement = column.name();
    }
    if (extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED")) {
      String expression = row.getString("GENERATION_EXPRESSION");
      expressions.put(column.name(), Columns.fold(expression));
      rowEnd = expression.equals("ROW END") ? column.name() : rowEnd;
    }
  }

  /** Takes a row of STATISTICS. */
  void addPart(ResultSet row) throws SQLException {
    String index = row.getString("INDEX_NAME");
    // MariaDB adds it to each unique index, and it is the same in all present rows.
    if (rowEnd.equals(row.getString("COLUMN_NAME")) && row.getInt("SEQ_IN_INDEX") > 1) {
      return;
    }
    parts
        .computeIfAbsent(index, name -> new TreeMap<>())
        .put(
            row.getInt("SEQ_IN_INDEX"),
            Objects.requireNonNullElse(row.getString("COLUMN_NAME"), Index.EXPRESSION));
    if (row.getInt("NON_UNIQUE") == 0) {
      unique.add(index);
    }
  }

  /** Empty if the table went away while it was being read. */
  Optional<TableDefinition> define(Connection connection) throws SQLException {
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    List<Column> exact = new ArrayList<>();
    for (Column column : columns.values()) {
      exact.add(
          Labels.mayBeMangled(column) ? column.labelled(exactLabels(connection, column)) : column);
    }
    List<Index> indexes = new ArrayList<>();
    parts.forEach(
        (name, its) ->
            indexes.add(new Index(name, unique.contains(name), List.copyOf(its.values()))));
    Map<String, List<String>> generated = new HashMap<>();
    expressions.forEach(
        (column, text) ->
            generated.put(
                column, Expressions.inputs(exact, name -> text.contains(MySqlNames.quote(name)))));
    return Optional.of(
        new TableDefinition(
            table,
            List.copyOf(exact),
            Indexes.key(indexes, exact),
            new TableDefinition.Traits(
                charset,
                Indexes.sorted(indexes),
                Map.copyOf(generated),
                autoIncrement,
                Map.copyOf(Maps.filterValues(comments, text -> !text.isEmpty())),
                rowEnd)));
  }

  /** MySQL 5.7 has no way to tell them. */
  private List<String> exactLabels(Connection connection, Column column) throws SQLException {
    ServerVersion version = ServerVersion.of(connection);
    return version.mariaDb() || version.isMySqlFrom(80_000)
        ? Labels.ask(connection, version.mariaDb(), table, column)
        : List.of();
  }

  private static Column column(ResultSet row) throws SQLException {
    String type = row.getString("DATA_TYPE").replace("geometrycollection", "geomcollection");
    String fullType = row.getString("COLUMN_TYPE");
    boolean labelled = type.equals("enum") || type.equals("set");
    boolean digits = type.matches("decimal|float|double") && fullType.contains(",");
    int length =
        switch (type) {
          case "char", "varchar", "binary", "varbinary", "vector" ->
              row.getInt("CHARACTER_MAXIMUM_LENGTH");
          default -> digits || type.equals("bit") ? row.getInt("NUMERIC_PRECISION") : 0;
        };
    String charset = Objects.requireNonNullElse(row.getString("CHARACTER_SET_NAME"), "");
    return new Column(
        row.getString("COLUMN_NAME"),
        // No table map tells the size of such a value, so it is a type of its own.
        fullType.matches("(time|datetime|timestamp)\\([1-6]\\) /\\* mariadb-5.3.*")
            ? fullType
            : type,
        !labelled && fullType.contains("unsigned"),
        row.getString("IS_NULLABLE").equals("YES"),
        length,
        row.getInt(digits ? "NUMERIC_SCALE" : "DATETIME_PRECISION"),
        charset.equals(Charsets.BINARY) ? "" : Charsets.named(charset),
        labelled ? Labels.parse(fullType) : List.of());
  }
}
