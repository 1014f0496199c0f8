package dev.baton.chaos.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Streams a table's rows from either server, in one form: a character for each byte. */
record TableReader(String database, String table, String prefix, List<ColumnReader> columns) {

  void readSource(MySql source, Consumer<List<@Nullable String>> rows) {
    String sql =
        "SELECT %s FROM %s.%s"
            .formatted(
                columns.stream()
                    .map(ColumnReader::sourceExpression)
                    .collect(Collectors.joining(", ")),
                MySql.quote(database),
                MySql.quote(table));
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute("SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'");
      statement.setFetchSize(Integer.MIN_VALUE);
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          List<@Nullable String> row = new ArrayList<>(columns.size());
          for (ColumnReader column : columns) {
            byte[] value = result.getBytes(row.size() + 1);
            row.add(value == null ? null : column.fromSource(new String(value, ISO_8859_1)));
          }
          rows.accept(row);
        }
      }
    } catch (SQLException e) {
      throw new Failure("MySQL refused " + sql, e);
    }
  }

  void readTarget(ClickHouse target, Consumer<List<@Nullable String>> rows) {
    String sql =
        "SELECT %s FROM %s.%s FINAL %s FORMAT TabSeparated"
            .formatted(
                columns.stream()
                    .map(ColumnReader::targetExpression)
                    .collect(Collectors.joining(", ")),
                ClickHouse.quote(database),
                ClickHouse.quote(table),
                prefix.isEmpty()
                    ? ""
                    : "WHERE _source = " + ClickHouse.literal(prefix + database + "." + table));
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(target.open(sql), ISO_8859_1))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        List<@Nullable String> row = new ArrayList<>(columns.size());
        for (String field : Splitter.on('\t').split(line)) {
          ColumnReader column = columns.get(row.size());
          row.add(field.equals("\\N") ? null : column.fromTarget(unescape(field)));
        }
        rows.accept(row);
      }
    } catch (IOException e) {
      throw new Failure("ClickHouse didn't answer " + sql, e);
    }
  }

  /** Undoes the escapes of the TabSeparated format. */
  static String unescape(String field) {
    if (field.indexOf('\\') < 0) {
      return field;
    }
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < field.length(); i++) {
      char next = field.charAt(i);
      if (next == '\\') {
        next = field.charAt(++i);
        int control = "0bfnrt".indexOf(next);
        next = control < 0 ? next : "\0\b\f\n\r\t".charAt(control);
      }
      text.append(next);
    }
    return text.toString();
  }
}
