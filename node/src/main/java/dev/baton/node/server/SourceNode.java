package dev.baton.node.server;

import dev.baton.coordinator.commit.Limits;
import dev.baton.coordinator.commit.Ports;
import dev.baton.coordinator.io.Route;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.role.Coordinator;
import dev.baton.coordinator.role.Observer;
import dev.baton.node.api.PeerWatch;
import dev.baton.node.api.ServedSource;
import dev.baton.node.cascade.CascadeWorker;
import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.clickhouse.verify.TargetReaders;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.Bottlenecks;
import dev.baton.node.monitor.Lag;
import dev.baton.node.monitor.LagProbe;
import dev.baton.node.monitor.Meters;
import dev.baton.node.monitor.Metrics;
import dev.baton.node.monitor.MonitoredNode;
import dev.baton.node.monitor.Rates;
import dev.baton.node.monitor.StatusReport;
import dev.baton.node.monitor.TableMetrics;
import dev.baton.node.monitor.TableStatuses;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.node.snapshot.SnapshotServices;
import dev.baton.node.snapshot.Snapshotter;
import dev.baton.node.snapshot.Throttle;
import dev.baton.node.snapshot.changelog.ChangelogSnapshotter;
import dev.baton.node.util.Threads;
import dev.baton.node.verify.Verifier;
import dev.baton.node.verify.VerifyServices;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One source's part of a node: it leads that source, or stands by for it. */
final class SourceNode {

  private static final Duration SUPERVISE_EVERY = Duration.ofMillis(250);
  private static final Duration TASKS_EVERY = Duration.ofSeconds(1);
  private static final Duration PRUNE_SPOOL_EVERY = Duration.ofMinutes(1);

  private final Settings settings;
  private final MySqlSource source;
  private final ClickHouseServices clickHouse;
  private final ElectionMembership election;
  private final SettingsAgreement agreement;
  private final NodeComponents components;
  private final Standby standby;
  private final MonitoredNode monitored;
  private final Consumer<Problem> fatal;
  private final TableMetrics tableMetrics;
  private final MeterRegistry meters;
  private final CascadeWorker cascades;
  private final TableStatuses tables;
  private final TargetWatch targets;
  private final ExclusionWatch exclusions;
  private final EraseWatch erasures;
  private final StatusReport report;
  private final StatusPublisher publisher;
  private final NodeOperations operations;
  private final ThreadLoop loop = new ThreadLoop();
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /**
   * Enters the election, but does not stand yet. {@code fatal} is told why the process must exit.
   */
  SourceNode(SourceConnections connections, Meters all, Reloads reloads, Consumer<Problem> fatal) {
    this.meters = connections.meters();
    this.settings = connections.settings();
    this.source = connections.source();
    this.clickHouse = connections.clickHouse();
    this.fatal = fatal;
    this.tableMetrics = new TableMetrics(Meters.of(settings.stream().source(), all.prometheus()));
    this.election = new ElectionMembership(settings, clickHouse.ledgerServers);
    this.agreement =
        new SettingsAgreement(election.elector(), SchemaHistory.digest(settings.capture()));
    AdjustedValues adjustments = new AdjustedValues();
    PipelineServices pipeline = feedServices(adjustments);
    FeedFactory feeds = new FeedFactory(source, pipeline);
    SnapshotServices snapshotting = snapshotServices(adjustments);
    Snapshotter snapshotter = new Snapshotter(feeds::term, snapshotting);
    Coordinator coordinator = coordinator(feeds);
    Verifier verifier =
        new Verifier(feeds::current, verifyTools(snapshotting), settings.verifyInterval(), meters);
    this.components =
        new NodeComponents(
            settings, election.elector(), coordinator, feeds, source, clickHouse, verifier);
    this.standby = new Standby(components);
    this.monitored =
        new MonitoredNode(
            settings,
            election.elector(),
            coordinator,
            feeds::current,
            standby::ledger,
            source,
            pipeline,
            clickHouse.targetServers,
            clickHouse.servers::outage,
            snapshotter,
            new ChangelogSnapshotter(feeds::term, snapshotting),
            verifier,
            new Lag(source, System::nanoTime),
            new Rates(
                System::nanoTime,
                meters.counter("baton.rows.streamed")::count,
                meters.counter("baton.rows.copied")::count),
            new Bottlenecks(() -> feeds.current().flatMap(BinlogFeed::bottleneck)));
    this.cascades = new CascadeWorker(feeds::current, source, verifier, clickHouse.cascades);
    this.tables = new TableStatuses(monitored);
    this.targets =
        new TargetWatch(clickHouse, feeds, election::allUpgraded, settings.sources().size());
    this.exclusions = new ExclusionWatch(feeds, source);
    this.erasures = new EraseWatch(clickHouse, feeds);
    this.report =
        new StatusReport(
            monitored,
            List.of(cascades, targets, erasures, exclusions::problems, agreement::problems),
            tables);
    this.publisher = new StatusPublisher(report, components, clickHouse.status);
    this.operations =
        new NodeOperations(
            components, report, targets, cascades, election.elector(), reloads, publisher);
    Metrics.register(meters, monitored, report);
  }

  NodeComponents components() {
    return components;
  }

  ServedSource served() {
    return new ServedSource(settings.stream().source(), operations, election.elector());
  }

  /** Hands the lead over, if it has it. {@code why} goes on from the node's id. */
  CompletableFuture<Void> stepDown(String why) {
    return components.coordinator().stop(components.self() + " " + why);
  }

  void leave() {
    election.leave();
    closers.forEach(Runnable::run);
  }

  /** Stands for election. The API must be up, as followers call at once. */
  void start() {
    Maintenance maintenance = new Maintenance(clickHouse, components.feeds()::committed);
    Supervisor supervisor = new Supervisor(components, monitored, standby, report);
    closers.add(Threads.repeat("supervisor", () -> SUPERVISE_EVERY, supervisor::round)::interrupt);
    closers.add(monitored.bottlenecks().start(meters));
    runInBackground("standby", standby::round);
    runInBackground(
        "tables",
        () -> components.feeds().committed().ifPresent(now -> tables.note(now.catalog())));
    runInBackground("settings", agreement::round);
    runInBackground(
        "replay", () -> components.feeds().committed().ifPresent(clickHouse.window::watch));
    closers.add(
        Threads.repeat("exclusions", () -> ExclusionWatch.PAUSE, exclusions::round)::interrupt);
    closers.add(Threads.repeat("targets", () -> TargetWatch.TICK, targets::roundIfDue)::interrupt);
    runInBackground("lag", new LagProbe(monitored)::round);
    closers.add(Threads.repeat("erase", () -> EraseWatch.TICK, erasures::round)::interrupt);
    runInBackground("status", publisher::round);
    runInBackground("table-metrics", () -> tableMetrics.show(publisher.tables()));
    runInBackground("events", clickHouse.events::flush);
    runInBackground("replica-sync", maintenance::syncReplicas);
    closers.add(
        Threads.repeat("sweep", maintenance::interval, maintenance::sweepWorkingTables)::interrupt);
    runInBackground("pruning", maintenance::pruneHistory);
    closers.add(
        Threads.repeat("history", maintenance::interval, maintenance::restoreHistory)::interrupt);
    closers.add(
        Threads.repeat("spool", () -> PRUNE_SPOOL_EVERY, maintenance::pruneSpool)::interrupt);
    closers.add(
        PeerWatch.start(
                settings.node(), settings.stream().source(), election.elector(), election.elector())
            ::close);
    closers.addAll(
        List.of(
            monitored.snapshotter()::close,
            monitored.changelogs()::close,
            components.verifier()::close,
            cascades::close,
            loop::close));
    monitored.snapshotter().start();
    monitored.changelogs().start();
    components.verifier().start();
    cascades.start();
    components.coordinator().start();
  }

  private void runInBackground(String name, Threads.Step step) {
    closers.add(Threads.repeat(name, () -> TASKS_EVERY, step)::interrupt);
  }

  private PipelineServices feedServices(AdjustedValues adjustments) {
    return new PipelineServices(
        source,
        clickHouse.target,
        clickHouse.ddlService,
        clickHouse.spool,
        clickHouse.history,
        clickHouse.turns,
        settings.stream().prefix(),
        clickHouse.window,
        clickHouse.events,
        adjustments,
        settings.buffer(),
        settings.target().retryBackoff(),
        settings.capture(),
        agreement::holds,
        election::allUpgraded,
        Counter.builder("baton.rows.streamed")
            .description("Streamed rows that this node committed")
            .register(meters),
        tableMetrics::addRows);
  }

  private SnapshotServices snapshotServices(AdjustedValues adjustments) {
    return new SnapshotServices(
        source,
        clickHouse.target,
        settings.snapshot().rowsPerSecond().map(Throttle::new).orElse(Throttle.NONE),
        clickHouse.snapshots,
        adjustments,
        settings.snapshot(),
        settings.buffer().snapshotBytes(),
        election::allUpgraded,
        Counter.builder("baton.rows.copied")
            .description("Existing rows that this node copied")
            .register(meters));
  }

  private VerifyServices verifyTools(SnapshotServices snapshotting) {
    return new VerifyServices(
        source,
        clickHouse.target,
        new TargetReaders(clickHouse.ddlService),
        snapshotting.throttle(),
        clickHouse.events,
        clickHouse.verifications,
        settings.buffer().snapshotBytes());
  }

  private Coordinator coordinator(FeedFactory feeds) {
    Duration backoff = settings.target().retryBackoff();
    Ports ports =
        new Ports(
            clickHouse.ledger,
            new Route(loop, clickHouse.ledgerServers.replicas(), backoff),
            new Route(loop, clickHouse.targetServers.replicas(), backoff),
            feeds,
            () -> UUID.randomUUID().toString());
    Limits limits =
        new Limits(settings.buffer().maxInFlightBatches(), settings.target().parallelInserts());
    return new Coordinator(
        settings.name(), settings.node().id(), election.elector(), ports, limits, new Fate());
  }

  private final class Fate implements Observer {
    @Override
    public void tookOver(Epoch epoch, String why) {
      clickHouse.events.add(epoch, EventLog.Kind.LEADER, why);
    }

    @Override
    public void overtaken(Ledger found) {
      if (!found.equals(Ledger.ABSENT) && election.losesToAnotherElection(found.leader())) {
        CompletableFuture<Void> unused =
            components.coordinator().stop("another node took the epoch");
        fatal.accept(
            Problem.of(
                Code.EPOCH_TAKEN,
                "%s keeps taking over as leader of %s, and is not in this node's election"
                    .formatted(found.leader(), settings.name()),
                "Give all nodes the same keeper.connect, or none."));
      }
    }
  }
}
