package dev.baton.node.clickhouse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Capabilities.Replication;
import dev.baton.node.config.Servers;
import dev.baton.node.config.TargetSettings;
import dev.baton.node.config.TargetSettings.Acks;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The servers of one shard, which hold the same data, and the choice among them. A new group is
 * that of the first shard, and shares its addresses with those of the others.
 */
public final class ServerGroup implements AutoCloseable {
  public static final Problem NO_QUORUM =
      Problem.of(
          Code.NO_QUORUM,
          "replicated targets are written without a quorum, so the latest rows are lost with the replica that took them",
          "Use three replicas and acks: auto. Otherwise Baton repairs the tables after such a loss, but their views stay short.");

  private final Servers login;
  private final Acks acks;
  private final Optional<String> cluster;
  private final Replicas replicas;
  private final Map<Replica, Backends> addresses;
  private final Map<Replica, Long> lagSeconds;

  /** When each view was last found to have gone from some server, in nanoTime. */
  private final Map<TableId, Long> droppedAt;

  /** The views' targets that Baton's user was not allowed to alter a moment ago. */
  private final Cache<TableId, Boolean> unalterable;

  private final Map<Integer, ServerGroup> shards;
  private final int number;
  private final Quorum quorum;

  public ServerGroup(Servers login, TargetSettings settings) {
    this.login = login;
    this.acks = settings.acks();
    this.cluster = login.equals(settings.servers()) ? settings.cluster() : Optional.empty();
    this.replicas =
        new Replicas(
            login.urls().stream().map(url -> new Replica(url.toString())).distinct().toList());
    this.addresses =
        Maps.toMap(
            replicas.all(),
            replica -> new Backends(new Endpoint(replica, login, settings), replicas));
    this.lagSeconds = new ConcurrentHashMap<>();
    this.droppedAt = new ConcurrentHashMap<>();
    this.unalterable = CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();
    this.number = 1;
    this.quorum = new Quorum(acks, this::size);
    this.shards = new ConcurrentHashMap<>(Map.of(number, this));
  }

  private ServerGroup(ServerGroup other, int number) {
    this.login = other.login;
    this.acks = other.acks;
    this.cluster = other.cluster;
    this.replicas = other.replicas;
    this.addresses = other.addresses;
    this.lagSeconds = other.lagSeconds;
    this.droppedAt = other.droppedAt;
    this.unalterable = other.unalterable;
    this.shards = other.shards;
    this.number = number;
    this.quorum = new Quorum(acks, this::size);
  }

  /** Of its shard, which counts from 1. */
  public int number() {
    return number;
  }

  public ServerGroup shard(int shard) {
    return shards.computeIfAbsent(shard, it -> new ServerGroup(this, it));
  }

  public ServerGroup shardOf(Server server) {
    return shard(server.topology().shard());
  }

  /** The shard that an address leads to; 0 if there is only one, or if it has never answered. */
  public int shardAt(Replica address) {
    return behind(address).all().stream()
        .filter(it -> isSharded())
        .map(it -> it.topology().shard())
        .findFirst()
        .orElse(0);
  }

  /** The address that each shard's inserts go to. */
  public Set<Replica> inUse() {
    return (isSharded()
            ? reachableShards().stream()
                .flatMap(shard -> shard.fit().stream().limit(1))
                .map(Server::replica)
            : replicas.active().stream())
        .collect(Collectors.toSet());
  }

  /** The first shard, and each other that has a healthy server. */
  public List<ServerGroup> reachableShards() {
    return Stream.concat(Stream.of(1), fitOnAllShards().stream().map(it -> it.topology().shard()))
        .distinct()
        .sorted()
        .map(this::shard)
        .toList();
  }

  /** Whether some server has said that {@code clickhouse.cluster} has several shards. */
  public boolean isSharded() {
    return cluster.isPresent() && everyServer().anyMatch(it -> it.topology().isSharded());
  }

  /** As {@link #healthy}, and then those of the other shards. */
  public List<Server> healthyOnAllShards() {
    return distinct(Stream.concat(healthy().stream(), fitOnAllShards().stream()));
  }

  /** As {@link #known}. */
  public List<Server> knownOnAllShards() {
    return distinct(Stream.concat(fitOnAllShards().stream(), everyServer()));
  }

  /** The name of {@code clickhouse.cluster}. */
  public Optional<String> cluster() {
    return cluster;
  }

  public Ddl ddl() {
    return new Ddl(this);
  }

  public Servers login() {
    return login;
  }

  /** The choice among the addresses. */
  public Replicas replicas() {
    return replicas;
  }

  /** Sends to whichever server an address leads to, fit or not. */
  public SqlClient anyServer(Replica address) {
    return behind(address).endpoint().anyServer();
  }

  /** The fit servers behind an address, of whichever shard, the preferred one first. */
  public List<Server> servers(Replica address) {
    return behind(address).fit();
  }

  /**
   * The preferred server behind an address, or the one in use if the address is not known to be
   * this shard's. Throws why there is none.
   */
  public Server server(Replica address) {
    Backends backends = behind(address);
    if (isSharded() && (backends.fit().isEmpty() || !backends.all().stream().allMatch(this::has))) {
      return fit().stream().findFirst().orElseThrow(this::unreachable);
    }
    synchronized (backends) {
      return backends.fit().stream()
          .findFirst()
          .orElseThrow(() -> new ProblemException(backends.faults().get(0)));
    }
  }

  /** The server in use. Throws the outage if there is none. */
  public Server active() {
    return healthy().get(0);
  }

  /** Each healthy server once, the one in use first. Throws the outage if there is none. */
  public List<Server> healthy() {
    List<Server> healthy = fit();
    return healthy.isEmpty() ? List.of(server(replicas.all().get(0))) : healthy;
  }

  /** The healthy servers that had a replicated table at their last probe; if none had, all. */
  public List<Server> holders(TableId table) {
    List<Server> healthy = healthy();
    List<Server> holders =
        healthy.stream().filter(it -> it.probe().writable().contains(table)).toList();
    return holders.isEmpty() ? healthy : holders;
  }

  /**
   * The server to insert into a table through: one behind {@code via}, unless only others have its
   * materialized views. Throws if only servers that are down have them.
   */
  public Server writer(Replica via, TableId table) {
    Server first = server(via);
    return hasViews(first, table)
        ? first
        : fit().stream()
            .filter(server -> hasViews(server, table))
            .findFirst()
            .orElseThrow(
                () ->
                    new ProblemException(
                        Code.INSERT_DELAYED,
                        "no healthy replica has all materialized views on %s, and a view sees only the inserts of its own server"
                            .formatted(table),
                        "Bring back the replica that has them, or create them on the others as REPLICA_LACKS_VIEW says."));
  }

  /**
   * False if another server, even one that is down or of another shard, has all its views on a
   * table and more.
   */
  public boolean hasViews(Server server, TableId table) {
    Set<TableId> own = server.views().viewsFedBy(table);
    return everyServer()
        .map(other -> other.views().viewsFedBy(table))
        .noneMatch(views -> views.size() > own.size() && views.containsAll(own));
  }

  public boolean isUnalterable(TableId table) {
    return unalterable.getIfPresent(table) != null;
  }

  public void markUnalterable(TableId table) {
    unalterable.put(table, true);
  }

  /** Reads a server's views anew. */
  public void readViews(Server server) {
    ViewGraph now = ViewGraph.read(server);
    // It may be a server that was lost and has returned.
    for (Server former : everyServer().toList()) {
      if (former.identity().equals(server.identity())) {
        Sets.difference(former.views().names(), now.names())
            .forEach(view -> droppedAt.put(view, System.nanoTime()));
      }
    }
    server.setViews(now);
    forgetDroppedViews();
  }

  /**
   * A view that was dropped after a lost server last answered is no reason to wait for that server.
   */
  void forgetDroppedViews() {
    for (Server server : everyServer().toList()) {
      if (server.isLost()) {
        long heard = server.probe().takenAt();
        server.setViews(
            server.views().without(Maps.filterValues(droppedAt, at -> at - heard > 0).keySet()));
      }
    }
  }

  /** Each server that has ever answered, as it last did; healthy ones first. */
  public List<Server> known() {
    return distinct(Stream.concat(fit().stream(), all().stream()));
  }

  /** Whether no server that the addresses lead to is away. One that failed a request is not. */
  public boolean allAnswer() {
    return alive().size() >= reached();
  }

  /** Each server that has passed its last probe, though it may have failed a request since. */
  public List<Server> alive() {
    return distinct(all().stream().filter(server -> !server.isLost()));
  }

  /** Whether the servers that have answered so far replicate. */
  public boolean replicates() {
    return all().stream().anyMatch(server -> server.capabilities().replicates());
  }

  /** Whether inserts may reach several servers, be it through one address. */
  public boolean hasSeveral() {
    return (addresses.size() > 1 && !isSharded()) || size() > 1;
  }

  /** Whether some address leads to several servers. */
  public boolean isBalanced() {
    return addresses.values().stream().anyMatch(Backends::isBalanced);
  }

  /** Whether {@code clickhouse.cluster} has hosts that no address leads to. Asks a server. */
  public boolean hasUnlistedHosts(Server server) {
    readTopology(server, server.endpoint.requestTimeout());
    return hosts() > reached();
  }

  /** How many replicas there are at the least, whatever Keeper says of a table. */
  public int size() {
    return Math.max(hosts(), reached());
  }

  public long lagSeconds(Replica replica) {
    return lagSeconds.getOrDefault(replica, 0L);
  }

  /** How many replicas must hold an insert into a table; 1 means no quorum. May ask the server. */
  public int quorum(Server server, TableId table) {
    return server.capabilities().replication() == Replication.ENGINES
        ? quorum.of(server, table)
        : 1;
  }

  /** Whether replicated tables are written without a quorum. */
  public boolean lacksQuorum() {
    return all().stream().anyMatch(it -> it.capabilities().replication() == Replication.ENGINES)
        && quorum.isLacking();
  }

  /** What is wrong with servers behind a healthy address, which its health does not show. */
  public List<Problem> hiddenFaults(Replica address) {
    Backends backends = behind(address);
    return backends.fit().isEmpty()
        ? List.of()
        : backends.faults().stream()
            .map(
                fault ->
                    Problem.of(
                        Code.REPLICA_UNHEALTHY,
                        "a replica behind %s is not used: %s".formatted(address, fault.message()),
                        fault.fix()))
            .toList();
  }

  @Override
  public void close() {
    addresses.values().forEach(backends -> backends.endpoint().close());
  }

  Collection<Backends> backends() {
    return addresses.values();
  }

  /** As {@link #healthy}, but may be empty. */
  List<Server> fit() {
    return fitOnAllShards().stream().filter(this::has).toList();
  }

  private List<Server> fitOnAllShards() {
    return distinct(
        Stream.concat(replicas.active().stream(), replicas.all().stream())
            .flatMap(address -> servers(address).stream()));
  }

  /** Whether it matters which server takes an insert. */
  boolean hasChoice() {
    return isSharded() || (replicates() && reached() > 1);
  }

  /**
   * Takes a server on. Throws unless it holds the same data as all others of its shard, and no
   * other shard's.
   */
  synchronized void admit(Backends backends, Server server, Duration timeout) {
    ServerGroup own = shardOf(server);
    for (Server known : everyServer().toList()) {
      if (own.has(known)) {
        Admission.requireSameData(known, server, timeout);
      } else {
        Admission.requireOtherData(known, server);
      }
    }
    backends.admit(server);
  }

  /** Moves the inserts from an address to one whose server has all views, if its own lacks some. */
  void preferViews(Backends from, Set<TableId> written) {
    if (hasChoice()
        && replicas.active().equals(Optional.of(from.endpoint().replica()))
        && betterAddress(written).isPresent()) {
      try {
        // A view is created replica by replica, and may have come since the probe.
        from.fit().forEach(this::readViews);
      } catch (ProblemException failing) {
        // The next probe judges that server.
        return;
      }
      betterAddress(written).ifPresent(replicas::prefer);
    }
  }

  private Optional<Replica> betterAddress(Set<TableId> written) {
    List<Server> fit = fit();
    return fit.stream()
        .filter(server -> written.stream().allMatch(table -> hasViews(server, table)))
        .findFirst()
        .map(Server::replica)
        .filter(address -> !address.equals(fit.get(0).replica()));
  }

  void readTopology(Server server, Duration timeout) {
    cluster.ifPresent(name -> server.setTopology(Topology.read(server, name, timeout)));
  }

  void setLag(Replica replica, long seconds) {
    lagSeconds.put(replica, seconds);
  }

  Quorum counts() {
    return quorum;
  }

  /** Of its shard, as {@code clickhouse.cluster} has them. */
  private int hosts() {
    return all().stream()
        .max(Comparator.comparingLong(it -> it.probe().takenAt()))
        .map(it -> it.topology().hosts())
        .orElse(0);
  }

  /**
   * Addresses that have not answered count as servers of their own. On shards, where nobody knows
   * whose they are, each host must have one.
   */
  private int reached() {
    return isSharded()
        ? Math.max(hosts(), distinct(all().stream()).size())
        : distinct(all().stream()).size()
            + (int) addresses.values().stream().filter(it -> it.all().isEmpty()).count();
  }

  private ProblemException unreachable() {
    return new ProblemException(
        Code.CLICKHOUSE_UNREACHABLE,
        "shard %d has no healthy replica%s"
            .formatted(
                number,
                all().stream()
                    .flatMap(it -> it.fault().stream())
                    .findFirst()
                    .map(why -> ": " + why.message())
                    .orElse("")),
        "Baton keeps trying. Bring one back, and check that clickhouse.server.urls has that shard's servers.");
  }

  private boolean has(Server server) {
    return server.topology().shard() == number;
  }

  private List<Server> all() {
    return everyServer().filter(this::has).toList();
  }

  private Stream<Server> everyServer() {
    return addresses.values().stream().flatMap(backends -> backends.all().stream());
  }

  private Backends behind(Replica address) {
    return Objects.requireNonNull(addresses.get(address));
  }

  private static List<Server> distinct(Stream<Server> servers) {
    Set<String> names = new HashSet<>();
    return servers.filter(server -> names.add(server.name())).toList();
  }
}
