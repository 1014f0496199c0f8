package dev.baton.node.pipeline.catalog;

import com.google.common.base.Ticker;
import com.google.common.collect.ListMultimap;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.Peers;
import dev.baton.node.catalog.TableState;
import dev.baton.node.catalog.Turns;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.config.InheritedExclusion;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.backlog.BacklogRunner;
import dev.baton.node.pipeline.commit.Outbox;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a {@link CatalogEdit} as an amendment, and waits a moment for its DDL plan. Every change
 * of the catalog goes through here.
 */
public final class CatalogUpdater {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogUpdater.class);

  /** How long all tables wait for a DDL plan, before its tables fall behind. */
  private static final Duration FOR_A_PLAN = Duration.ofMillis(700);

  /** A table whose inserts the stream can afford must be able to catch up. */
  private static final Duration FOR_A_LAST_DRAIN = Duration.ofMillis(1300);

  /** The leaders of all sources take up new settings within this time of each other. */
  private static final Duration FOR_THE_SAME_RULES = Duration.ofSeconds(3);

  private final StreamCheckpoint checkpoint;
  private final Outbox outbox;
  private final PipelineServices services;
  private final DriftCheck driftCheck;
  private final BacklogRunner runner;
  private final SnapshotPacing pacing = new SnapshotPacing(System::nanoTime);
  private final WaitBudget budget = new WaitBudget(Ticker.systemTicker());
  private final Map<TableId, Problem> outdatedViews = new ConcurrentHashMap<>();
  private volatile @Nullable Problem abandoned;

  /** Of the last edit. */
  private @Nullable BacklogUpdater backlogs;

  private @Nullable PeerFollower follower;

  /** Until when a plan under other rules is left for this source to get those too. */
  private @Nullable Deadline sameRules;

  public CatalogUpdater(
      StreamCheckpoint checkpoint, Outbox outbox, BacklogRunner runner, PipelineServices services) {
    this.runner = runner;
    this.checkpoint = checkpoint;
    this.outbox = outbox;
    this.services = services;
    this.driftCheck =
        new DriftCheck(checkpoint.catalog().live().stream().map(TableState::id).toList());
  }

  /** Starts from the checkpoint, with the progress of the tables that are behind. */
  public CatalogEdit edit() throws InterruptedException {
    finish();
    return begin();
  }

  private CatalogEdit begin() {
    Peers peers = services.turns().read();
    CatalogEdit edit =
        new CatalogEdit(
            checkpoint.mark(),
            checkpoint.catalog(),
            peers,
            services.source(),
            deferred ->
                services
                    .ddlService()
                    .plan(
                        checkpoint.catalog()::layouts,
                        deferred,
                        peers.sharing(services.prefix()),
                        outbox::ledger));
    backlogs = new BacklogUpdater(edit, runner, services.window());
    follower = new PeerFollower(edit);
    edit.withoutSource(follower::begin);
    return edit;
  }

  /**
   * Starts the queued work that is due, and tells whether an amendment should record its progress,
   * or other sources wait for one.
   */
  public boolean hasProgress() {
    runner.dispatch(checkpoint.catalog().queue(checkpoint.mark().version()));
    return BacklogUpdater.isDue(checkpoint.catalog(), outbox.ledger(), runner, services.window())
        || isAwaited();
  }

  private boolean isAwaited() {
    Catalog catalog = checkpoint.catalog();
    Peers peers = services.turns().latest();
    ListMultimap<TableId, Peers.Pending> due =
        PeerFollower.unfollowed(peers, catalog.queue(checkpoint.mark().version()));
    Map<Boolean, Long> bySameRules =
        due.entries().stream()
            .flatMap(
                it ->
                    catalog.presentNames(it.getKey()).stream()
                        .map(
                            table ->
                                catalog
                                    .capture()
                                    .hasRulesOf(it.getValue().catalog().capture(), table)))
            .collect(Collectors.partitioningBy(same -> same, Collectors.counting()));
    if (bySameRules.getOrDefault(false, 0L) > 0) {
      sameRules =
          Objects.requireNonNullElseGet(sameRules, () -> Deadline.after(FOR_THE_SAME_RULES));
      return sameRules.hasPassed();
    }
    sameRules = null;
    return bySameRules.getOrDefault(true, 0L) > 0
        || owesTurn(peers)
        || peers.shards().change() > catalog.capture().shards().change();
  }

  private boolean owesTurn(Peers peers) {
    return !peers.knowsSelf() || services.turns().isOwed(outbox.ledger());
  }

  /**
   * Gives up the spooled rows of a table under all its names, if they can't be inserted, as in a
   * pause. It needs a snapshot then.
   */
  public void discardStuckRows(CatalogEdit edit, TableId table) {
    Set<TableId> joined = edit.backlogs().joinedWith(checkpoint.catalog().queueOf(table));
    Set<TableId> stuck =
        joined.stream()
            .filter(
                name ->
                    (runner.isFailing(name) || outbox.ledger().paused())
                        && edit.backlogs().spooled(name).filter(Backlog::hasRange).isPresent())
            .collect(Collectors.toSet());
    if (!stuck.isEmpty()) {
      edit.discardBlocks(stuck);
      edit.liveIn(joined).forEach(name -> edit.requestSnapshot(name, edit.position().complete()));
    }
  }

  /** Commits the last edit if it changes anything. Batches not yet rebuilt are given up with it. */
  public void commit(CatalogEdit edit, String cause) throws InterruptedException {
    store(edit, cause);
    finish();
  }

  /**
   * Waits a moment for the checkpoint's DDL plan, which a predecessor may have begun, and for the
   * tables that have nearly caught up. Then records what is done, and defers the rest. No batch may
   * be made before.
   */
  public void finish() throws InterruptedException {
    do {
      try {
        finishOnce();
      } catch (Turns.Missed again) {
        // The caller's own amendment is made, and must not be repeated.
        again.pause();
      }
    } while (!checkpoint.replaying() && checkpoint.catalog().ddlPlan().hasSteps());
  }

  /** Its own amendment may bring another plan. */
  private void finishOnce() throws InterruptedException {
    Catalog catalog = checkpoint.catalog();
    if (checkpoint.replaying() || (!catalog.ddlPlan().hasSteps() && catalog.backlogs().isEmpty())) {
      return;
    }
    Backlogs queue = catalog.queue(checkpoint.mark().version());
    Set<TableId> awaited = runner.takeNearlyLevel(queue, checkpoint.mark().version());
    if (awaited.isEmpty() && !catalog.ddlPlan().hasSteps()) {
      return;
    }
    Deadline deadline =
        Deadline.after(budget.begin(awaited.isEmpty() ? FOR_A_PLAN : FOR_A_LAST_DRAIN));
    catalog.ddlPlan().parts().stream()
        .map(DdlPlan::sources)
        .filter(tables -> tables.stream().noneMatch(catalog.backlogs()::has))
        .forEach(awaited::addAll);

    runner.await(
        queue,
        awaited,
        () ->
            deadline.hasPassed()
                && (!catalog.backlogs().isEmpty() || services.allUpgraded().getAsBoolean()));
    budget.end();
    store(begin(), "the targets are ready, or behind");
  }

  /** Commits an edit, and leaves its DDL plan to {@link #finish}. */
  void store(CatalogEdit edit, String cause) throws InterruptedException {
    if (!changes(edit)) {
      return;
    }
    Objects.requireNonNull(follower).end();
    Set<TableId> stale = Objects.requireNonNull(backlogs).takeStale();
    if (!stale.isEmpty()) {
      // Plans are told apart by their counters, and the new one has not waited.
      Version unused = edit.raise();
      SchemaSnapshot found = lookup(edit.position()).schemaSnapshot(stale);
      TableRegistrar registrar = new TableRegistrar(edit, found.executed()::toString);
      stale.forEach(table -> registrar.admit(table, found, TableRegistrar.SourceRows.UNKNOWN));
    }
    checkpoint.awaitCommitted();
    Map<TableId, Spooled> spooled = outbox.ledger().spooled();
    edit.addSpooled(spooled);
    Set<TableId> givenUp = giveUpReplay(edit);
    if (!checkpoint.isUpgraded()) {
      // A node of format 1 could not read them.
      edit.forgetComments();
    }
    edit.startDueSnapshots(pacing);
    if (edit.planner().restsOnTargets() || owesTurn(edit.peers())) {
      services.turns().take(edit.peers(), outbox.ledger());
    }
    Catalog before = checkpoint.catalog();
    checkpoint.amend(edit.position(), edit.version(), edit.catalog(), spooled, cause);
    Objects.requireNonNull(backlogs)
        .committed()
        .forEach(
            (table, why) ->
                reportAbandoned(
                    "the spooled rows of %s were given up, since %s, so views on it miss those changes"
                        .formatted(table.toString().strip(), why)));
    logSnapshots(before, checkpoint.catalog(), cause);
    for (InheritedExclusion inherited : edit.capture().inherited()) {
      if (!inherited.gone() && !before.capture().inherited().contains(inherited)) {
        LOG.info("From now on, {}", inherited);
        record(EventLog.Kind.EXCLUDED, inherited.toString());
      }
    }
    for (Problem warning : edit.planner().warnings()) {
      outdatedViews.put(Objects.requireNonNull(warning.table()), warning);
      record(EventLog.Kind.VIEW_OUTDATED, warning.table() + ": " + warning.message());
    }
    if (!givenUp.isEmpty()) {
      reportAbandoned(cause, givenUp.toString());
    }
  }

  /** Gives up the pending batches and the half-written transaction, and reads both again. */
  public void abandon(String why) throws InterruptedException {
    abandon(edit(), why);
  }

  /**
   * Gives up all inserts that may have been sent, if the targets may have forgotten their tokens.
   * Call it before any is sent again.
   *
   * @return whether it did
   */
  public boolean abandonForgotten() throws InterruptedException {
    Set<TableId> inserting = checkpoint.catalog().backlogs().inserting();
    if ((inserting.isEmpty() && !checkpoint.replaying()) || !mayLackTokens()) {
      return false;
    }
    CatalogEdit edit = begin();
    for (TableId table : inserting) {
      Objects.requireNonNull(backlogs).giveUp(table, BacklogUpdater.WINDOW_PASSED);
    }
    if (checkpoint.replaying()) {
      abandon(edit, BacklogUpdater.WINDOW_PASSED);
    } else {
      commit(edit, BacklogUpdater.WINDOW_PASSED);
    }
    return true;
  }

  private boolean mayLackTokens() {
    // Nobody counts the others' blocks while a source is out of the configuration.
    return !services.turns().read().knowsSelf()
        || services
            .window()
            .mayHavePassed(new CommittedState(outbox.ledger(), checkpoint.catalog()));
  }

  private void abandon(CatalogEdit edit, String why) throws InterruptedException {
    String partial = edit.position().partial();
    edit.moveTo(edit.position().movedTo(edit.position().complete()));
    edit.raiseTo(edit.version().next());
    // Its first rows would come again. That does a table of current rows no harm, but views and
    // changelogs count.
    if (!partial.isEmpty()) {
      SourcePosition begun =
          services.source().empty().with(services.source().parseTransaction(partial));
      leaveToSnapshots(
          edit,
          checkpoint.catalog().live().stream()
              .filter(
                  live ->
                      live.changelog() != null || edit.planner().hasViews(live.layout().target()))
              .map(TableState::id)
              .toList(),
          begun);
    }
    commit(edit, why);
    if (!partial.isEmpty() && abandoned == null) {
      reportAbandoned(why, "the tables that " + partial + " changed");
    }
  }

  public List<Problem> notices() {
    return Stream.of(
            Stream.ofNullable(abandoned),
            outdatedViews.values().stream(),
            pacing.problems().stream())
        .flatMap(problems -> problems)
        .toList();
  }

  public Catalog catalog() {
    return checkpoint.catalog();
  }

  public DriftCheck driftCheck() {
    return driftCheck;
  }

  public SnapshotPacing pacing() {
    return pacing;
  }

  public void record(EventLog.Kind kind, String detail) {
    services.events().add(outbox.ledger().epoch(), kind, detail);
  }

  /** Asks a server that has all that was applied at a position. */
  public SourceLookup lookup(Position position) {
    return services.source().lookup(services.source().touchedAt(position));
  }

  /** All that such a server has executed. */
  public SourcePosition executed(Position position) {
    return services.source().executedSince(position);
  }

  private boolean changes(CatalogEdit edit) {
    return checkpoint.mark().catalogId().equals(CatalogId.NONE)
        || owesTurn(edit.peers())
        || BacklogUpdater.isDue(checkpoint.catalog(), outbox.ledger(), runner, services.window())
        || !edit.position().equals(checkpoint.mark().position())
        || !edit.version().equals(checkpoint.mark().version())
        || !edit.catalog().equals(checkpoint.catalog());
  }

  /**
   * Their tokens can't be used again, and nobody knows what they left behind, so their tables need
   * a snapshot.
   */
  private Set<TableId> giveUpReplay(CatalogEdit edit) {
    Set<TableId> touched = new TreeSet<>();
    SourcePosition read = services.source().empty();
    for (Pending batch : checkpoint.toRebuild()) {
      touched.addAll(batch.digests().keySet());
      edit.raiseTo(batch.end().version().next());
      read = services.source().touchedAt(batch.end().position());
    }
    if (!touched.isEmpty()) {
      leaveToSnapshots(edit, edit.liveIn(touched), read);
    }
    return touched;
  }

  /**
   * The stream passes over what these transactions did to these tables, some of which their views
   * may have seen.
   */
  private void leaveToSnapshots(
      CatalogEdit edit, Collection<TableId> tables, SourcePosition transactions) {
    SourcePosition executed = executed(edit.position());
    // The source may give the id of one that it has lost to another.
    SourcePosition existing = transactions.minus(transactions.minus(executed));
    for (TableId table : tables) {
      if (edit.entry(table) instanceof TableState.Live live) {
        // From an archive a snapshot removes nothing, so that needs the deletes themselves.
        if (checkpoint.catalog().retention(table).upTo(live.layout()) < 0) {
          edit.put(
              live.passingOver(services.source().parse(live.since()).merge(existing).toString()));
        }
        edit.requestSnapshot(table, executed.toString());
      }
    }
  }

  private void reportAbandoned(String why, String tables) {
    reportAbandoned(
        "rows that may have been written could not be repeated exactly (%s), so views on %s see only the outcome of those changes"
            .formatted(why, tables));
  }

  private void reportAbandoned(String what) {
    Problem problem =
        Problem.of(
            Code.REPLAY_ABANDONED,
            what,
            "The tables are repaired, and sums over changelogs stay exact. A view that needs every version of a row has a gap.");
    abandoned = problem;
    record(EventLog.Kind.REPLAY_ABANDONED, problem.message());
  }

  private static void logSnapshots(Catalog before, Catalog after, String cause) {
    for (TableState.Live now : after.live()) {
      boolean was =
          before.tables().get(now.id()) instanceof TableState.Live old && old.needsSnapshot();
      boolean is = now.needsSnapshot();
      if (is && !was) {
        LOG.info("Copying {}: {}", now.id(), cause);
      } else if (was && !is) {
        LOG.info("Copied {}", now.id());
      }
    }
  }
}
