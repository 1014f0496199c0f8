package dev.baton.node.mysql;

import com.google.common.collect.Multimaps;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.mysql.sql.ForeignKeyRules;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.ForeignKey;
import dev.baton.node.source.SourcePosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the foreign keys that change their children from {@code information_schema}. */
public final class ForeignKeyReader {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** The table was dropped meanwhile, or may not be read. */
  private static final Set<Integer> HIDDEN = Set.of(1049, 1142, 1146);

  private static final String RULES =
      """
      SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE \
      FROM information_schema.REFERENTIAL_CONSTRAINTS""";

  private static final String COLUMNS =
      """
      SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME \
      FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION""";

  /** The keys as they were once the server had executed so much, or later. */
  public record Found(SourcePosition executed, List<ForeignKey> keys) {}

  private record Name(TableId child, String constraint) {
    static Name of(Map<String, String> row) {
      return new Name(
          new TableId(Queries.field(row, "CONSTRAINT_SCHEMA"), Queries.field(row, "TABLE_NAME")),
          Queries.field(row, "CONSTRAINT_NAME"));
    }
  }

  private ForeignKeyReader() {}

  public static Found read(MySqlServer server) {
    return server.ask(TIMEOUT, connection -> new Found(server.shown(connection), keys(connection)));
  }

  private static List<ForeignKey> keys(Connection connection) throws SQLException {
    Map<Name, ForeignKeyRules> rules = new HashMap<>();
    for (Map<String, String> row : Queries.rows(connection, RULES)) {
      rules.put(
          Name.of(row),
          new ForeignKeyRules(
              Queries.field(row, "DELETE_RULE"), Queries.field(row, "UPDATE_RULE")));
    }
    List<ForeignKey> keys = new ArrayList<>();
    for (Map.Entry<Name, Collection<Map<String, String>>> columns :
        Multimaps.index(Queries.rows(connection, COLUMNS), Name::of).asMap().entrySet()) {
      Name name = columns.getKey();
      // MariaDB lists the rules only to a user who may change the table.
      if (!rules.containsKey(name)) {
        ForeignKeyRules.parse(createTable(connection, name.child()))
            .forEach((constraint, it) -> rules.put(new Name(name.child(), constraint), it));
      }
      ForeignKeyRules own = rules.get(name);
      if (own != null) {
        keys.add(key(name.child(), List.copyOf(columns.getValue()), own));
      }
    }
    keys.removeIf(
        key ->
            key.onDelete() == ForeignKey.Action.NONE && key.onUpdate() == ForeignKey.Action.NONE);
    return keys;
  }

  private static String createTable(Connection connection, TableId table) throws SQLException {
    try {
      return Queries.field(
          Queries.row(connection, "SHOW CREATE TABLE " + MySqlNames.quote(table)), "Create Table");
    } catch (SQLException e) {
      if (!HIDDEN.contains(e.getErrorCode())) {
        throw e;
      }
      return "";
    }
  }

  private static ForeignKey key(
      TableId child, List<Map<String, String>> columns, ForeignKeyRules rules) {
    return new ForeignKey(
        child,
        columns.stream().map(row -> Queries.field(row, "COLUMN_NAME")).toList(),
        new TableId(
            Queries.field(columns.get(0), "REFERENCED_TABLE_SCHEMA"),
            Queries.field(columns.get(0), "REFERENCED_TABLE_NAME")),
        columns.stream().map(row -> Queries.field(row, "REFERENCED_COLUMN_NAME")).toList(),
        action(rules.onDelete()),
        action(rules.onUpdate()));
  }

  private static ForeignKey.Action action(String rule) {
    return switch (rule) {
      case "CASCADE" -> ForeignKey.Action.CASCADE;
      case "SET NULL" -> ForeignKey.Action.SET_NULL;
      default -> ForeignKey.Action.NONE;
    };
  }
}
