package dev.baton.node.store;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import java.util.List;

/** Creates the ordinary tables that Baton keeps for itself. */
final class OwnTables {
  private OwnTables() {}

  /** Replicated where the servers are; synced to disk, since the ledger points into them. */
  static void create(ServerGroup group, Server server, TableId table, String columns, String key) {
    group.create(
        server,
        table,
        "(%s) ENGINE = %s ORDER BY (%s) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"
            .formatted(columns, group.replacingEngine(server, table, List.of()), key));
  }

  /** Refuses a table of the configured name that is somebody else's. */
  static void require(Server server, TableId table, String column, String setting) {
    String sql =
        "SELECT count() FROM system.columns WHERE %s AND name = %s"
            .formatted(Sql.is(table, "table"), Sql.text(column));
    if (server.value(sql).equals("0")) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "%s exists on %s, and is not Baton's".formatted(table, server.replica()),
          "Set %s to a name that is free.".formatted(setting));
    }
  }
}
