package dev.baton.node.mysql;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.ForeignKey;
import dev.baton.node.source.SourcePosition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads the foreign keys that change their children from {@code information_schema}. */
public final class ForeignKeyReader {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private static final String RULES =
      """
      SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME, DELETE_RULE, UPDATE_RULE \
      FROM information_schema.REFERENTIAL_CONSTRAINTS \
      WHERE UPDATE_RULE IN ('CASCADE', 'SET NULL') OR DELETE_RULE IN ('CASCADE', 'SET NULL')""";

  private static final String COLUMNS =
      """
      SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_COLUMN_NAME \
      FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION""";

  /** The keys as they were once the server had executed so much, or later. */
  public record Found(SourcePosition executed, List<ForeignKey> keys) {}

  private ForeignKeyReader() {}

  public static Found read(MySqlServer server) {
    return server.ask(
        TIMEOUT,
        connection -> {
          SourcePosition executed = server.shown(connection);
          List<List<String>> rules = rows(connection, RULES);
          ListMultimap<List<String>, List<String>> columns =
              Multimaps.index(
                  rules.isEmpty() ? List.of() : rows(connection, COLUMNS),
                  row -> row.subList(0, 3));
          return new Found(
              executed,
              rules.stream()
                  .filter(rule -> columns.containsKey(rule.subList(0, 3)))
                  .map(rule -> key(rule, columns.get(rule.subList(0, 3))))
                  .toList());
        });
  }

  private static ForeignKey key(List<String> rule, List<List<String>> columns) {
    return new ForeignKey(
        new TableId(rule.get(0), rule.get(1)),
        columns.stream().map(row -> row.get(3)).toList(),
        new TableId(rule.get(3), rule.get(4)),
        columns.stream().map(row -> row.get(4)).toList(),
        action(rule.get(5)),
        action(rule.get(6)));
  }

  private static ForeignKey.Action action(String rule) {
    return switch (rule) {
      case "CASCADE" -> ForeignKey.Action.CASCADE;
      case "SET NULL" -> ForeignKey.Action.SET_NULL;
      default -> ForeignKey.Action.NONE;
    };
  }

  private static List<List<String>> rows(Connection connection, String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (PreparedStatement query = connection.prepareStatement(sql);
        ResultSet row = query.executeQuery()) {
      for (int count = row.getMetaData().getColumnCount(); row.next(); ) {
        List<String> values = new ArrayList<>();
        for (int at = 1; at <= count; at++) {
          values.add(row.getString(at));
        }
        rows.add(values);
      }
    }
    return rows;
  }
}
