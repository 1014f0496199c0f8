package dev.baton.node.copy;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.MySqlNames;
import dev.baton.node.schema.TableDefinition;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Cuts a table into ranges of its key. Only MySQL ever compares the bounds, since nothing else
 * orders text as its collations do. A bound is a list of texts, one for each key column; an empty
 * list is an open end.
 */
public final class KeyRanges {
  /** Above {@code lower}, up to and including {@code upper}. */
  public record Range(List<String> lower, List<String> upper) {}

  /** How a key's value travels to Baton and back without loss. */
  private enum Form {
    /** ENUM, SET, BIT and YEAR too, which sort by their number. */
    EXACT_NUMBER,
    FLOAT,
    TEMPORAL,
    BYTES;

    static Form of(Column column) {
      return switch (column.type()) {
        case "tinyint",
            "smallint",
            "mediumint",
            "int",
            "bigint",
            "decimal",
            "enum",
            "set",
            "bit",
            "year" ->
            EXACT_NUMBER;
        case "float", "double" -> FLOAT;
        case "date", "datetime", "timestamp", "time" -> TEMPORAL;
        default -> BYTES;
      };
    }
  }

  private final String table;
  private final List<Column> key;

  private KeyRanges(TableDefinition definition) {
    this.table = MySqlNames.quote(definition.id());
    this.key =
        definition.key().stream()
            .flatMap(
                name -> definition.columns().stream().filter(column -> column.name().equals(name)))
            .toList();
  }

  /** For a table that has a key. May ask the server how its index is ordered. */
  public static KeyRanges of(Connection connection, TableDefinition definition)
      throws SQLException {
    return new KeyRanges(definition);
  }

  /** The range of about {@code rows} rows that follows a bound; open-ended if fewer are left. */
  public Range next(Connection connection, List<String> lower, int rows) throws SQLException {
    String suffix = " ORDER BY %s LIMIT 1 OFFSET %d".formatted(join(KeyRanges::name), rows - 1);
    try (PreparedStatement statement =
            select(connection, join(KeyRanges::asText), new Range(lower, List.of()), suffix);
        ResultSet row = statement.executeQuery()) {
      List<String> upper = new ArrayList<>();
      if (row.next()) {
        for (int i = 1; i <= key.size(); i++) {
          upper.add(row.getString(i));
        }
      }
      return new Range(lower, upper);
    }
  }

  /** The rows of a range, in no particular order. */
  public PreparedStatement select(Connection connection, String columns, Range range)
      throws SQLException {
    return select(connection, columns, range, "");
  }

  private PreparedStatement select(
      Connection connection, String columns, Range range, String suffix) throws SQLException {
    List<Object> values = new ArrayList<>();
    String sql =
        "SELECT %s FROM %s WHERE %s AND %s%s"
            .formatted(
                columns,
                table,
                compare(range.lower(), 0, ">", ">", values),
                compare(range.upper(), 0, "<", "<=", values),
                suffix);
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement;
  }

  /** Spelled out column by column, since MySQL uses no index for {@code (a, b) > (?, ?)}. */
  private String compare(
      List<String> bound, int at, String strict, String last, List<Object> values) {
    if (bound.isEmpty()) {
      return "TRUE";
    }
    if (at == key.size() - 1) {
      return test(bound, at, last, values);
    }
    return "(%s OR (%s AND %s))"
        .formatted(
            test(bound, at, strict, values),
            test(bound, at, "=", values),
            compare(bound, at + 1, strict, last, values));
  }

  private String test(List<String> bound, int at, String operator, List<Object> values) {
    Column column = key.get(at);
    String text = bound.get(at);
    values.add(
        switch (Form.of(column)) {
          case EXACT_NUMBER -> new BigDecimal(text);
          case FLOAT, TEMPORAL -> text;
          case BYTES -> HexFormat.of().parseHex(text);
        });
    String value =
        switch (Form.of(column)) {
          case EXACT_NUMBER -> "?";
          case FLOAT -> "CAST(? AS DOUBLE)";
          case TEMPORAL -> column.type().equals("time") ? "CAST(? AS TIME(6))" : "?";
          // With an introducer the value takes the column's collation.
          case BYTES -> column.charset().isEmpty() ? "?" : "_" + column.charset() + " ?";
        };
    // Compared as it is, a SET would take its top bit for a sign.
    String left = column.type().equals("set") ? asText(column) : name(column);
    return left + " " + operator + " " + value;
  }

  private String join(Function<Column, String> form) {
    return key.stream().map(form).collect(Collectors.joining(", "));
  }

  private static String name(Column column) {
    return MySqlNames.quote(column.name());
  }

  private static String asText(Column column) {
    return switch (Form.of(column)) {
      case EXACT_NUMBER ->
          column.type().equals("set")
              ? "CAST(" + name(column) + " AS UNSIGNED)"
              : name(column) + " + 0";
      case FLOAT -> "CAST(" + name(column) + " + 0e0 AS CHAR)";
      case TEMPORAL -> "CAST(" + name(column) + " AS CHAR)";
      case BYTES -> "HEX(" + name(column) + ")";
    };
  }
}
