package dev.baton.node.altinity;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.ProbedGroups;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.clickhouse.ddl.PreviousWriter;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.clickhouse.store.KeeperMapLedger;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.MySqlSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Makes the Altinity sink connector's offset and tables the first state of a cluster. One write to
 * the ledger does it, so it happens whole or not at all, and only if no node has come first. The
 * targets are only read: the first leader marks them.
 */
public final class Importer {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /**
   * What was taken over.
   *
   * @param version above which Baton's versions start
   * @param continued the tables that go on without a snapshot
   * @param empty the tables that have no target, and that the settings give no snapshot
   */
  public record Done(
      String gtids,
      long transactionsBehind,
      long version,
      List<String> continued,
      List<String> copied,
      List<String> empty) {}

  private final Settings settings;
  private final MySqlSource source;
  private final ServerGroup targets;
  private final ServerGroup ledgerServers;
  private final ServerGroup historyServers;
  private final KeeperMapLedger ledger;

  private Importer(Settings settings, ProbedGroups probes) {
    this.settings = settings;
    this.source = new MySqlSource(settings.source(), settings.capture()::captures);
    this.targets = probes.targets();
    this.ledgerServers = probes.of(settings.ledger().servers());
    this.historyServers = probes.of(settings.history().servers());
    this.ledger =
        new KeeperMapLedger(
            settings.name(), ledgerServers, settings.ledger().table(), new SimpleMeterRegistry());
  }

  /**
   * Throws a {@link ProblemException} that says why it did not.
   *
   * @param stopped whether a person vouches that no reader of the binlog is the connector
   */
  public static Done run(Settings settings, boolean stopped) throws InterruptedException {
    try (ProbedGroups probes = ProbedGroups.start(settings, Set.of())) {
      return new Importer(settings, probes).run(stopped);
    }
  }

  private Done run(boolean stopped) throws InterruptedException {
    if (targets.isSharded()) {
      throw Offset.refusal(
          "clickhouse.cluster has several shards, and the connector's tables are no local ones",
          "Import into one shard, and add the others afterwards. Or start the nodes, which then copy each table.");
    }
    Ledger before = unstarted();
    Offset offset =
        Offset.read(settings)
            .orElseThrow(
                () ->
                    Offset.refusal(
                        "no offset of the connector is in any of "
                            + settings.connector().offsetTables(),
                        "Name its table in offset.storage.jdbc.table.name, and its server in offset.storage.jdbc.url. An offset in a file can't be imported."));
    ConnectorStopCheck stillness = new ConnectorStopCheck(settings, source);
    stillness.watch(offset);
    if (!stopped) {
      stillness.requireNoReader();
    }
    ImportedCatalog imported = AcceptedOffset.of(offset, settings, source).imported();
    TargetTables tables = new TargetTables(targets);
    // The check before has told of the doubts.
    PreviousWriter legacyEncodings =
        LegacyEncodings.of(
            settings.connector(),
            source,
            targets,
            () -> false,
            doubt -> {},
            refusal -> {
              throw new ProblemException(refusal);
            });
    ImportedCatalog.Start start =
        imported.start(
            new DdlPlanner(settings.name(), targets, tables, legacyEncodings), tables.dateRange());
    if (!start.catalog().problems().isEmpty()) {
      throw new ProblemException(start.catalog().problems().get(0));
    }
    // The versions were read meanwhile, and any later row could lie above them.
    stillness.requireUnmoved(offset);
    commit(before, start, "from %s at %s".formatted(offset.table(), start.position().complete()));
    return new Done(
        start.position().complete(),
        imported.transactionsBehind(),
        start.version().value(),
        names(start, false),
        names(start, true),
        start.empty().stream().map(TableId::toString).toList());
  }

  private Ledger unstarted() {
    Server server = ledgerServers.active();
    boolean any =
        ledgerServers.healthy().stream().anyMatch(each -> each.has(settings.ledger().table()));
    if (any) {
      ledger.create(server);
    }
    Ledger found = any ? ledger.fetch(server) : Ledger.ABSENT;
    if (found.hasStarted()) {
      throw started(settings.name(), found);
    }
    return found;
  }

  private static ProblemException started(String cluster, Ledger found) {
    return Offset.refusal(
        "the cluster %s already has a position, %s"
            .formatted(cluster, found.committed().position().complete()),
        "If it was imported, just run it. If it started without an import, \"baton resync --all\" brings whatever it has missed. If it replaced another connector of this name, call this one NAME.PREFIX, after its topic.prefix.");
  }

  private void commit(Ledger before, ImportedCatalog.Start start, String detail) {
    TableId table = settings.history().table();
    SchemaHistory history = new SchemaHistory(settings.name(), historyServers, table, TIMEOUT);
    EventLog events =
        new EventLog(settings.name(), new NodeId("import"), historyServers, table, TIMEOUT);
    ledgerServers.healthy().forEach(ledger::create);
    for (Server server : historyServers.healthy()) {
      history.create(server);
      events.create(server);
    }
    Ddl.awaitStarted(historyServers.healthy(), List.of(table, events.table()));
    // Store before naming: the first leader must find whatever the ledger points to.
    CatalogId catalogId =
        history.append(
            new Mark(start.position(), start.version(), CatalogId.NONE),
            start.catalog(),
            "import " + detail);
    Ledger next =
        before
            .amend(new Mark(start.position(), start.version(), catalogId), Map.of())
            .revised(UUID.randomUUID().toString());
    Ledger found = ledger.swap(ledgerServers.active(), next);
    if (!found.writeId().equals(next.writeId())
        && !found.committed().catalogId().equals(catalogId)) {
      throw Offset.refusal(
          "a node of %s has started meanwhile".formatted(settings.name()),
          "See \"baton status\"; \"baton resync --all\" brings whatever it has missed.");
    }
    events.add(next.epoch(), EventLog.Kind.IMPORT, detail);
    events.flush();
  }

  private static List<String> names(ImportedCatalog.Start start, boolean copied) {
    return start.catalog().live().stream()
        .filter(live -> !start.empty().contains(live.id()))
        .filter(
            live ->
                copied
                    == (live.keyed()
                        ? !(live.snapshot() instanceof SnapshotState.None)
                        : live.needsSnapshot()))
        .map(live -> live.id().toString())
        .toList();
  }
}
