package dev.baton.node.mysql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;

/** The sessions that write with the binlog off, as one does that loads a dump. */
final class UnloggedWriters {
  /** A dump adds to gtid_purged before its first table. One that pauses for 10 s counts as done. */
  private static final String ACTIVE =
      """
      SELECT 1 FROM performance_schema.threads
      JOIN performance_schema.variables_by_thread USING (THREAD_ID)
      JOIN performance_schema.events_statements_summary_by_thread_by_event_name USING (THREAD_ID)
      WHERE (PROCESSLIST_COMMAND <> 'Sleep' OR PROCESSLIST_TIME < 10)
        AND VARIABLE_NAME = 'sql_log_bin' AND VARIABLE_VALUE = 'OFF' AND COUNT_STAR > 0
        AND EVENT_NAME IN ('statement/sql/insert', 'statement/sql/replace', 'statement/sql/load',
          'statement/sql/create_table', 'statement/sql/drop_table')
      LIMIT 1
      """;

  private static final Set<Integer> HIDDEN = Set.of(1044, 1142, 1143, 1146);

  private UnloggedWriters() {}

  /**
   * False too if Baton's user may not read the performance schema, or that is off, or is MariaDB's.
   */
  static boolean areActive(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(ACTIVE);
        ResultSet rows = statement.executeQuery()) {
      return rows.next();
    } catch (SQLException e) {
      if (!HIDDEN.contains(e.getErrorCode())) {
        throw e;
      }
      return false;
    }
  }
}
