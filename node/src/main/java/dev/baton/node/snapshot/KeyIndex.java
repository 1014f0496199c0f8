package dev.baton.node.snapshot;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.mysql.Queries;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The index behind a table's key, as MySQL has it now.
 *
 * @param name empty if the optimizer may use none
 */
record KeyIndex(String name, List<Part> parts) {
  /** Collations that weigh each character alone, so that a prefix sorts as its whole text does. */
  private static final Pattern SIMPLE = Pattern.compile("|.*_bin|.*_general_ci|latin1_swedish_ci");

  /** One column of the key. Only its start is in the index if it is a {@code prefix}. */
  record Part(Column column, boolean descending, boolean prefix, String collation) {
    /**
     * Whether MySQL finds a range of it through the index, with all its rows. An index on two
     * characters has {@code 'ssb'} below {@code 'ßa'} though it is above, so neither range has it.
     */
    boolean isSearchable() {
      return !column.type().equals("set") && (!prefix || SIMPLE.matcher(collation).matches());
    }
  }

  private record Listed(String column, boolean descending, boolean prefix) {}

  static KeyIndex read(Connection connection, TableDefinition table) throws SQLException {
    Map<String, List<Listed>> indexes = uniqueIndexes(connection, table.id());
    // MySQL lists the primary key first.
    String name =
        indexes.entrySet().stream()
            .filter(
                index -> index.getValue().stream().map(Listed::column).toList().equals(table.key()))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse("");
    List<Listed> listed =
        indexes.getOrDefault(
            name, table.key().stream().map(column -> new Listed(column, false, false)).toList());
    boolean text =
        table.key().stream().anyMatch(column -> !column(table, column).charset().isEmpty());
    Map<String, String> collations = text ? collations(connection, table.id()) : Map.of();
    return new KeyIndex(
        name,
        listed.stream()
            .map(
                part ->
                    new Part(
                        column(table, part.column()),
                        part.descending(),
                        part.prefix(),
                        collations.getOrDefault(part.column(), "")))
            .toList());
  }

  /** All that decides which rows lie between two bounds. */
  String order() {
    return parts.stream()
        .map(part -> (part.descending() ? "-" : "+") + part.collation())
        .collect(Collectors.joining());
  }

  private static Column column(TableDefinition table, String name) {
    return table.columns().stream().filter(it -> it.name().equals(name)).findFirst().orElseThrow();
  }

  private static Map<String, List<Listed>> uniqueIndexes(Connection connection, TableId table)
      throws SQLException {
    Map<String, List<Listed>> indexes = new LinkedHashMap<>();
    for (Map<String, String> row :
        Queries.rows(connection, "SHOW INDEX FROM " + MySqlNames.quote(table))) {
      // MariaDB calls an invisible index ignored.
      if ("0".equals(row.get("Non_unique"))
          && !"NO".equals(row.get("Visible"))
          && !"YES".equals(row.get("Ignored"))) {
        indexes
            .computeIfAbsent(Queries.field(row, "Key_name"), name -> new ArrayList<>())
            .add(
                new Listed(
                    Queries.field(row, "Column_name"),
                    "D".equals(row.get("Collation")),
                    !Queries.field(row, "Sub_part").isEmpty()));
      }
    }
    return indexes;
  }

  private static Map<String, String> collations(Connection connection, TableId table)
      throws SQLException {
    Map<String, String> collations = new HashMap<>();
    try (PreparedStatement query =
            connection.prepareStatement("SHOW FULL COLUMNS FROM " + MySqlNames.quote(table));
        ResultSet row = query.executeQuery()) {
      while (row.next()) {
        collations.put(row.getString("Field"), Objects.toString(row.getString("Collation"), ""));
      }
    }
    return collations;
  }
}
