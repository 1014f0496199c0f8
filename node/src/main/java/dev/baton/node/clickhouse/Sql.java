package dev.baton.node.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.table.TableId;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** The one class that quotes for ClickHouse. */
public final class Sql {
  private Sql() {}

  public static String name(String identifier) {
    return quote(identifier, '`');
  }

  public static String name(TableId table) {
    return name(table.database()) + "." + name(table.table());
  }

  public static String names(List<String> identifiers) {
    return identifiers.stream().map(Sql::name).collect(Collectors.joining(", "));
  }

  /** A string literal, for where no parameter can stand: in DDL, and on the oldest servers. */
  public static String text(String value) {
    return quote(value, '\'');
  }

  /** A condition on a system table whose column {@code nameColumn} holds table names. */
  public static String is(TableId table, String nameColumn) {
    return "database = %s AND %s = %s"
        .formatted(text(table.database()), nameColumn, text(table.table()));
  }

  /** A table's name as two steps of a Keeper path, free of slashes, dots and macros. */
  public static String path(TableId table) {
    return step(table.database()) + "/" + step(table.table());
  }

  private static String step(String name) {
    return java.net.URLEncoder.encode(name, UTF_8).replace(".", "%2E");
  }

  /** Escapes by number, so that no driver or proxy finds a quote or a placeholder inside. */
  private static String quote(String value, char mark) {
    StringBuilder out = new StringBuilder().append(mark);
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == mark || c == '\\' || c == '?' || c < ' ') {
        out.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
      } else {
        out.append(c);
      }
    }
    return out.append(mark).toString();
  }
}
