package dev.baton.node.snapshot;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What MySQL can tell about the size of tables without reading them. */
final class SizeEstimates {
  private static final int SAMPLE = 32;

  /** For the version, the flag, and each column's number or length. */
  private static final int FIXED_BYTES = 8;

  private static final Pattern VARIES =
      Pattern.compile(".*(char|binary|text|blob|json|geom|point|line|polygon).*");

  private SizeEstimates() {}

  /** MySQL's estimate of each table's rows, which may be far off. Tables it lacks are left out. */
  static Map<TableId, Long> rows(MySqlSource source, List<TableId> tables) {
    SourceConnection link = new SourceConnection(source);
    try (link) {
      return rows(link.open(Position.after("")), tables);
    } catch (SQLException e) {
      throw new ProblemException(link.problem(e), e);
    }
  }

  private static Map<TableId, Long> rows(Connection connection, List<TableId> tables)
      throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      // By default the answer may be a day old.
      statement.execute("/*!80003 SET SESSION information_schema_stats_expiry = 0 */");
    }
    Map<TableId, Long> rows = new HashMap<>();
    for (List<TableId> together :
        tables.stream().collect(Collectors.groupingBy(TableId::database)).values()) {
      String database = together.get(0).database();
      try (PreparedStatement query =
          connection.prepareStatement(
              "SELECT table_name, table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name IN (%s)"
                  .formatted(String.join(", ", Collections.nCopies(together.size(), "?"))))) {
        query.setString(1, database);
        for (int i = 0; i < together.size(); i++) {
          query.setString(i + 2, together.get(i).table());
        }
        try (ResultSet row = query.executeQuery()) {
          while (row.next()) {
            rows.put(new TableId(database, row.getString(1)), row.getLong(2));
          }
        }
      }
    }
    return rows;
  }

  /** The bytes of a row, by the first few of a range. MySQL's own average lags behind a load. */
  static double width(
      Connection connection, TableState.Live table, KeyRanges ranges, KeyRanges.Range range)
      throws SQLException {
    List<String> sent = table.layout().columns();
    String lengths =
        table.definition().columns().stream()
            .filter(column -> sent.contains(column.name()))
            .filter(column -> VARIES.matcher(column.type()).matches())
            .map(Column::name)
            .map(name -> "IFNULL(LENGTH(" + MySqlNames.quote(name) + "), 0)")
            .collect(Collectors.joining(", "));
    double bytes = 0;
    int rows = 0;
    if (!lengths.isEmpty()) {
      try (PreparedStatement query = ranges.select(connection, lengths, range, " LIMIT " + SAMPLE);
          ResultSet row = query.executeQuery()) {
        for (int columns = row.getMetaData().getColumnCount(); row.next(); rows++) {
          for (int i = 1; i <= columns; i++) {
            bytes += row.getDouble(i);
          }
        }
      }
    }
    return FIXED_BYTES * (sent.size() + 1.0) + bytes / Math.max(1, rows);
  }
}
