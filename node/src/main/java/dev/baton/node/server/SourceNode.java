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
import dev.baton.node.altinity.ImportWarning;
import dev.baton.node.api.ApiServer;
import dev.baton.node.api.PeerWatch;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node, under one configuration. */
final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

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
  private final ThreadLoop loop = new ThreadLoop();
  private final Deque<Runnable> closers = new ArrayDeque<>();

  private Node(Connections connections, Consumer<Problem> fatal) {
    MeterRegistry meters = connections.meters().all();
    this.settings = connections.settings();
    this.source = connections.source();
    this.clickHouse = connections.clickHouse();
    this.fatal = fatal;
    this.tableMetrics = new TableMetrics(connections.meters().prometheus());
    this.election = new ElectionMembership(settings, clickHouse.ledgerServers);
    this.agreement =
        new SettingsAgreement(election.elector(), SchemaHistory.digest(settings.capture()));
    AdjustedValues adjustments = new AdjustedValues();
    PipelineServices pipeline = feedServices(adjustments, meters);
    FeedFactory feeds = new FeedFactory(source, pipeline);
    SnapshotServices snapshotting = snapshotServices(adjustments, meters);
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
            clickHouse::outage,
            snapshotter,
            new ChangelogSnapshotter(feeds::term, snapshotting),
            verifier,
            new Lag(source, System::nanoTime),
            new Rates(
                System::nanoTime,
                meters.counter("baton.rows.streamed")::count,
                meters.counter("baton.rows.copied")::count),
            new Bottlenecks(() -> feeds.current().flatMap(BinlogFeed::bottleneck)));
  }

  /** Joins the cluster. {@code fatal} is told why the process must exit. */
  static Node start(Connections connections, Reloads reloads, Consumer<Problem> fatal) {
    ImportWarning.warn(connections.settings(), () -> connections.clickHouse().ledger.fetch());
    Node node = new Node(connections, fatal);
    try {
      node.serve(connections.meters(), reloads);
    } catch (RuntimeException e) {
      node.election.leave();
      throw e;
    }
    return node;
  }

  /** Hands the lead over, if it has it, and leaves. {@code why} goes on from the node's id. */
  void stop(String why) {
    components.coordinator().stop(components.self() + " " + why).join();
    election.leave();
    closers.forEach(Runnable::run);
  }

  private void serve(Meters meters, Reloads reloads) {
    closers.add(meters.showInJmx());
    CascadeWorker cascades =
        new CascadeWorker(
            components.feeds()::current, source, components.verifier(), clickHouse.cascades);
    Maintenance maintenance = new Maintenance(clickHouse, components.feeds()::committed);
    TableStatuses tables = new TableStatuses(monitored);
    TargetWatch targets = new TargetWatch(clickHouse, components.feeds(), election::allUpgraded);
    ExclusionWatch exclusions = new ExclusionWatch(components.feeds(), source);
    EraseWatch erasures = new EraseWatch(clickHouse, components.feeds());
    StatusReport report =
        new StatusReport(
            monitored,
            List.of(cascades, targets, erasures, exclusions::problems, agreement::problems),
            tables);
    Supervisor supervisor = new Supervisor(components, monitored, standby, report);
    closers.add(Metrics.register(meters.all(), monitored, report));
    StatusPublisher publisher = new StatusPublisher(report, components, clickHouse.status);
    ApiServer api =
        ApiServer.start(
            settings.node(),
            new NodeOperations(
                components, report, targets, cascades, election.elector(), reloads, publisher),
            election.elector(),
            meters.prometheus());
    LOG.info(
        "Node {} of {} listens on {} (gRPC) and port {} (HTTP)",
        components.self(),
        settings.name(),
        settings.node().advertised(),
        api.httpPort());
    if (!clickHouse.fenced()) {
      LOG.info(
          "The ledger is on other servers than the targets, so inserts are guarded by deduplication alone");
    }
    closers.add(Threads.repeat("supervisor", () -> SUPERVISE_EVERY, supervisor::round)::interrupt);
    closers.add(monitored.bottlenecks().start(meters.all()));
    runInBackground("standby", standby::round);
    runInBackground(
        "tables",
        () -> components.feeds().committed().ifPresent(now -> tables.note(now.catalog())));
    runInBackground("settings", agreement::round);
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
    closers.add(PeerWatch.start(settings.node(), election.elector(), election.elector())::close);
    closers.addAll(
        List.of(
            monitored.snapshotter()::close,
            monitored.changelogs()::close,
            components.verifier()::close,
            cascades::close,
            api::close,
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

  private PipelineServices feedServices(AdjustedValues adjustments, MeterRegistry meters) {
    return new PipelineServices(
        source,
        clickHouse.target,
        clickHouse.ddlService,
        clickHouse.spool,
        clickHouse.history,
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

  private SnapshotServices snapshotServices(AdjustedValues adjustments, MeterRegistry meters) {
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
        new TargetReaders(clickHouse.targetServers, clickHouse.sink),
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
