package dev.baton.node.mysql;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.source.SourcePosition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A server's views, routines and triggers, through which a statement may write tables that it
 * doesn't name. MySQL shows each kind only to a user with some privilege, so this also tells what
 * can't be seen. Names are in lower case.
 *
 * @param executed the transactions before this was read
 * @param views each one's text, which is empty without {@code SHOW VIEW}
 * @param routines each one's text, or empty
 * @param triggers for a table, the text of all its triggers
 * @param loaded the databases of which any trigger was loaded since {@code loadedSinceMicros}
 */
public record StoredPrograms(
    SourcePosition executed,
    Map<TableId, String> views,
    Map<TableId, String> routines,
    Map<TableId, String> triggers,
    Grants grants,
    Set<String> loaded,
    long loadedSinceMicros) {
  private static final String VIEWS =
      "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS"
          + " WHERE TABLE_SCHEMA NOT IN ('sys', 'information_schema')";
  private static final String ROUTINES =
      "SELECT ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES"
          + " WHERE ROUTINE_SCHEMA <> 'sys'";
  private static final String TRIGGERS =
      "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, ACTION_STATEMENT"
          + " FROM information_schema.TRIGGERS";
  private static final String LOADED =
      "SELECT OBJECT_SCHEMA, OBJECT_NAME, OBJECT_TYPE"
          + " FROM performance_schema.events_statements_summary_by_program"
          + " WHERE OBJECT_TYPE = 'TRIGGER'";

  /** When the server started, if its performance schema has kept track of all programs since. */
  private static final String TRACKED_SINCE =
      "SELECT UNIX_TIMESTAMP() - SUM(IF(VARIABLE_NAME = 'Uptime', VARIABLE_VALUE, 0))"
          + " FROM performance_schema.global_status WHERE VARIABLE_NAME IN ('Uptime',"
          + " 'Performance_schema_program_lost', 'Performance_schema_thread_instances_lost')"
          + " HAVING @@performance_schema AND @@performance_schema_max_program_instances <> 0"
          + " AND SUM(VARIABLE_NAME <> 'Uptime' AND VARIABLE_VALUE = '0') = 2";

  public static StoredPrograms read(MySqlServer server, Connection connection) throws SQLException {
    SourcePosition executed = server.shown(connection);
    try (Statement statement = connection.createStatement()) {
      Grants grants = Grants.read(statement);
      long since = Long.MAX_VALUE;
      Set<String> loaded = new HashSet<>();
      if (grants.has("SELECT", "performance_schema")) {
        texts(statement, LOADED).keySet().forEach(trigger -> loaded.add(trigger.database()));
        try (ResultSet row = statement.executeQuery(TRACKED_SINCE)) {
          since = row.next() ? row.getLong(1) * 1_000_000 : since;
        }
      }
      return new StoredPrograms(
          executed,
          texts(statement, VIEWS),
          texts(statement, ROUTINES),
          texts(statement, TRIGGERS),
          grants,
          loaded,
          since);
    }
  }

  /** When an InnoDB table was made, by the server's clock; empty for any other, or none. */
  public static OptionalLong innoDbSinceMicros(Connection connection, TableId table)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT UNIX_TIMESTAMP(CREATE_TIME) FROM information_schema.TABLES"
                + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE = 'InnoDB'")) {
      statement.setString(1, table.database());
      statement.setString(2, table.table());
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? OptionalLong.of(row.getLong(1) * 1_000_000) : OptionalLong.empty();
      }
    }
  }

  /**
   * Whether {@link #triggers} has each trigger of a database that a statement may have fired.
   * Without the privilege to list them, it is enough that the server has loaded none there.
   */
  public boolean knowsTriggers(String database, long commitMicros) {
    return database.equals("mysql")
        || grants.has("TRIGGER", database)
        || (loadedSinceMicros < commitMicros && !loaded.contains(database));
  }

  public boolean knowsAllTriggers(long commitMicros) {
    return grants.hasEverywhere("TRIGGER")
        || (loadedSinceMicros < commitMicros
            && loaded.stream().allMatch(database -> grants.has("TRIGGER", database)));
  }

  public boolean knowsRoutines() {
    return grants.hasEverywhere("SELECT") || grants.hasEverywhere("SHOW_ROUTINE");
  }

  public static TableId folded(TableId name) {
    return new TableId(
        name.database().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
  }

  private static Map<TableId, String> texts(Statement statement, String sql) throws SQLException {
    Map<TableId, String> texts = new HashMap<>();
    try (ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        texts.merge(
            folded(new TableId(rows.getString(1), rows.getString(2))),
            Objects.requireNonNullElse(rows.getString(3), ""),
            (one, other) -> one.isEmpty() || other.isEmpty() ? "" : one + " " + other);
      }
    }
    return texts;
  }
}
