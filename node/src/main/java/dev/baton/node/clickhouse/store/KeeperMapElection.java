package dev.baton.node.clickhouse.store;

import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The election of a cluster without {@code keeper.connect}: the row {@code NAME/election} of the
 * ledger's table, with its text in the column {@code pending}. No cluster's name has a slash.
 */
public final class KeeperMapElection implements ElectionRow {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final String name;
  private final ServerGroup group;
  private final TableId table;

  public KeeperMapElection(String cluster, ServerGroup group, TableId ledger) {
    this.name = cluster + "/election";
    this.group = group;
    this.table = ledger;
  }

  @Override
  public Value read() throws IOException {
    return throughAny(this::read);
  }

  @Override
  public Value swap(long revision, String text) throws IOException {
    String sql =
        revision == 0
            ? Sql.insert(table, List.of(Map.of("name", name, "revision", 1, "pending", text)))
            : "ALTER TABLE %s UPDATE revision = %d, pending = %s WHERE name = %s AND revision = %d"
                .formatted(Sql.name(table), revision + 1, Sql.text(text), Sql.text(name), revision);
    return throughAny(
        server -> {
          try {
            server.execute(sql, KeeperMapLedger.STRICT, TIMEOUT);
          } catch (Fault fault) {
            // Losing a race shows as an error from Keeper.
            if (!fault.answered() || read(server).revision() == revision) {
              throw fault;
            }
          }
          return read(server);
        });
  }

  @Override
  public String toString() {
    return "the election's row %s in %s".formatted(name, table);
  }

  private Value read(SqlClient server) {
    List<String> row =
        server
            .select(
                "SELECT any(revision), any(pending), toUnixTimestamp64Milli(now64(3)) FROM %s WHERE name = %s"
                    .formatted(Sql.name(table), Sql.text(name)),
                TIMEOUT)
            .get(0);
    return new Value(Long.parseLong(row.get(0)), row.get(1), Long.parseLong(row.get(2)));
  }

  /** A machine may die with the leader and a replica on it, before any probe has noticed. */
  private Value throughAny(Function<SqlClient, Value> request) throws IOException {
    try {
      List<Server> servers = group.healthy();
      for (Server server : servers.subList(0, servers.size() - 1)) {
        try {
          return server.orSibling(any -> true, request);
        } catch (ProblemException e) {
          // The last one's failure stands for all.
        }
      }
      return servers.get(servers.size() - 1).orSibling(any -> true, request);
    } catch (ProblemException e) {
      throw new IOException(e.problem().message(), e);
    }
  }
}
