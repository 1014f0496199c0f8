package dev.baton.node.mysql.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads the labels of an ENUM or SET. None at all means that they can't be read exactly. */
public final class Labels {
  private static final Set<String> BEYOND_BMP =
      Set.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030");

  /** Under MySQL's default limit of 1,000 recursions. */
  private static final int LABELS_PER_QUERY = 500;

  private Labels() {}

  /** From a COLUMN_TYPE such as {@code enum('it''s','c\\d')}. */
  public static List<String> parse(String columnType) {
    if (!columnType.endsWith("')")) {
      return List.of(); // MySQL 5.7 ends the text at a byte that is no character.
    }
    List<String> labels = new ArrayList<>();
    int i = columnType.indexOf('(') + 1;
    while (i < columnType.length()) {
      if (columnType.charAt(i++) != '\'') {
        return List.of(); // Bytes that are no text, spelled x'ff'.
      }
      StringBuilder label = new StringBuilder();
      while (columnType.charAt(i) != '\'' || columnType.charAt(i + 1) == '\'') {
        char c = columnType.charAt(i++);
        if (c == '\\') {
          label.append(unescape(columnType.charAt(i++)));
        } else {
          label.append(c);
          i += c == '\'' ? 1 : 0;
        }
      }
      labels.add(label.toString());
      i += 2; // The quote, then a comma or the closing bracket.
    }
    return List.copyOf(labels);
  }

  /**
   * The dictionary is in utf8mb3, and shows each character beyond it as a question mark. So it does
   * with the high bytes that CONVERT TO can leave in ASCII labels, which a SELECT passes on.
   */
  public static boolean mayBeMangled(Column column) {
    return (BEYOND_BMP.contains(column.charset()) || column.charset().matches("|ascii"))
        && column.labels().stream().anyMatch(label -> label.contains("?"));
  }

  /** Has MySQL 8 or MariaDB spell out the labels, without reading a row. */
  public static List<String> ask(
      Connection connection, boolean mariaDb, TableId table, Column column) throws SQLException {
    List<String> labels = new ArrayList<>();
    for (String sql : mariaDb ? byVariable(table, column) : byRecursion(table, column)) {
      try (var statement = connection.createStatement()) {
        // The driver takes only some kinds of statement for a query.
        statement.execute(sql);
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          byte[] bytes = rows.getBytes(1);
          if (bytes == null || !Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8))) {
            return List.of();
          }
          labels.add(new String(bytes, UTF_8));
        }
      }
    }
    // A server that typed the column otherwise would have given the numbers back.
    List<String> mangled =
        labels.stream().map(label -> label.replaceAll("[^\\x{0}-\\x{FFFF}]", "?")).toList();
    return mangled.equals(column.labels()) ? List.copyOf(labels) : List.of();
  }

  /**
   * A recursive CTE takes its column's type from its first parts, and a union of NULL and an ENUM
   * is still that ENUM, so each number that the recursion stores there turns into its label.
   */
  private static List<String> byRecursion(TableId table, Column column) {
    int count = column.labels().size();
    String sql =
        "WITH RECURSIVE labels (n, label) AS (SELECT CAST(%1$d AS SIGNED), NULL UNION ALL SELECT 0, %2$s FROM %3$s WHERE FALSE"
            + " UNION ALL SELECT n + 1, %4$s FROM labels WHERE n < %5$d) SELECT CONVERT(label USING utf8mb4) FROM labels WHERE n > %1$d ORDER BY n";
    return IntStream.iterate(0, done -> done < count, done -> done + LABELS_PER_QUERY)
        .mapToObj(
            done ->
                sql.formatted(
                    done,
                    MySqlNames.quote(column.name()),
                    MySqlNames.quote(table),
                    column.type().equals("set") ? "1 << n" : "n + 1",
                    Math.min(count, done + LABELS_PER_QUERY)))
        .toList();
  }

  private static List<String> byVariable(TableId table, Column column) {
    return IntStream.range(0, column.labels().size())
        .mapToObj(
            n ->
                "BEGIN NOT ATOMIC DECLARE label TYPE OF %s.%s DEFAULT %s; SELECT %s; END"
                    .formatted(
                        MySqlNames.quote(table),
                        MySqlNames.quote(column.name()),
                        column.type().equals("set") ? "1 << " + n : n + 1,
                        // MariaDB would convert a byte that is no text to a question mark.
                        BEYOND_BMP.contains(column.charset())
                            ? "CONVERT(label USING utf8mb4)"
                            : "label"))
        .toList();
  }

  private static char unescape(char c) {
    return switch (c) {
      case '0' -> '\0';
      case 'n' -> '\n';
      case 'r' -> '\r';
      default -> c;
    };
  }
}
