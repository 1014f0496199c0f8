package dev.baton.node.pipeline.catalog;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableLifecycle.Event;
import dev.baton.node.catalog.TableLifecycle.Failed;
import dev.baton.node.catalog.TableLifecycle.Outdated;
import dev.baton.node.catalog.TableLifecycle.SliceQueued;
import dev.baton.node.catalog.TableLifecycle.Staged;
import dev.baton.node.catalog.TableState;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.StagingTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Starts the snapshots that the stream has caught up with, and records those that have ended. */
public record SnapshotScheduler(
    StreamCheckpoint checkpoint, CatalogUpdater updater, Source source, SnapshotReports reports) {
  /** Whether {@link #run} has anything to do, once the stream has read {@code complete}. */
  public boolean isDue(SourcePosition complete) {
    return !reports.isEmpty()
        || checkpoint.catalog().live().stream()
            .filter(
                live -> live.needsSnapshot() && !checkpoint.catalog().backlogs().has(live.queue()))
            .anyMatch(
                live ->
                    live.snapshot() instanceof SnapshotState.Publishing
                        || live.changelogSnapshot() instanceof SnapshotState.Publishing
                        || isSnapshotDue(live, complete));
  }

  /** Its edit, like any, also records the progress of the tables that are behind. */
  public void run() throws InterruptedException {
    CatalogEdit edit = updater.edit();
    List<SnapshotReports.Report> ended = reports.list();
    ended.stream()
        .filter(report -> checkpoint.catalog().wantsSnapshot(report.table(), report.snapshot()))
        .forEach(report -> end(report, edit));
    // What a snapshot waits for may have been lost with its server. A later set is always as good.
    for (SnapshotState.Pending requested : requested()) {
      if (source.seemsToLack(source.parse(requested.after()))) {
        Event next = outdatedFromNow();
        checkpoint.catalog().live().forEach(live -> edit.on(live.id(), requested, next));
      }
    }
    edit.startDueSnapshots(updater.pacing());
    publish(edit);
    updater.commit(edit, "snapshots began or ended, or tables fell behind or caught up");
    reports.remove(ended);
  }

  private boolean isSnapshotDue(TableState.Live live, SourcePosition complete) {
    for (Map.Entry<TableId, SnapshotState> snapshot : live.snapshots().entrySet()) {
      if (snapshot.getValue() instanceof SnapshotState.Pending requested
          && !updater.pacing().holds(live.id(), snapshot.getKey())) {
        SourcePosition after = source.parse(requested.after());
        if (complete.includes(after) || source.seemsToLack(after)) {
          return true;
        }
      }
    }
    return false;
  }

  private void end(SnapshotReports.Report report, CatalogEdit edit) {
    SnapshotReports.End end = report.end();
    if (end instanceof SnapshotReports.End.InexactDates dates
        && edit.entry(report.table()) instanceof TableState.Live live
        && !live.exactDates().containsAll(dates.columns())
        && live.equals(checkpoint.catalog().tables().get(live.id()))) {
      new TableRegistrar(edit, () -> updater.executed(edit.position()).toString())
          .addExactDates(live, dates.columns());
      return;
    }
    Event event;
    if (end instanceof SnapshotReports.End.Failed failed) {
      event = new Failed(failed.problem().aboutEach(List.of(report.table())).get(0));
    } else if (end instanceof SnapshotReports.End.Staged staged) {
      event = new Staged(staged.stage());
    } else {
      event =
          end instanceof SnapshotReports.End.Done
              ? edit.completed(report.snapshot().id())
              : outdatedFromNow();
    }
    edit.on(report.table(), report.snapshot(), event);
  }

  /** One step of each staged snapshot at a time, so that the stream goes on in between. */
  private void publish(CatalogEdit edit) {
    for (TableState.Live live : edit.catalog().live()) {
      if (!edit.backlogs().has(live.queue())) {
        publish(edit, edit.current(live), edit.current(live).layout(), live.snapshot());
        Optional.ofNullable(live.changelog())
            .ifPresent(log -> publish(edit, live, log.layout(), log.snapshot()));
      }
    }
  }

  private static void publish(
      CatalogEdit edit, TableState.Live live, Layout layout, SnapshotState state) {
    if (!(state instanceof SnapshotState.Publishing snapshot)) {
      return;
    }
    StagingTable stage = snapshot.staged();
    boolean over = snapshot.done() == stage.steps();
    if (snapshot.done() < stage.slices()) {
      edit.planner().publish(live.queue(), layout, stage, snapshot.done());
    } else if (!over) {
      edit.put(live.with(edit.planner().merge(live.queue(), layout, stage)));
    }
    edit.on(live.id(), snapshot, over ? edit.completed(snapshot.id()) : new SliceQueued());
  }

  /** What the pending snapshots wait for. */
  private Set<SnapshotState.Pending> requested() {
    return checkpoint.catalog().waitingSnapshots().stream()
        .filter(SnapshotState.Pending.class::isInstance)
        .map(SnapshotState.Pending.class::cast)
        .collect(Collectors.toSet());
  }

  private Event outdatedFromNow() {
    return new Outdated(updater.executed(checkpoint.mark().position()).toString());
  }
}
