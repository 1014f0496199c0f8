package dev.baton.node.clickhouse.store;

import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A row of the ledger's table that holds one text, in the column {@code pending}, under
 * compare-and-set. Its name has a slash, as no cluster's does.
 */
record KeeperMapRow(String name, ServerGroup group, TableId table) {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Its revision is 0 while there is no such row. */
  ElectionRow.Value read() {
    return throughAny(this::read);
  }

  /** Writes unless the row has left that revision, and gives it as it is afterwards. */
  ElectionRow.Value swap(long revision, String text) {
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
            return Optional.of(server)
                .filter(it -> fault.answered())
                .map(this::read)
                .filter(found -> found.revision() != revision)
                .orElseThrow(() -> fault);
          }
          return read(server);
        });
  }

  /** The answer to a query on its table. */
  List<List<String>> select(String sql) {
    return throughAny(server -> server.select(sql, TIMEOUT));
  }

  private ElectionRow.Value read(SqlClient server) {
    List<String> row =
        server
            .select(
                "SELECT any(revision), any(pending), toUnixTimestamp64Milli(now64(3)) FROM %s WHERE name = %s"
                    .formatted(Sql.name(table), Sql.text(name)),
                TIMEOUT)
            .get(0);
    return new ElectionRow.Value(
        Long.parseLong(row.get(0)), row.get(1), Long.parseLong(row.get(2)));
  }

  /** A machine may die with the leader and a replica on it, before any probe has noticed. */
  private <T> T throughAny(Function<SqlClient, T> request) {
    List<Server> servers = group.healthy();
    for (Server server : servers.subList(0, servers.size() - 1)) {
      try {
        return server.orSibling(any -> true, request);
      } catch (ProblemException e) {
        // The last one's failure stands for all.
      }
    }
    return servers.get(servers.size() - 1).orSibling(any -> true, request);
  }
}
