package dev.baton.node.clickhouse;

import dev.baton.coordinator.table.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gets DDL to all of a group's servers, by whichever way they offer. */
public final class Ddl {
  private final ServerGroup group;
  private final Optional<String> cluster;

  Ddl(ServerGroup group) {
    this.group = group;
    this.cluster = group.cluster();
  }

  /** The engine of a new table in a MergeTree family, replicated if the server is. */
  public String engine(Server server, String family, TableId table, List<String> columns) {
    Capabilities known = group.capabilities(server.replica());
    // A database that replicates chooses its tables' paths itself, and refuses ours.
    return known.engine(
        family,
        known.replicates() && replicatesDdl(server, table.database())
            ? Optional.empty()
            : Optional.of(table),
        columns);
  }

  /**
   * Creates a table and its database on one server, unless they exist; with {@code
   * clickhouse.cluster}, through ClickHouse's own queue on all the others too.
   *
   * @param definition what follows the name in CREATE TABLE
   */
  public void create(Server server, TableId table, String definition) {
    if (ServerGroup.exists(server, table)) {
      return;
    }
    createDatabase(server, table.database());
    define(server, queue(server, table.database()), "TABLE", Sql.name(table), definition);
  }

  public void createDatabase(Server server, String database) {
    if (databaseEngine(server, database).isEmpty()) {
      // To name its engine would take a grant for that engine, which ClickHouse refuses to give.
      define(server, cluster, "DATABASE", Sql.name(database), "");
    }
  }

  /** The servers to send a statement to that each must run for itself, such as a RENAME. */
  public List<Server> hosts(String database) {
    Server active = group.active();
    return !group.replicates() || isQueued() || replicatesDdl(active, database)
        ? List.of(active)
        : group.healthy();
  }

  /**
   * Whether {@code clickhouse.cluster} is set, so that ClickHouse's queue takes DDL to all hosts.
   */
  public boolean isQueued() {
    return cluster.isPresent();
  }

  /**
   * Runs such a statement on one of those servers. ON CLUSTER would stand between its two parts.
   */
  public void execute(Server server, String database, String head, String rest) {
    queue(server, database)
        .ifPresentOrElse(
            all ->
                server.execute(
                    head + " ON CLUSTER " + Sql.name(all) + " " + rest,
                    Map.of(
                        "distributed_ddl_task_timeout",
                        "10",
                        "distributed_ddl_output_mode",
                        "null_status_on_timeout")),
            () -> server.execute(head + " " + rest));
  }

  /** What a person adds to such a statement for the queue to take it; empty if there is none. */
  public String onCluster(Server server, String database) {
    return queue(server, database).map(all -> " ON CLUSTER " + Sql.name(all)).orElse("");
  }

  /** Whether a database itself brings each statement to all its replicas. */
  public static boolean replicatesDdl(Server server, String database) {
    return databaseEngine(server, database)
        .filter(Set.of("Replicated", "Shared")::contains)
        .isPresent();
  }

  static Optional<String> databaseEngine(Server server, String database) {
    return server
        .select("SELECT engine FROM system.databases WHERE name = " + Sql.text(database))
        .stream()
        .map(row -> row.get(0))
        .findFirst();
  }

  /** A database that replicates refuses ON CLUSTER. */
  private Optional<String> queue(Server server, String database) {
    return cluster.filter(name -> !replicatesDdl(server, database));
  }

  private static void define(
      Server server, Optional<String> cluster, String kind, String name, String rest) {
    String head = "CREATE " + kind + " IF NOT EXISTS " + name;
    cluster.ifPresent(all -> server.enqueue(head + " ON CLUSTER " + Sql.name(all) + " " + rest));
    // The queue may not have reached even this server, and it keeps its errors to itself.
    server.execute(head + " " + rest);
  }
}
