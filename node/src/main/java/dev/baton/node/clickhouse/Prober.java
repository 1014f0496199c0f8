package dev.baton.node.clickhouse;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the health of a group's replicas up to date, with a thread for each. */
public final class Prober implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);
  private static final Set<Code> REFUSALS = Set.of(Code.ACCESS_DENIED, Code.TLS_REFUSED);
  private static final Duration WHILE_HEALTHY = Duration.ofSeconds(1);
  private static final Duration WHILE_FAILED = Duration.ofMillis(250);
  private static final Duration TIMEOUT = Duration.ofMillis(2500);

  /** A start or a check is judged by the first probe alone, and that has a cold JVM against it. */
  private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(6);

  /** As ClickHouse's own default for distributed queries. */
  private static final long MAX_LAG_SECONDS = 300;

  /** Counting replicas asks Keeper about each table, so it is done on one probe in this many. */
  private static final int COUNT_EVERY = 30;

  private final ServerGroup group;
  private final Consumer<Server> prepare;
  private final Supplier<Set<TableId>> written;
  private final List<Thread> threads = new ArrayList<>();
  private final Set<Replica> passing = ConcurrentHashMap.newKeySet();
  private final CountDownLatch firstRound;

  /**
   * Starts probing.
   *
   * @param prepare run on a replica before it is put to use, also after each failure
   * @param written the tables whose state counts for a replica's health
   */
  public Prober(ServerGroup group, Consumer<Server> prepare, Supplier<Set<TableId>> written) {
    this.group = group;
    this.prepare = prepare;
    this.written = written;
    this.firstRound = new CountDownLatch(group.replicas().all().size());
    for (Replica replica : group.replicas().all()) {
      AtomicInteger round = new AtomicInteger();
      threads.add(
          Threads.repeat(
              "probe",
              () -> group.replicas().fault(replica).isEmpty() ? WHILE_HEALTHY : WHILE_FAILED,
              () -> {
                probe(group.server(replica), round.get());
                if (round.getAndIncrement() == 0) {
                  firstRound.countDown();
                }
              }));
    }
  }

  /** Waits until each replica was tried once. */
  public void awaitFirstRound(Duration patience) throws InterruptedException {
    boolean unused = firstRound.await(patience.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * The same, and throws what only a person can mend. A replica that refuses the login or the
   * certificate is merely unhealthy, unless all do: a node must be able to come back without it.
   */
  public void checkFirstRound(Duration patience) throws InterruptedException {
    awaitFirstRound(patience);
    List<Replica> all = group.replicas().all();
    List<Problem> lasting =
        all.stream()
            .flatMap(replica -> group.replicas().fault(replica).stream())
            .filter(fault -> fault.code().severity() == Code.Severity.HALTED)
            .toList();
    for (Problem fault : lasting) {
      if (lasting.size() == all.size() || !REFUSALS.contains(fault.code())) {
        throw new ProblemException(fault);
      }
    }
    lasting.forEach(fault -> LOG.warn("Going on with the other replicas: {}", fault));
  }

  /** Whether any replica passed its last probe, though it may have failed a request since. */
  public boolean reachesAny() {
    return !passing.isEmpty();
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  private void probe(Server server, int round) {
    Replica replica = server.replica();
    Duration timeout = round == 0 ? FIRST_TIMEOUT : TIMEOUT;
    try {
      boolean returning = group.replicas().fault(replica).isPresent();
      if (returning) {
        // It may have been upgraded or replaced meanwhile.
        admit(server, timeout);
        prepare.accept(server);
      }
      Set<TableId> tables = written.get();
      Set<TableId> replicated = checkTables(server, tables, timeout);
      if (!replicated.isEmpty()
          && (round % COUNT_EVERY == 0 || !group.counts().hasCounted(replicated))) {
        group.counts().count(server, tables);
      }
      passing.add(replica);
      if (returning) {
        group.replicas().healthy(replica);
      }
    } catch (Fault fault) {
      failed(replica, fault.problem());
    } catch (ProblemException e) {
      failed(replica, e.problem());
    }
  }

  private void failed(Replica replica, Problem why) {
    passing.remove(replica);
    group.replicas().failed(replica, why);
  }

  private void admit(Server server, Duration timeout) {
    Capabilities found = Capabilities.of(server, timeout);
    group.cluster().ifPresent(cluster -> checkCluster(server, cluster, timeout));
    synchronized (group.known()) {
      group.known().forEach((other, known) -> compare(server.replica(), found, other, known));
      group.known().put(server.replica(), found);
    }
  }

  private void checkCluster(Server server, String cluster, Duration timeout) {
    List<List<String>> shardOfEachHost =
        server.select(
            "SELECT shard_num FROM system.clusters WHERE cluster = " + Sql.text(cluster), timeout);
    int shards = Set.copyOf(shardOfEachHost).size();
    if (shards != 1) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          shards == 0
              ? "ClickHouse at %s knows no cluster %s".formatted(server.replica(), cluster)
              : "the cluster %s has %d shards on %s, and Baton writes to exactly one"
                  .formatted(cluster, shards, server.replica()),
          "Set clickhouse.cluster to a cluster of one shard from system.clusters, or leave it out.");
    }
    group.setClusterSize(shardOfEachHost.size());
  }

  private void compare(Replica replica, Capabilities found, Replica other, Capabilities known) {
    if (replica.equals(other)) {
      return;
    }
    if (found.replicates() && known.replicates()) {
      if (!found.shard().equals(known.shard())) {
        throw new ProblemException(
            Code.CLICKHOUSE_MISCONFIGURED,
            "%s and %s belong to different shards, and Baton writes to exactly one"
                .formatted(other, replica),
            "List only the replicas of one shard in clickhouse.server.urls.");
      }
    } else if (!found.identity().equals(known.identity()) && isStill(other, known)) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "%s and %s are different servers that do not replicate".formatted(other, replica),
          "List one server, or give each a Keeper and the macro {replica}.");
    }
  }

  /** The one server behind two addresses may have been replaced since the other last answered. */
  private boolean isStill(Replica other, Capabilities known) {
    try {
      return Capabilities.of(group.server(other), TIMEOUT).identity().equals(known.identity());
    } catch (Fault down) {
      // It is compared with this one when it returns.
      return false;
    }
  }

  /** Throws if the server is unfit; else gives those of the tables that it replicates. */
  private Set<TableId> checkTables(Server server, Set<TableId> tables, Duration timeout) {
    Set<TableId> replicated = new HashSet<>();
    long lag = 0;
    // None of these columns makes the server ask Keeper.
    String sql =
        "SELECT database, table, is_readonly OR is_session_expired, absolute_delay FROM system.replicas";
    for (List<String> row : server.select(sql, timeout)) {
      TableId table = new TableId(row.get(0), row.get(1));
      if (tables.contains(table)) {
        if (!row.get(2).equals("0")) {
          throw unfit(server, "holds %s read-only".formatted(table));
        }
        replicated.add(table);
        lag = Math.max(lag, Long.parseLong(row.get(3)));
      }
    }
    group.setLag(server.replica(), lag);
    Replicas replicas = group.replicas();
    if (lag > MAX_LAG_SECONDS
        && replicas.all().stream()
            .anyMatch(
                other ->
                    replicas.fault(other).isEmpty()
                        && group.lagSeconds(other) <= MAX_LAG_SECONDS)) {
      throw unfit(server, "is %d s behind the other replicas".formatted(lag));
    }
    return replicated;
  }

  private static ProblemException unfit(Server server, String what) {
    return new ProblemException(
        Code.CLICKHOUSE_UNREACHABLE,
        "ClickHouse at %s %s".formatted(server.replica(), what),
        "Baton uses another replica meanwhile, if there is one. Check this one's link to Keeper.");
  }
}
