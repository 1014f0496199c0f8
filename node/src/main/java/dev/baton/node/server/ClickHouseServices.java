package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.altinity.LegacyEncodings;
import dev.baton.node.clickhouse.GroupProber;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.sink.Fences;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.clickhouse.store.CascadeProgressStore;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.clickhouse.store.KeeperMapLedger;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.clickhouse.store.SnapshotProgressStore;
import dev.baton.node.clickhouse.store.Spool;
import dev.baton.node.clickhouse.store.StatusTable;
import dev.baton.node.clickhouse.store.VerificationStore;
import dev.baton.node.clickhouse.writer.ClickHouseTarget;
import dev.baton.node.config.Servers;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.targets.TargetDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A node's access to ClickHouse: to the targets' servers, and to Baton's own tables wherever they
 * are.
 */
final class ClickHouseServices implements AutoCloseable {
  /** A server that takes longer to answer at the start is waited for like any other. */
  private static final Duration FIRST_ANSWER = Duration.ofSeconds(15);

  private static final Duration HISTORY_TIMEOUT = Duration.ofSeconds(10);

  final ServerGroup targetServers;
  final ServerGroup ledgerServers;
  final ServerGroup historyServers;
  final KeeperMapLedger ledger;
  final SchemaHistory history;
  final SnapshotProgressStore snapshots;
  final VerificationStore verifications;
  final CascadeProgressStore cascades;
  final EventLog events;
  final StatusTable status;
  final TargetDatabase target;
  final Sink sink;
  final Spool spool;
  final DdlService ddlService;

  private final Map<Servers, ServerGroup> groups = new LinkedHashMap<>();
  private final List<GroupProber> probers = new ArrayList<>();

  ClickHouseServices(Settings settings, MySqlSource source, MeterRegistry meters) {
    Function<Servers, ServerGroup> group =
        servers ->
            groups.computeIfAbsent(servers, login -> new ServerGroup(login, settings.target()));
    String name = settings.name();
    TableId historyTable = settings.history().table();
    targetServers = group.apply(settings.target().servers());
    ledgerServers = group.apply(settings.ledger().servers());
    historyServers = group.apply(settings.history().servers());
    ledger = new KeeperMapLedger(name, ledgerServers, settings.ledger().table(), meters);
    status = new StatusTable(name, ledgerServers, ledger, settings.ledger().table());
    history = new SchemaHistory(name, historyServers, historyTable, HISTORY_TIMEOUT);
    snapshots = new SnapshotProgressStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    verifications = new VerificationStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    cascades = new CascadeProgressStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    events =
        new EventLog(name, settings.node().id(), historyServers, historyTable, HISTORY_TIMEOUT);
    TargetTables targets = new TargetTables(targetServers);
    sink =
        new Sink(
            name,
            targetServers,
            fenced() ? ledger : Fences.NONE,
            settings.target().requestTimeout(),
            meters);
    spool =
        new Spool(
            name,
            targetServers,
            sink,
            settings.ledger().table(),
            settings.target().requestTimeout());
    ddlService =
        new DdlService(
            name,
            targetServers,
            targets,
            sink,
            settings.ledger().table().database(),
            historyServers.equals(targetServers)
                ? Set.of(
                    spool.table(),
                    history.table(),
                    snapshots.table(),
                    verifications.table(),
                    cascades.table(),
                    events.table())
                : Set.of(spool.table()),
            ledger::fetch,
            LegacyEncodings.logging(
                settings.connector(), source, targetServers, () -> ledger.fetch().hasStarted()));
    target = new ClickHouseTarget(targetServers, sink, targets, ddlService);
  }

  /** Starts to probe. Throws what only a person can fix. */
  void start() throws InterruptedException {
    for (ServerGroup group : groups.values()) {
      probers.add(
          new GroupProber(group, server -> createOwnTables(group, server), () -> written(group)));
    }
    for (GroupProber prober : probers) {
      prober.checkFirstRound(FIRST_ANSWER);
    }
    groups.values().forEach(group -> group.replicas().preferFirst());
  }

  /** An insert can check the ledger only if its own server has the ledger's table. */
  boolean fenced() {
    return new HashSet<>(ledgerServers.replicas().all())
        .containsAll(targetServers.replicas().all());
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

  private void createOwnTables(ServerGroup group, Server server) {
    if (group.equals(ledgerServers)) {
      ledger.create(server);
    }
    if (group.equals(targetServers)) {
      spool.create(server);
    }
    if (group.equals(historyServers)) {
      history.create(server);
      snapshots.create(server);
      verifications.create(server);
      cascades.create(server);
      events.create(server);
    }
  }

  private Set<TableId> written(ServerGroup group) {
    Set<TableId> tables = new HashSet<>();
    if (group.equals(targetServers)) {
      tables.add(spool.table());
      history.latest().ifPresent(catalog -> tables.addAll(catalog.targets()));
    }
    if (group.equals(historyServers)) {
      tables.add(history.table());
    }
    return tables;
  }
}
