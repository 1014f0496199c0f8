package dev.baton.node.clickhouse;

import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Servers;
import dev.baton.node.config.TargetSettings;
import dev.baton.node.config.TargetSettings.Acks;
import dev.baton.node.util.Threads;
import java.net.URI;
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
  private final Servers login;
  private final Acks acks;
  private final Optional<String> cluster;
  private final Map<Replica, Server> servers = new LinkedHashMap<>();
  private final Replicas replicas;
  private final Map<Replica, Capabilities> capabilities = new ConcurrentHashMap<>();
  private final Map<Replica, Long> lagSeconds = new ConcurrentHashMap<>();
  private volatile int replicaCount;

  public ServerGroup(Servers login, TargetSettings settings) {
    this.login = login;
    this.acks = settings.acks();
    this.cluster = login.equals(settings.servers()) ? settings.cluster() : Optional.empty();
    for (URI url : login.urls()) {
      Replica replica = new Replica(url.toString());
      servers.put(replica, new Server(replica, login, settings));
    }
    this.replicas = new Replicas(List.copyOf(servers.keySet()));
    this.replicaCount = servers.size();
    for (Replica replica : replicas.all()) {
      replicas.failed(
          replica,
          Problem.of(
              Code.CLICKHOUSE_UNREACHABLE,
              "ClickHouse at %s has not answered yet".formatted(replica),
              "Baton keeps trying."));
    }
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

  /** How many replicas must hold an insert; 1 means no quorum. */
  public int quorum(Replica via) {
    return capabilities(via).replication() == Capabilities.Replication.ENGINES
        ? quorum(acks, replicaCount)
        : 1;
  }

  /** Two replicas can't both form a quorum and outlive the loss of one, so auto starts at three. */
  static int quorum(Acks acks, int replicas) {
    return switch (acks) {
      case ONE -> 1;
      case AUTO -> replicas < 3 ? 1 : replicas / 2 + 1;
      case QUORUM -> replicas / 2 + 1;
      case ALL -> replicas;
    };
  }

  /**
   * Creates a table and its database on one server, unless they exist; with {@code
   * clickhouse.cluster}, through ClickHouse's own queue on all the others too.
   *
   * @param definition what follows the name in CREATE TABLE
   */
  public void create(Server server, TableId table, String definition) {
    if (exists(server, table)) {
      return;
    }
    String everywhere = cluster.map(name -> " ON CLUSTER " + Sql.name(name)).orElse("");
    String engine = capabilities(server.replica()).replicates() ? "" : " ENGINE = Atomic";
    String database = Sql.text(table.database());
    if (server.value("SELECT count() FROM system.databases WHERE name = " + database).equals("0")) {
      server.define(
          "CREATE DATABASE IF NOT EXISTS " + Sql.name(table.database()) + everywhere + engine);
    }
    server.define("CREATE TABLE IF NOT EXISTS " + Sql.name(table) + everywhere + " " + definition);
  }

  /**
   * Makes a request, and gives it up with the replica's problem if that fails a probe meanwhile.
   */
  public <T> T await(Server server, Supplier<T> request) {
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(request, work -> Threads.start("request", work));
    while (true) {
      try {
        return answer.get(100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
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

  void setReplicaCount(int count) {
    replicaCount = count;
  }

  @Override
  public void close() {
    servers.values().forEach(Server::close);
  }
}
