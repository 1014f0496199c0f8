package dev.baton.node.server;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.altinity.LegacyEncodings;
import dev.baton.node.catalog.TableState;
import dev.baton.node.catalog.TokenWindow;
import dev.baton.node.catalog.Turns;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.sink.Fences;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.clickhouse.store.CascadeProgressStore;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.clickhouse.store.KeeperMapLedger;
import dev.baton.node.clickhouse.store.ReplayWindow;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.clickhouse.store.SnapshotProgressStore;
import dev.baton.node.clickhouse.store.Spool;
import dev.baton.node.clickhouse.store.StatusTable;
import dev.baton.node.clickhouse.store.VerificationStore;
import dev.baton.node.clickhouse.writer.ShardedTarget;
import dev.baton.node.config.Settings;
import dev.baton.node.config.StreamName;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.targets.TargetDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * What one source reads and writes in ClickHouse: its targets, and its rows in Baton's own tables.
 */
final class ClickHouseServices {
  static final Duration HISTORY_TIMEOUT = Duration.ofSeconds(10);

  final ClickHouseServers servers;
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

  final Turns turns;

  final TokenWindow window;

  private final StreamName stream;

  ClickHouseServices(
      ClickHouseServers servers, Settings settings, MySqlSource source, MeterRegistry meters) {
    this.servers = servers;
    stream = settings.stream();
    turns =
        stream.sharesTargets()
            ? servers.turns.of(stream.source(), settings.sources().size())
            : Turns.ALONE;
    String name = settings.name();
    TableId historyTable = settings.history().table();
    targetServers = servers.targets;
    ledgerServers = servers.ledger;
    historyServers = servers.history;
    ledger = new KeeperMapLedger(name, ledgerServers, settings.ledger().table(), meters);
    status = new StatusTable(name, ledgerServers, ledger, settings.ledger().table());
    history = new SchemaHistory(name, historyServers, historyTable, HISTORY_TIMEOUT);
    snapshots = new SnapshotProgressStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    verifications = new VerificationStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    cascades = new CascadeProgressStore(name, historyServers, historyTable, HISTORY_TIMEOUT);
    events =
        new EventLog(name, settings.node().id(), historyServers, historyTable, HISTORY_TIMEOUT);
    window =
        stream.sharesTargets()
            ? new ReplayWindow(
                stream,
                ledgerServers,
                settings.ledger().table(),
                () -> targetServers.reachableShards().stream().map(ServerGroup::active).toList())
            : TokenWindow.OWN;
    TargetTables targets = new TargetTables(targetServers);
    sink =
        new Sink(
            stream,
            targetServers,
            servers.fenced() ? ledger : Fences.NONE,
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
            stream,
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
    target = new ShardedTarget(ddlService);
  }

  /** Whether another source is taking a snapshot into a target. Blocks. */
  boolean isCopiedByOthers(TableId target) {
    return stream.sharesTargets()
        && servers.turns.readAll(stream.source()).writers(target).stream()
            .anyMatch(TableState.Live::needsSnapshot);
  }

  void createOwnTables(ServerGroup group, Server server) {
    if (group.equals(ledgerServers)) {
      ledger.create(server);
    }
    // Each shard's inserts read the ledger. All else is on the first.
    if (server.topology().shard() > 1) {
      return;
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

  Set<TableId> written(ServerGroup group) {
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
