package dev.baton.node.clickhouse;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Capabilities.Replication;
import dev.baton.node.config.Servers;
import dev.baton.node.config.TargetSettings;
import dev.baton.node.util.Threads;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Addresses of ClickHouse that hold the same data, with what is known of each. */
public final class ServerGroup implements AutoCloseable {
  public static final Problem NO_QUORUM =
      Problem.of(
          Code.NO_QUORUM,
          "replicated targets are written without a quorum, so the latest rows are lost with the replica that took them",
          "Use three replicas and acks: auto. Otherwise Baton repairs the tables after such a loss, but their views stay short.");

  private static final Duration LONGEST_STATEMENT = Duration.ofDays(1);

  private final Servers login;
  private final Quorum quorum;
  private final Optional<String> cluster;
  private final Map<Replica, Server> servers = new LinkedHashMap<>();
  private final Replicas replicas;
  private final Map<Replica, Capabilities> capabilities = new ConcurrentHashMap<>();
  private final Map<Replica, Long> lagSeconds = new ConcurrentHashMap<>();
  private volatile int clusterSize;
  private volatile List<Problem> lacking = List.of();

  public ServerGroup(Servers login, TargetSettings settings) {
    this.login = login;

    this.cluster = login.equals(settings.servers()) ? settings.cluster() : Optional.empty();
    for (URI url : login.urls()) {
      Replica replica = new Replica(url.toString());
      servers.put(replica, new Server(replica, login, settings));
    }
    this.replicas = new Replicas(List.copyOf(servers.keySet()));
    this.quorum = new Quorum(settings.acks(), this::expectedReplicas);
    for (Replica replica : replicas.all()) {
      replicas.failed(
          replica,
          Problem.of(
              Code.CLICKHOUSE_UNREACHABLE,
              "ClickHouse at %s has not answered yet".formatted(replica),
              "Baton keeps trying."));
    }
  }

  public Ddl ddl() {
    return new Ddl(this);
  }

  public Servers login() {
    return login;
  }

  public Replicas replicas() {
    return replicas;
  }

  public Server server(Replica replica) {
    return Objects.requireNonNull(servers.get(replica));
  }

  /** The server in use. Throws the outage if there is none. */
  public Server active() {
    synchronized (replicas) {
      return server(
          replicas
              .active()
              .orElseThrow(() -> new ProblemException(replicas.outage().orElseThrow())));
    }
  }

  /** The healthy servers, the one in use first. Throws the outage if there is none. */
  public List<Server> healthy() {
    Set<Server> healthy = new LinkedHashSet<>(List.of(active()));
    replicas.all().stream()
        .filter(replica -> replicas.fault(replica).isEmpty())
        .forEach(replica -> healthy.add(server(replica)));
    return List.copyOf(healthy);
  }

  /** Of a replica that is, or once was, healthy. */
  public Capabilities capabilities(Replica replica) {
    return Objects.requireNonNull(capabilities.get(replica));
  }

  /** Whether the servers that have answered so far replicate. */
  public boolean replicates() {
    return capabilities.values().stream().anyMatch(Capabilities::replicates);
  }

  public long lagSeconds(Replica replica) {
    return lagSeconds.getOrDefault(replica, 0L);
  }

  /** How many replicas must hold an insert into a table; 1 means no quorum. May ask the server. */
  public int quorum(Replica via, TableId table) {
    return capabilities(via).replication() == Replication.ENGINES
        ? quorum.of(server(via), table)
        : 1;
  }

  /** Whether replicated tables are written without a quorum. */
  public boolean lacksQuorum() {
    return capabilities.values().stream().anyMatch(it -> it.replication() == Replication.ENGINES)
        && quorum.isLacking();
  }

  /** The tables that the {@link Spreader} last failed to bring to a replica. */
  public List<Problem> lackingTables() {
    return lacking;
  }

  /** Runs a statement that may take as long as its server stays healthy. */
  public void awaitLong(Server server, String sql, Map<String, String> settings) {
    Map<String, String> known = known(server, settings);
    await(
        server,
        () -> {
          server.execute(sql, known, LONGEST_STATEMENT);
          return true;
        });
  }

  /** Those of the settings that a server has. */
  public Map<String, String> known(Server server, Map<String, String> settings) {
    Map<String, String> known = new HashMap<>(settings);
    known.keySet().retainAll(capabilities(server.replica()).settings());
    return known;
  }

  /**
   * Makes a request, and gives it up with the replica's problem if that fails a probe meanwhile.
   */
  public <T> T await(Server server, Supplier<T> request) {
    return await(
        server,
        CompletableFuture.supplyAsync(request, work -> Threads.start("request", work)),
        () -> {});
  }

  /** The same for a request that is under way; {@code check} may end the wait by throwing. */
  public <T> T await(Server server, CompletableFuture<T> answer, Runnable check) {
    while (true) {
      try {
        return answer.get(100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        check.run();
        Problem fault = replicas.fault(server.replica()).orElse(null);
        if (fault != null) {
          throw new ProblemException(fault, notYet);
        }
      } catch (ExecutionException e) {
        throw Fault.of(server.replica(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Fault.of(server.replica(), e);
      }
    }
  }

  public static boolean exists(Server server, TableId table) {
    return !server
        .value("SELECT count() FROM system.tables WHERE " + Sql.is(table, "name"))
        .equals("0");
  }

  Optional<String> cluster() {
    return cluster;
  }

  Map<Replica, Capabilities> known() {
    return capabilities;
  }

  void setLag(Replica replica, long seconds) {
    lagSeconds.put(replica, seconds);
  }

  /** Whether inserts may reach several servers, be it through one address. */
  public boolean hasSeveral() {
    return servers.size() > 1 || clusterSize > 1;
  }

  Quorum counts() {
    return quorum;
  }

  void setClusterSize(int hosts) {
    clusterSize = hosts;
  }

  void setLackingTables(List<Problem> problems) {
    lacking = List.copyOf(problems);
  }

  /** Addresses that have not answered count as servers of their own. */
  private int expectedReplicas() {
    List<String> identities = capabilities.values().stream().map(Capabilities::identity).toList();
    return Math.max(
        clusterSize, servers.size() - identities.size() + Set.copyOf(identities).size());
  }

  @Override
  public void close() {
    servers.values().forEach(Server::close);
  }
}
