package dev.baton.node.mysql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Small results, as text. NULL is empty. */
public final class Queries {
  private Queries() {}

  /** Each row by its columns' names, in any case. */
  public static List<Map<String, String>> rows(
      Connection connection, String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<Map<String, String>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        ResultSetMetaData columns = result.getMetaData();
        while (result.next()) {
          Map<String, String> row = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          for (int i = 1; i <= columns.getColumnCount(); i++) {
            row.put(columns.getColumnLabel(i), Objects.toString(result.getString(i), ""));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }

  /** Without entries if there is no row. */
  static Map<String, String> row(Connection connection, String sql, Object... parameters)
      throws SQLException {
    return rows(connection, sql, parameters).stream().findFirst().orElse(Map.of());
  }

  public static String value(Connection connection, String sql, Object... parameters)
      throws SQLException {
    return row(connection, sql, parameters).values().stream().findFirst().orElse("");
  }

  /** Of a query that gives names and values, as SHOW VARIABLES does. */
  static Map<String, String> pairs(Connection connection, String sql) throws SQLException {
    Map<String, String> pairs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        pairs.put(rows.getString(1), Objects.toString(rows.getString(2), ""));
      }
    }
    return pairs;
  }

  public static String field(Map<String, String> row, String name) {
    return row.getOrDefault(name, "");
  }

  /** The present file, the offset of its end, and the filters. */
  static Map<String, String> binlogStatus(Connection connection) throws SQLException {
    return row(
        connection,
        ServerVersion.of(connection).isMySqlFrom(80_200)
            ? "SHOW BINARY LOG STATUS"
            : "SHOW MASTER STATUS");
  }
}
