package dev.baton.node.snapshot;

import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Says in SQL on which side of a bound a row lies, and gathers the parameters that this takes. */
final class Bounds {
  /** How a key's value travels to Baton and back without loss. */
  private enum Form {
    /** ENUM, SET, BIT and YEAR too, which sort by their number. */
    EXACT_NUMBER,
    FLOAT,
    PRINTED,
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
        case "date", "datetime", "timestamp", "time", "uuid", "inet4", "inet6" -> PRINTED;
        default -> BYTES;
      };
    }
  }

  private final List<KeyIndex.Part> key;
  private final List<Object> values = new ArrayList<>();

  Bounds(List<KeyIndex.Part> key) {
    this.key = key;
  }

  /** The expression that gives a key column's part of a bound. */
  static String asText(Column column) {
    String name = MySqlNames.quote(column.name());
    return switch (Form.of(column)) {
      // In a sum, an ENUM is a float, and a SET takes its top bit for a sign.
      case EXACT_NUMBER ->
          column.type().matches("enum|set") ? "CAST(" + name + " AS UNSIGNED)" : name + " + 0";
      case FLOAT -> "CAST(" + name + " + 0e0 AS CHAR)";
      case PRINTED -> "CAST(" + name + " AS CHAR)";
      case BYTES -> "HEX(" + name + ")";
    };
  }

  /** The rows that follow a bound in the index. */
  String after(List<String> bound) {
    return bound.isEmpty() ? "TRUE" : compare(bound, 0, true);
  }

  /** Those of them that first differ from the bound in the key's column {@code at}. */
  String after(List<String> bound, int at) {
    StringJoiner tests = new StringJoiner(" AND ");
    for (int i = 0; i <= at; i++) {
      KeyIndex.Part part = key.get(i);
      tests.add(test(part, i < at ? "=" : part.descending() ? "<" : ">", bound.get(i)));
    }
    return tests.toString();
  }

  /** The rows that do not follow a bound. */
  String upTo(List<String> bound) {
    return bound.isEmpty() ? "TRUE" : compare(bound, 0, false);
  }

  /** The parameters of all conditions so far, in their order. */
  List<Object> values() {
    return values;
  }

  /** Spelled out column by column, since MySQL uses no index for {@code (a, b) > (?, ?)}. */
  private String compare(List<String> bound, int at, boolean after) {
    KeyIndex.Part part = key.get(at);
    String beyond = after == part.descending() ? "<" : ">";
    if (at == key.size() - 1) {
      return test(part, after ? beyond : beyond + "=", bound.get(at));
    }
    return "(%s OR (%s AND %s))"
        .formatted(
            test(part, beyond, bound.get(at)),
            test(part, "=", bound.get(at)),
            compare(bound, at + 1, after));
  }

  private String test(KeyIndex.Part part, String operator, String text) {
    Column column = part.column();
    String name = MySqlNames.quote(column.name());
    if (column.type().equals("enum")) {
      return name + " IN (" + labels(column, operator, Integer.parseInt(text)) + ")";
    }
    Form form = Form.of(column);
    values.add(
        switch (form) {
          case EXACT_NUMBER -> new BigDecimal(text);
          case FLOAT, PRINTED -> text;
          case BYTES -> HexFormat.of().parseHex(text);
        });
    String value =
        switch (form) {
          case EXACT_NUMBER -> "?";
          case FLOAT -> "(? + 0e0)";
          case PRINTED -> column.type().equals("time") ? "CAST(? AS TIME(6))" : "?";
          // With an introducer the value takes the column's collation.
          case BYTES -> column.charset().isEmpty() ? "?" : "_" + column.charset() + " ?";
        };
    // A function keeps MySQL from the index, and CONCAT keeps the collation.
    String left =
        part.isSearchable() ? name : form == Form.BYTES ? "CONCAT(" + name + ")" : asText(column);
    return left + " " + operator + " " + value;
  }

  /** The numbers that pass a test. MySQL searches an index of an ENUM only for equal values. */
  private static String labels(Column column, String operator, int bound) {
    String numbers =
        IntStream.rangeClosed(0, Math.max(bound, column.labels().size()))
            .filter(n -> operator.contains(n < bound ? "<" : n > bound ? ">" : "="))
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(", "));
    return numbers.isEmpty() ? "NULL" : numbers;
  }
}
