package dev.baton.node.snapshot;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.catalog.TableState;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.RowRetention;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The last steps of a snapshot that needs no more reading. None waits: each is polled. */
final class SnapshotCleanup {
  /** A delete that has left rows by then, and is no longer running, was killed or lost. */
  private static final Duration DELETE_TIME = Duration.ofSeconds(5);

  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  private final TableSnapshot snapshot;
  private final SnapshotServices services;
  private final Executor threads;

  /** The step that takes time by the size of the table, once it has begun. */
  private @Nullable CompletableFuture<Optional<SnapshotReports.End>> longStep;

  private @Nullable SourcePosition seen;
  private @Nullable SourcePosition failedAt;
  private final Stopwatch deleting = Stopwatch.createUnstarted();
  private Deadline nextPoll = Deadline.now();

  SnapshotCleanup(TableSnapshot snapshot, SnapshotServices services, Executor threads) {
    this.threads = threads;
    this.snapshot = snapshot;
    this.services = services;
  }

  /** How the snapshot has ended, if it has. What fails is tried again, and reported meanwhile. */
  Optional<SnapshotReports.End> poll() {
    CommittedState committed = snapshot.id.wanted().orElse(null);
    if (committed == null || snapshot.isResting() || !nextPoll.hasPassed()) {
      return Optional.empty();
    }
    try {
      Optional<SnapshotReports.End> end = step(committed);
      snapshot.succeeded();
      return end;
    } catch (ProblemException e) {
      snapshot.failed(e.problem());
    }
    return Optional.empty();
  }

  /** The order matters: catch up, settle, and then compare, or keep the history and delete. */
  private Optional<SnapshotReports.End> step(CommittedState committed) {
    Optional<SnapshotReports.End> brokenOff = snapshot.brokenOff();
    // A row that moved into a finished range is in the target only once the stream has brought it.
    SourcePosition awaited = brokenOff.isEmpty() ? seen().orElse(null) : failedAt(committed);
    if (awaited == null) {
      return Optional.of(new SnapshotReports.End.Invalidated());
    }
    if (committed.isBehind(snapshot.id.table())) {
      return Optional.empty();
    }
    if (!committed.includes(awaited)) {
      nextPoll = Deadline.after(LEAST_PAUSE);
      return services.source().seemsToLack(awaited) && services.source().lacks(awaited)
          ? Optional.of(new SnapshotReports.End.Invalidated())
          : Optional.empty();
    }
    if (brokenOff.isPresent()) {
      return brokenOff;
    }
    TableState.Live table = snapshot.id.in(committed);
    RowRetention retention = committed.catalog().retention(table.id());
    if (retention != RowRetention.ALL
        && !deleting.isRunning()
        && longStep == null
        && services.target().hasRunningInsertBelow(table.queue(), snapshot.id.snapshot().start())) {
      nextPoll = Deadline.after(LEAST_PAUSE);
      return Optional.empty();
    }
    TargetDatabase.RowStaging staging = snapshot.staging;
    if (staging != null) {
      return inBackground(() -> compare(staging, retention));
    }
    boolean losesHistory = table.layout().history() != null && retention != RowRetention.ALL;
    if (losesHistory && inBackground(() -> keepHistory(table.layout())).isEmpty()) {
      return Optional.empty();
    }
    return retention == RowRetention.ALL || clear(table)
        ? Optional.of(new SnapshotReports.End.Done())
        : Optional.empty();
  }

  /**
   * Empty until the step is over. One that fails throws here, and is begun again by the next call.
   */
  private Optional<SnapshotReports.End> inBackground(Supplier<SnapshotReports.End> step) {
    if (longStep == null) {
      longStep = CompletableFuture.supplyAsync(() -> Optional.of(step.get()), threads);
    }
    try {
      return longStep.getNow(Optional.empty());
    } catch (CompletionException e) {
      longStep = null;
      Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
      throw e;
    }
  }

  private SnapshotReports.End compare(TargetDatabase.RowStaging staging, RowRetention retention) {
    // A row that it had lost would count as gone from the source.
    return staging.rows() < snapshot.plan.rows()
        ? new SnapshotReports.End.Invalidated()
        : staging
            .compare(snapshot.id.snapshot().start(), retention)
            .<SnapshotReports.End>map(SnapshotReports.End.Staged::new)
            .orElse(new SnapshotReports.End.Done());
  }

  private SnapshotReports.End keepHistory(Layout layout) {
    services.target().keepHistory(layout);
    return new SnapshotReports.End.Done();
  }

  /**
   * All that the readers can have seen. A range that broke off with its server left rows and no
   * GTIDs, so after a change of server each is asked; empty if one of them is gone.
   */
  private Optional<SourcePosition> seen() {
    if (seen == null) {
      Set<String> servers = snapshot.plan.servers();
      seen =
          servers.size() < 2
              ? snapshot.plan.seen()
              : services.source().executedOn(servers).map(snapshot.plan.seen()::merge).orElse(null);
    }
    return Optional.ofNullable(seen);
  }

  /**
   * A reader meets an ALTER before the stream does, and takes its rows for bad values. So a failure
   * counts only if the snapshot is still wanted once the stream has come as far.
   */
  private SourcePosition failedAt(CommittedState committed) {
    if (failedAt == null) {
      Position position = committed.ledger().committed().position();
      failedAt = services.source().executedSince(position);
    }
    return failedAt;
  }

  /** Whether the delete is to be asked for again. Throws if ClickHouse keeps failing at it. */
  private boolean isLost(Layout layout) {
    return deleting.elapsed().compareTo(DELETE_TIME) > 0 && !services.target().isDeleting(layout);
  }

  /** Tells whether the rows that the snapshot has not written again are gone. */
  private boolean clear(TableState.Live table) {
    Version start = snapshot.id.snapshot().start();
    TargetDatabase target = services.target();
    if (!deleting.isRunning() || isLost(table.layout())) {

      if (!target.deleteBefore(table.layout(), start)) {
        return true;
      }
      deleting.reset().start();
    }
    if (!target.holdsRowsBefore(table.layout(), start)) {
      return true;
    }
    // Each poll may read a whole column, beside a delete that takes the longer the larger that is.
    Duration pause = deleting.elapsed().dividedBy(8);
    nextPoll = Deadline.after(Comparators.max(LEAST_PAUSE, Comparators.min(LONGEST_PAUSE, pause)));
    return false;
  }
}
