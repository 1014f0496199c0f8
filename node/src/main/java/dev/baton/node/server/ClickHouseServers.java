package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.clickhouse.GroupProber;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.clickhouse.store.TurnRow;
import dev.baton.node.config.Servers;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.MySqlSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The servers of ClickHouse that a node uses: those of the targets, and those of Baton's own
 * tables. All its sources share them, and their probes.
 */
final class ClickHouseServers implements AutoCloseable {
  /** A server that takes longer to answer at the start is waited for like any other. */
  private static final Duration FIRST_ANSWER = Duration.ofSeconds(15);

  final ServerGroup targets;
  final ServerGroup ledger;
  final ServerGroup history;
  final TurnRow turns;
  private final Map<Servers, ServerGroup> groups = new LinkedHashMap<>();
  private final List<GroupProber> probers = new ArrayList<>();
  private final List<ClickHouseServices> sources = new ArrayList<>();

  ClickHouseServers(Settings settings) {
    Function<Servers, ServerGroup> group =
        servers ->
            groups.computeIfAbsent(servers, login -> new ServerGroup(login, settings.target()));
    targets = group.apply(settings.target().servers());
    ledger = group.apply(settings.ledger().servers());
    history = group.apply(settings.history().servers());
    turns =
        new TurnRow(
            settings.stream().cluster(),
            ledger,
            settings.ledger().table(),
            stream ->
                new SchemaHistory(
                    stream.toString(),
                    history,
                    settings.history().table(),
                    ClickHouseServices.HISTORY_TIMEOUT));
  }

  /** Before {@link #start}. */
  ClickHouseServices serve(Settings settings, MySqlSource source, MeterRegistry meters) {
    ClickHouseServices services = new ClickHouseServices(this, settings, source, meters);
    sources.add(services);
    return services;
  }

  /** Starts to probe. Throws what only a person can fix. */
  void start() throws InterruptedException {
    for (ServerGroup group : groups.values()) {
      probers.add(
          new GroupProber(
              group,
              server -> sources.get(0).createOwnTables(group, server),
              () ->
                  sources.stream()
                      .flatMap(it -> it.written(group).stream())
                      .collect(Collectors.toSet())));
    }
    for (GroupProber prober : probers) {
      prober.checkFirstRound(FIRST_ANSWER);
    }
    groups.values().forEach(group -> group.replicas().preferFirst());
  }

  /** An insert can check the ledger only if its own server has the ledger's table. */
  boolean fenced() {
    return new HashSet<>(ledger.replicas().all()).containsAll(targets.replicas().all());
  }

  /**
   * Whether each part of it passes probes through some address. Inserts that are refused all the
   * same, as by a full disk, would be refused to any other node too.
   */
  boolean isReached() {
    return probers.stream().allMatch(GroupProber::reachesAny);
  }

  /** Why some part of it can't be reached through any address. */
  Optional<Problem> outage() {
    return groups.values().stream()
        .flatMap(group -> group.replicas().outage().stream())
        .findFirst();
  }

  @Override
  public void close() {
    probers.forEach(GroupProber::close);
  }
}
