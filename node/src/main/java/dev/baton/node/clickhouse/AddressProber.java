package dev.baton.node.clickhouse;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the servers behind one address, and judges each by its probe. For one thread. */
final class AddressProber {
  private static final Duration TIMEOUT = Duration.ofMillis(2500);

  /** A start or a check is judged by the first round alone, and that has a cold JVM against it. */
  private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(6);

  /** As ClickHouse's own default for distributed queries. */
  private static final long MAX_LAG_SECONDS = 300;

  /** A new table is read-only until it has started. */
  private static final long STARTING_NANOS = Duration.ofSeconds(3).toNanos();

  /** A balancer may pass a server over for a whole round. */
  private static final long UNHEARD_NANOS = TIMEOUT.toNanos();

  /** A server that has left a balancer for this long no longer counts among the replicas. */
  private static final long FORGET_NANOS = Duration.ofMinutes(10).toNanos();

  /** Counting replicas asks Keeper about each table, so it is done in one round of this many. */
  private static final int COUNT_EVERY = 30;

  /** In one round of this many, it looks for servers that are new behind the address. */
  private static final int EXPLORE_EVERY = 10;

  private static final int MOST_PROBES_PER_SERVER = 6;

  /** In one round of this many, it asks for the shards of {@code clickhouse.cluster}. */
  private static final int TOPOLOGY_EVERY = 3;

  private final ServerGroup group;
  private final Backends backends;
  private final SqlClient address;
  private final Consumer<Server> prepare;
  private final Supplier<Set<TableId>> written;

  /** By a server's identity, since when it has had tables that have yet to start. */
  private final Map<String, Map<TableId, Long>> starting = new HashMap<>();

  private int round;

  AddressProber(
      ServerGroup group,
      Backends backends,
      Consumer<Server> prepare,
      Supplier<Set<TableId>> written) {
    this.group = group;
    this.backends = backends;
    this.address = backends.endpoint().anyServer();
    this.prepare = prepare;
    this.written = written;
  }

  void round() {
    Duration timeout = round == 0 ? FIRST_TIMEOUT : TIMEOUT;
    List<Problem> refusals = new ArrayList<>();
    try {
      Map<String, ProbeResult> probes = probe(timeout, refusals);
      Set<TableId> tables = written.get();
      probes.values().forEach(probe -> judge(probe, tables, timeout).ifPresent(refusals::add));
      dropUnheard(probes.keySet());
      group.preferViews(backends, tables);
    } catch (ProblemException e) {
      refusals.add(loseAll(e.problem()));
    }
    group.forgetDroppedViews();
    refusals.stream().findFirst().ifPresentOrElse(backends::refuse, backends::accept);
    round++;
  }

  /** A request for any of them may hang where the probe did. */
  private Problem loseAll(Problem why) {
    backends.alive().forEach(server -> server.lose(why));
    return why;
  }

  /** Probes until each known server has answered, and it is unlikely that there are others. */
  private Map<String, ProbeResult> probe(Duration timeout, List<Problem> refusals) {
    List<String> due = backends.alive().stream().map(Server::identity).toList();
    if (due.isEmpty()) {
      Admission.requireVersion(address, timeout);
      Admission.requireParameters(address, timeout);
    }
    int known = backends.all().size();
    boolean explore = due.size() < known || round % EXPLORE_EVERY == 0;
    Map<String, ProbeResult> probes = new LinkedHashMap<>();
    int repeats = 0;
    for (int sent = 0; sent < MOST_PROBES_PER_SERVER * Math.max(known, probes.size() + 1); sent++) {
      try {
        ProbeResult probe = ProbeResult.take(address, group.hasChoice(), timeout);
        repeats = probes.put(probe.identity(), probe) == null ? 0 : repeats + 1;
      } catch (Fault fault) {
        if (fault.timedOut() || (probes.isEmpty() && !backends.isBalanced())) {
          throw fault;
        }
        refusals.add(fault.problem());
      }
      // The first tables are created on the servers that are found first, so that search is whole.
      if (known > 0
          && probes.keySet().containsAll(due)
          && (!explore || repeats > 2 * probes.size())) {
        break;
      }
    }
    if (probes.isEmpty()) {
      throw new ProblemException(refusals.get(0));
    }
    return probes;
  }

  /** Why the server that gave this probe can't be used. */
  private Optional<Problem> judge(ProbeResult probe, Set<TableId> tables, Duration timeout) {
    Server server =
        backends.alive().stream()
            .filter(it -> it.identity().equals(probe.identity()))
            .findFirst()
            .orElse(null);
    Problem why;
    try {
      requireWritable(probe, server, tables);
      requireCurrent(probe, tables);
      if (server == null) {
        server = admit(probe, timeout);
      } else if (round % TOPOLOGY_EVERY == 0) {
        requireSameShard(server, timeout);
      }
      update(server, probe, tables);
      return Optional.empty();
    } catch (ProblemException e) {
      why = e.problem();
    } catch (PinnedClient.Unreached e) {
      why = unfit("leads to a server that it does not lead to again").problem();
    }
    if (server != null) {
      server.lose(why);
    }
    return Optional.of(why);
  }

  private Server admit(ProbeResult probe, Duration timeout) {
    PinnedClient pinned =
        new PinnedClient(backends.endpoint(), probe.identity(), () -> backends.all().size() + 1);
    Server server = new Server(backends, pinned, Capabilities.of(pinned, timeout), probe);
    group.readTopology(server, timeout);
    if (server.capabilities().replicates() || server.topology().isSharded()) {
      group.readViews(server);
    }
    group.admit(backends, server, timeout);
    return server;
  }

  /** One that has moved is admitted anew. */
  private void requireSameShard(Server server, Duration timeout) {
    Topology now =
        group.cluster().map(name -> Topology.read(server, name, timeout)).orElse(Topology.NONE);
    if (now.shard() != server.topology().shard()) {
      throw unfit("has become a host of shard " + now.shard());
    }
    server.setTopology(now);
  }

  private void update(Server server, ProbeResult probe, Set<TableId> tables) {
    server.passed(probe);
    boolean returning = server.fault().isPresent();
    if (returning) {
      prepare.accept(server);
    }
    if (group.hasChoice() && !server.views().hasEdges(probe.viewsOf())) {
      group.readViews(server);
    }
    Set<TableId> replicated = Sets.intersection(tables, probe.writable());
    if (!replicated.isEmpty()
        && (round % COUNT_EVERY == 0 || !group.shardOf(server).counts().hasCounted(replicated))) {
      group.shardOf(server).counts().count(server, tables);
    }

    if (returning) {
      server.markHealthy();
    }
    // Behind a load balancer, a reader may get the slowest server.
    group.setLag(
        address.replica(),
        backends.alive().stream().mapToLong(it -> it.probe().lagSeconds(tables)).max().orElse(0));
  }

  /** A table that has taken rows before is read-only only if the server has lost Keeper. */
  private void requireWritable(ProbeResult probe, @Nullable Server server, Set<TableId> tables) {
    Map<TableId, Long> before = starting.getOrDefault(probe.identity(), Map.of());
    starting.remove(probe.identity());
    Map<TableId, Long> since = new HashMap<>();
    for (TableId table : Sets.intersection(probe.readOnly(), tables)) {
      long first = before.getOrDefault(table, probe.takenAt());
      if (server == null
          || server.probe().writable().contains(table)
          || probe.takenAt() - first > STARTING_NANOS) {
        throw unfit("holds %s read-only".formatted(table));
      }
      since.put(table, first);
    }
    if (!since.isEmpty()) {
      starting.put(probe.identity(), since);
    }
  }

  private void requireCurrent(ProbeResult probe, Set<TableId> tables) {
    long lag = probe.lagSeconds(tables);
    List<Server> own = backends.all();
    // On shards, which replicas it has is known only once it has been admitted.
    List<Server> others =
        !own.isEmpty()
            ? group.shardOf(own.get(0)).fit()
            : group.isSharded() ? List.of() : group.fit();
    if (lag > MAX_LAG_SECONDS
        && others.stream()
            .filter(other -> !other.identity().equals(probe.identity()))
            .anyMatch(other -> other.probe().lagSeconds(tables) <= MAX_LAG_SECONDS)) {
      group.setLag(address.replica(), lag);
      throw unfit("is %d s behind the other replicas".formatted(lag));
    }
  }

  private void dropUnheard(Set<String> heard) {
    for (Server server : backends.all()) {
      long silence = System.nanoTime() - server.probe().takenAt();
      if (heard.contains(server.identity())) {
        continue;
      }
      if (!server.isLost() && silence > UNHEARD_NANOS) {
        server.lose(server.gone());
      } else if (silence > FORGET_NANOS
          && backends.fit().stream().anyMatch(it -> it.views().includes(server.views()))) {
        backends.forget(server);
      }
    }
  }

  private ProblemException unfit(String what) {
    return new ProblemException(
        Code.CLICKHOUSE_UNREACHABLE,
        "ClickHouse at %s %s".formatted(address.replica(), what),
        "Baton uses another replica meanwhile, if there is one. Check this one's link to Keeper.");
  }
}
