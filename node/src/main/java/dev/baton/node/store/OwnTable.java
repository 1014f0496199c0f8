package dev.baton.node.store;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One of the ordinary tables in which Baton keeps rows for each cluster. */
public abstract class OwnTable {
  final String cluster;
  final ServerGroup group;
  final TableId table;
  final Jdbc jdbc;

  /** Its name is that of the schema history, with a suffix. */
  OwnTable(String cluster, ServerGroup group, TableId history, String suffix, Duration timeout) {
    this.cluster = cluster;
    this.group = group;
    this.table = new TableId(history.database(), history.table() + suffix);
    this.jdbc = new Jdbc(group, timeout, Map.of());
  }

  public final TableId table() {
    return table;
  }

  /** Creates it on one server, unless it is there. */
  public abstract void create(Server server);

  /** Replicated where the servers are; synced to disk, since the ledger points into it. */
  final void create(Server server, String columns, String key) {
    group
        .ddl()
        .create(
            server,
            table,
            "(%s) ENGINE = %s ORDER BY (%s) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"
                .formatted(
                    columns,
                    group.ddl().engine(server, "ReplacingMergeTree", table, List.of()),
                    key));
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
          "Set %s to a name that is free. If the table is Altinity's, a restart is enough: this server was down when the node looked."
              .formatted(setting));
    }
  }
}
