package dev.baton.node.clickhouse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets DDL to a group's servers. A {@code Replicated} database does that itself. Otherwise each
 * healthy server is sent the statement, and with {@code clickhouse.cluster} ClickHouse's queue
 * takes it to all hosts. Nothing here waits for a replica that is down.
 */
public final class Ddl {
  private static final Logger LOG = LoggerFactory.getLogger(Ddl.class);

  public static final int REPLICA_ALREADY_EXISTS = 253;

  private static final Duration POLL = Duration.ofMillis(20);

  /** How long a server's own queue, or the start of its new table, is waited for. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final Map<String, String> NO_WAIT = waiting(Duration.ZERO);

  /** A dictionary finds its table by name, and Baton leaves no such name without a table. */
  private static final Map<String, String> DESPITE_DICTIONARIES =
      Map.of("check_table_dependencies", "0", "check_referential_table_dependencies", "0");

  private final ServerGroup group;
  private final Optional<String> cluster;

  Ddl(ServerGroup group) {
    this.group = group;
    // The queue would take a statement to all shards, whose tables are made and filled one by one.
    this.cluster = group.cluster().filter(name -> !group.isSharded());
  }

  /** The engine of a new table in a MergeTree family, replicated if the server is. */
  public String engine(Server server, String family, TableId table, List<String> columns) {
    // A database that replicates chooses its tables' paths itself, and refuses ours.
    return server
        .capabilities()
        .engine(
            family,
            replicatesDdl(server, table.database()) ? Optional.empty() : Optional.of(table),
            columns);
  }

  /** Whether a database itself brings each statement to all its replicas. */
  public static boolean replicatesDdl(Server server, String database) {
    return server.capabilities().replicates()
        && server
            .databaseEngine(database)
            .filter(Set.of("Replicated", "Shared")::contains)
            .isPresent();
  }

  /**
   * Whether {@code clickhouse.cluster} is set and has one shard, so that ClickHouse's queue takes
   * DDL to all hosts.
   */
  public boolean isQueued() {
    return cluster.isPresent();
  }

  /** What a person adds to a statement for the queue to take it; empty if there is none. */
  public String onCluster(Server server, String database) {
    return cluster
        .filter(name -> !replicatesDdl(server, database))
        .map(name -> " ON CLUSTER " + Sql.name(name))
        .orElse("");
  }

  /** Those of these servers that must each be sent a statement such as a RENAME. */
  public List<Server> recipients(List<Server> servers, String database) {
    return isQueued() || replicatesDdl(servers.get(0), database) ? servers.subList(0, 1) : servers;
  }

  /** Runs a statement on one server. */
  public static void run(Server server, String sql, Map<String, String> settings) {
    server.execute(
        sql,
        server.known(SqlClient.merged(SqlClient.merged(NO_WAIT, DESPITE_DICTIONARIES), settings)));
  }

  /**
   * Does something on each server. Only the first must succeed: a table that another then lacks is
   * brought to it later, or named in the status.
   */
  public static void onEach(List<Server> servers, Consumer<Server> step) {
    step.accept(servers.get(0));
    for (Server server : servers.subList(1, servers.size())) {
      try {
        step.accept(server);
      } catch (ProblemException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.warn("{} misses a schema change, and gets it later: {}", server, e.getMessage());
      }
    }
  }

  /**
   * Creates a table or view, and its database, unless they exist.
   *
   * @param kind TABLE or VIEW
   * @param definition what follows the name
   */
  public void create(List<Server> servers, String kind, TableId name, String definition) {
    Server first = servers.get(0);
    String head = "CREATE %s IF NOT EXISTS %s".formatted(kind, Sql.name(name));
    createDatabase(first, name.database());
    if (replicatesDdl(first, name.database())) {
      run(first, head + " " + definition, creating());
      return;
    }
    onEach(
        servers,
        server -> {
          createDatabaseOn(server, name.database());
          run(server, head + " " + definition, Map.of());
        });
    enqueue(first, head, definition, creating());
  }

  /** Creates a database on this server and through the queue, unless the server has it. */
  public void createDatabase(Server server, String database) {
    if (createDatabaseOn(server, database)) {
      enqueueDatabase(server, database);
    }
  }

  /** Has the queue create a table or view, and its database, on the hosts that lack them. */
  public void enqueueCreate(Server server, String kind, TableId name, String definition) {
    enqueueDatabase(server, name.database());
    enqueue(
        server, "CREATE %s IF NOT EXISTS %s".formatted(kind, Sql.name(name)), definition, NO_WAIT);
  }

  /** Drops a table of any size. Its path in Keeper is free afterwards. */
  public void drop(List<Server> servers, TableId table) {
    Server first = servers.get(0);
    String head = "DROP TABLE IF EXISTS " + Sql.name(table);
    Map<String, String> settings = Map.of("max_table_size_to_drop", "0");
    if (replicatesDdl(first, table.database())) {
      run(first, head + " SYNC", settings);
      return;
    }
    onEach(servers, server -> run(server, head + " SYNC", settings));
    enqueue(first, head, "SYNC", SqlClient.merged(NO_WAIT, settings));
  }

  /**
   * Runs a statement that must run once, and in its order, on each host: through the queue if there
   * is one, and otherwise on this server. Returns once this server has run it.
   *
   * @param head what would stand before ON CLUSTER, and {@code rest} after it
   * @param changed a name that the statement gives to another table than before
   */
  public void runInOrder(Server server, String head, String rest, TableId changed) {
    String onCluster = onCluster(server, changed.database());
    if (onCluster.isEmpty()) {
      run(server, head + " " + rest, Map.of());
      return;
    }
    String lookUp = "SELECT uuid FROM system.tables WHERE " + Sql.is(changed, "name");
    List<List<String>> before = server.select(lookUp);
    // The answer waits for all hosts, so it is only read for an error.
    CompletableFuture<List<List<String>>> hosts =
        CompletableFuture.supplyAsync(
            () ->
                server.rows(
                    head + onCluster + " " + rest,
                    server.known(SqlClient.merged(waiting(PATIENCE), DESPITE_DICTIONARIES)),
                    server.endpoint.requestTimeout()),
            work -> Threads.start("on-cluster", work));
    for (boolean over = false; server.select(lookUp).equals(before); over = pause(hosts)) {
      if (over) {
        throw failure(server, server.await(hosts, () -> {}));
      }
    }
  }

  /**
   * Gives the other servers a moment to start those of these new tables that a database brings to
   * them. A replica that starts after an insert gets its part without counting towards its quorum,
   * which then stays open for good.
   */
  public static void awaitStarted(List<Server> servers, Collection<TableId> created) {
    Set<TableId> tables =
        created.stream()
            .filter(it -> replicatesDdl(servers.get(0), it.database()))
            .collect(Collectors.toSet());
    if (tables.isEmpty() || servers.size() < 2) {
      return;
    }
    String sql = "SELECT database, table FROM system.replicas WHERE NOT is_readonly";
    Function<Server, Set<TableId>> started =
        server ->
            server.select(sql).stream()
                .map(row -> new TableId(row.get(0), row.get(1)))
                .filter(tables::contains)
                .collect(Collectors.toSet());
    Set<TableId> due = started.apply(servers.get(0));
    Deadline deadline = Deadline.after(PATIENCE);
    onEach(
        servers,
        server -> {
          while (!started.apply(server).containsAll(due) && !deadline.hasPassed()) {
            Uninterruptibles.sleepUninterruptibly(POLL);
          }
        });
  }

  /** Tells whether it was missing. One that replicates is its owner's to create. */
  private boolean createDatabaseOn(Server server, String database) {
    if (server.databaseEngine(database).isPresent()) {
      return false;
    }
    for (Server other : group.fit()) {
      if (!other.equals(server) && replicatesDdl(other, database)) {
        throw new ProblemException(lacksDatabase(server, other, database));
      }
    }
    // To name its engine would take a grant for that engine, which ClickHouse refuses to give.
    server.execute("CREATE DATABASE IF NOT EXISTS " + Sql.name(database));
    return true;
  }

  /** The problem of a server that lacks a Replicated database that {@code holder} has. */
  public static Problem lacksDatabase(Server server, Server holder, String database) {
    String name = Sql.name(database);
    Capabilities own = server.capabilities();
    String engine =
        holder.value("SELECT engine_full FROM system.databases WHERE name = " + Sql.text(database));
    return Problem.of(
        Code.REPLICA_LACKS_TABLE,
        "ClickHouse at %s lacks the Replicated database %s".formatted(server, database),
        "If it has lost its disk, first run on %1$s: SYSTEM DROP REPLICA %2$s FROM DATABASE %3$s; SYSTEM DROP DATABASE REPLICA %4$s FROM DATABASE %3$s. Then run on it: CREATE DATABASE %3$s ENGINE = %5$s"
            .formatted(
                holder,
                Sql.text(own.name()),
                name,
                Sql.text(own.shard() + "|" + own.name()),
                engine));
  }

  private void enqueueDatabase(Server server, String database) {
    enqueue(server, "CREATE DATABASE IF NOT EXISTS " + Sql.name(database), "", NO_WAIT);
  }

  /** Hosts that fail it, or are down and run it later, are no error. */
  private void enqueue(Server server, String head, String rest, Map<String, String> settings) {
    cluster.ifPresent(
        name -> run(server, head + " ON CLUSTER " + Sql.name(name) + " " + rest, settings));
  }

  /** If too few servers can be asked whether a new table has started, ClickHouse waits for that. */
  private Map<String, String> creating() {
    return 2 * group.fit().size() > Math.max(2, group.size())
        ? NO_WAIT
        : SqlClient.merged(
            waiting(Duration.ofSeconds(1)),
            Map.of("database_replicated_enforce_synchronous_settings", "1"));
  }

  private static Map<String, String> waiting(Duration forAllHosts) {
    return Map.of(
        "distributed_ddl_task_timeout",
        Long.toString(forAllHosts.toSeconds()),
        "distributed_ddl_output_mode",
        "never_throw");
  }

  /** Tells whether the answer had come before the pause. */
  private static boolean pause(CompletableFuture<?> answer) {
    boolean over = answer.isDone();
    Uninterruptibles.sleepUninterruptibly(POLL);
    return over;
  }

  /** Each row of {@code hosts} is a host, its port, its error code and its message. */
  private RuntimeException failure(Server server, List<List<String>> hosts) {
    List<List<String>> own =
        server.select(
            "SELECT host_name, port FROM system.clusters WHERE is_local AND cluster = "
                + Sql.text(cluster.orElseThrow()));
    for (List<String> host : hosts) {
      if (own.contains(host.subList(0, 2)) && host.get(2).matches("[1-9]\\d*")) {
        return Fault.reported(server.replica(), Integer.parseInt(host.get(2)), host.get(3));
      }
    }
    return new ProblemException(
        Code.SCHEMA_CHANGE_WAITING,
        "a schema change waits: %s has yet to run an ON CLUSTER statement".formatted(server),
        "Baton goes on as soon as it has. See system.distributed_ddl_queue, and check that the server is a host of clickhouse.cluster.");
  }
}
