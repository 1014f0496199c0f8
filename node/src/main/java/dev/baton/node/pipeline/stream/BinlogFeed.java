package dev.baton.node.pipeline.stream;

import dev.baton.coordinator.commit.Feed;
import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.catalog.SnapshotWatermarks;
import dev.baton.node.catalog.TableState;
import dev.baton.node.catalog.Turns;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.mysql.binlog.Fingerprints;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.ReplayDivergedException;
import dev.baton.node.pipeline.admin.AdminCommands;
import dev.baton.node.pipeline.admin.AdminQueue;
import dev.baton.node.pipeline.admin.AdminRequest;
import dev.baton.node.pipeline.backlog.BacklogRunner;
import dev.baton.node.pipeline.cascade.CascadeQueue;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.catalog.SettingsUpdater;
import dev.baton.node.pipeline.catalog.SnapshotScheduler;
import dev.baton.node.pipeline.commit.Bottleneck;
import dev.baton.node.pipeline.commit.Outbox;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.pipeline.schema.SchemaFollower;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's source of batches and amendments, read from the binlog. Its one thread owns the
 * version counter and the catalog ahead of the ledger, and after any failure starts again from the
 * checkpoint.
 */
public final class BinlogFeed implements Feed {

  private static final Duration RETRY = Duration.ofMillis(200);
  private static final Duration RETRY_HALTED = Duration.ofSeconds(5);
  private static final Duration RETRY_RESYNC = Duration.ofSeconds(1);
  private static final Duration MISSING_TURNS = Duration.ofSeconds(10);
  private static final Logger LOG = LoggerFactory.getLogger(BinlogFeed.class);

  private final Ledger from;
  private final MySqlSource source;
  private final PipelineServices services;
  private final Outbox outbox;
  private final BacklogRunner runner;
  private final AutomaticResync resync;
  private final AdminQueue requests = new AdminQueue();
  private final SnapshotReports reports = new SnapshotReports();
  private final SnapshotWatermarks watermarks = new SnapshotWatermarks();
  private final CascadeQueue cascades = new CascadeQueue();
  private final AtomicLong ddlCount = new AtomicLong();
  private final Thread thread;

  private volatile @Nullable Driver driver;
  private volatile @Nullable BinlogReader reader;
  private volatile @Nullable Problem problem;
  private volatile boolean connected;
  private volatile boolean started;
  private volatile boolean closed;
  private @Nullable CatalogId missedAt;
  private Deadline missShown = Deadline.now();

  private BinlogFeed(Ledger from, Runnable wake, MySqlSource source, PipelineServices services) {
    this.from = from;
    this.source = source;
    this.services = services;
    this.resync = new AutomaticResync(source);
    this.outbox = new Outbox(from, services.limits(), wake, services.committedRows());
    this.runner = new BacklogRunner(services, () -> outbox.committed().orElseThrow());
    this.thread = Threads.named("encoder").newThread(this::run);
  }

  public static BinlogFeed open(
      Ledger from, Runnable wake, MySqlSource source, PipelineServices services) {
    source.requireTables(
        () ->
            services.history().latest().stream()
                .flatMap(catalog -> catalog.live().stream())
                .map(TableState::id)
                .collect(Collectors.toSet()));
    BinlogFeed feed = new BinlogFeed(from, wake, source, services);
    feed.thread.start();
    return feed;
  }

  @Override
  public Optional<Step> peek() {
    return outbox.peek();
  }

  @Override
  public void take() {
    outbox.take();
  }

  @Override
  public void written(Ledger ledger, int steps) {
    outbox.written(ledger, steps);
  }

  @Override
  public void close() {
    closed = true;
    requests.close();
    watermarks.close();
    thread.interrupt();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Empty until the catalog is loaded, and once the feed is closed. */
  public Optional<CommittedState> committed() {
    return closed ? Optional.empty() : outbox.committed();
  }

  public CascadeQueue cascades() {
    return cascades;
  }

  /** The position that it went on from; empty at a cluster's first start. */
  public Optional<Position> startedAt() {
    return Optional.of(from)
        .filter(Ledger::hasStarted)
        .map(ledger -> ledger.committed().position());
  }

  public SnapshotReports reports() {
    return reports;
  }

  public SnapshotWatermarks watermarks() {
    return watermarks;
  }

  /** The answer is cancelled if this node stops leading first. */
  public <T> CompletableFuture<T> request(AdminRequest<T> adminRequest) {
    return requests.add(adminRequest);
  }

  /**
   * Whether it has ever reached the binlog, and at a cluster's first start has tried to create each
   * target.
   */
  public boolean started() {
    started =
        started
            || (connected
                && (from.hasStarted() || committed().filter(this::hasTriedAllPlans).isPresent()));
    return started;
  }

  private boolean hasTriedAllPlans(CommittedState now) {
    return now.catalog().backlogs().plans().stream()
        .flatMap(it -> it.plan().sources().stream())
        .allMatch(runner::isFailing);
  }

  /** Why the stream stands. */
  public Optional<Problem> problem() {
    return Optional.ofNullable(problem);
  }

  /** Whether a problem halts the stream until a person acts. */
  public boolean needsPerson(Problem why) {
    return why.code().severity() == Code.Severity.HALTED && !resync.cures(why);
  }

  /** Whether it reads a server that has the history which led to the position, or is paused. */
  public boolean hasConfirmedSource() {
    return reader != null || from.paused();
  }

  /** Why tables are behind, under the names that they have now. */
  public List<Problem> tableProblems() {
    return byPresentName(runner.problems());
  }

  /** Those that halt a table, and that an attempt has met which began no longer ago than this. */
  public List<Problem> refusalsWithin(Duration age) {
    return byPresentName(runner.refusalsWithin(age));
  }

  private List<Problem> byPresentName(List<Problem> problems) {
    return committed().stream()
        .flatMap(
            now ->
                problems.stream()
                    .filter(it -> now.isBehind(Objects.requireNonNull(it.table())))
                    .flatMap(
                        it ->
                            it
                                .aboutEach(
                                    now.catalog().namesToShow(Objects.requireNonNull(it.table())))
                                .stream()))
        .distinct()
        .toList();
  }

  public List<Problem> notices() {
    return Optional.ofNullable(driver).map(loaded -> loaded.updater.notices()).orElse(List.of());
  }

  /** Rises whenever it has read DDL. */
  public long ddlCount() {
    return ddlCount.get();
  }

  /** What the stream waits for at this moment; empty while it is paused. */
  public Optional<Bottleneck> bottleneck() {
    BinlogReader open = reader;
    if (from.paused()) {
      return Optional.empty();
    }
    if (committed().filter(now -> now.catalog().ddlPlan().hasSteps()).isPresent()) {
      return Optional.of(Bottleneck.CLICKHOUSE);
    }
    return outbox
        .heldUpBy()
        .or(
            () ->
                Optional.of(
                    open == null || open.isIdle() ? Bottleneck.SOURCE : Bottleneck.ENCODING));
  }

  public long readBytes() {
    BinlogReader open = reader;
    return open == null ? 0 : open.queuedBytes();
  }

  public long encodedBytes() {
    return outbox.bytes();
  }

  /** When the source committed the oldest transaction that is read but not committed here, or 0. */
  public long oldestCommitMicros() {
    return outbox.oldestCommitMicros();
  }

  private void run() {
    try {
      while (!closed) {
        try {
          attempt();
        } catch (Turns.Missed e) {
          noteMiss(e);
          e.pause();
        } catch (ProblemException e) {
          problem = e.problem();
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    } finally {
      driver = null;
      runner.close();
    }
  }

  /**
   * A source that needs longer to plan than the others leave between their turns would stand in
   * silence.
   */
  private void noteMiss(Turns.Missed miss) {
    CatalogId now = outbox.ledger().committed().catalogId();
    if (!now.equals(missedAt)) {
      missedAt = now;
      missShown = Deadline.after(MISSING_TURNS);
    } else if (missShown.hasPassed()) {
      problem = miss.problem();
    }
  }

  private void attempt() throws InterruptedException {
    Problem standing = problem;
    boolean halted = isStreamHalted();
    Driver loaded = driver;
    if (loaded == null) {
      if (standing != null) {
        requests.refuse(standing);
        Thread.sleep(RETRY.toMillis());
      }
      loaded = load();
      driver = loaded;
    } else if (standing != null) {
      requests.await(needsPerson(standing) ? RETRY_HALTED : halted ? RETRY_RESYNC : RETRY);
      // An amendment would give up the replay, which only a halt justifies.
      if (halted || !loaded.checkpoint.replaying()) {
        loaded.serveRequest();
      } else {
        Thread.sleep(RETRY.toMillis());
      }
    }
    loaded.proceed();
  }

  private boolean isStreamHalted() {
    return Optional.ofNullable(problem)
        .filter(it -> it.code().severity() == Code.Severity.HALTED)
        .isPresent();
  }

  private Driver load() throws InterruptedException {
    CatalogId catalogId = from.committed().catalogId();
    if (catalogId.equals(CatalogId.NONE)) {
      Driver first =
          new Driver(new Catalog(services.capture(), services.target().dateRange(), Map.of()));
      first.settings.bootstrap();
      return first;
    }
    Catalog catalog = services.history().load(catalogId);
    outbox.loaded(catalog);
    return new Driver(catalog);
  }

  /** What the feed does once it has its catalog. */
  private final class Driver implements BinlogSession.BetweenTransactions {
    final StreamCheckpoint checkpoint;
    final CatalogUpdater updater;
    final SettingsUpdater settings;
    final SchemaFollower schemas;
    final SnapshotScheduler snapshots;
    private boolean hasProceeded;

    Driver(Catalog catalog) {
      checkpoint =
          new StreamCheckpoint(from, catalog, outbox, services.history(), services.allUpgraded());
      updater = new CatalogUpdater(checkpoint, outbox, runner, services);
      settings = new SettingsUpdater(checkpoint, updater, services);
      schemas = new SchemaFollower(checkpoint, updater, source);
      snapshots = new SnapshotScheduler(checkpoint, updater, source, reports);
    }

    void proceed() throws InterruptedException {
      if (!hasProceeded && !from.paused() && !checkpoint.replaying()) {
        boolean unused = updater.abandonForgotten();
      }
      hasProceeded = true;
      updater.finish();
      // Also while the stream stands.
      if (!checkpoint.replaying() && updater.hasProgress()) {
        updater.commit(updater.edit(), "tables fell behind or caught up");
      }
      // The settings in force may be what has halted it.
      if (isStreamHalted()
          && !checkpoint.replaying()
          && services.settingsAreDue(checkpoint.catalog())) {
        settings.adopt();
      }
      if (isIdle()) {
        problem = null;
        requests.await(RETRY);
        serveRequest();
        return;
      }
      try {
        stream();
      } catch (ReplayDivergedException diverged) {
        updater.abandon(String.valueOf(diverged.getMessage()));
      } catch (ProblemException e) {
        if (resync.cures(e.problem())) {
          resyncAll(e.problem());
        } else if (e.problem().scope() == Problem.Scope.TABLE) {
          schemas.haltOrReload(e);
        } else {
          throw e;
        }
      }
    }

    private void resyncAll(Problem why) throws InterruptedException {
      resync.requireDue(why);
      LOG.warn("Taking a snapshot of all tables, since {}", why.message());
      List<String> unused = commands(Optional.of(why)).resync(List.of(), Map.of());
      resync.reset();
      problem = null;
    }

    private AdminCommands commands(Optional<Problem> standing) {
      return new AdminCommands(
          updater,
          source,
          position ->
              Fingerprints.require(source.chooseToStream(position), position, DryRun.LIMITS),
          standing);
    }

    void serveRequest() throws InterruptedException {
      Position before = checkpoint.mark().position();
      requests.serveOne(
          commands(problem()),
          () -> {
            if (!before.equals(checkpoint.mark().position())) {
              problem = null;
            }
          });
    }

    private boolean isIdle() {
      return from.paused() && !checkpoint.replaying();
    }

    private void stream() throws InterruptedException {
      BinlogSession streamer =
          new BinlogSession(
              checkpoint, schemas, updater, source, services, watermarks, cascades, this);
      try (BinlogReader open = streamer.connect()) {
        streamer.requireSameHistory(open);
        if (checkpoint.replaying() && updater.abandonForgotten()) {
          return;
        }
        resync.reset();
        reader = open;
        connected = true;
        if (!isStreamHalted()) {
          problem = null;
        }
        streamer.run(open);
      } finally {
        reader = null;
      }
    }

    @Override
    public boolean hasWork(SourcePosition complete) {
      return !from.paused()
          && (updater.hasProgress()
              || !requests.isEmpty()
              || settings.isDue()
              || schemas.isDriftCheckDue(complete)
              || snapshots.isDue(complete));
    }

    @Override
    public void runWork() throws InterruptedException {
      if (settings.isDue()) {
        settings.adopt();
      }
      schemas.checkDrift();
      snapshots.run();
      serveRequest();
      // A request that failed halfway has told its caller, and may have left a DDL plan.
      updater.finish();
    }

    @Override
    public void onDdl() {
      ddlCount.incrementAndGet();
    }

    @Override
    public void onRecovered() {
      problem = null;
    }
  }
}
