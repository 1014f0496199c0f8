package dev.baton.node.snapshot;

import com.google.common.collect.Lists;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.store.SnapshotProgressStore;
import dev.baton.node.targets.RowRetention;
import dev.baton.node.util.Backoff;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Adds new snapshots to the snapshot queue, resuming where earlier leaders left them, and records
 * their progress. It asks and writes for many tables at once. For one thread.
 */
final class ProgressRecorder {
  private static final int AT_ONCE = 250;

  private final SnapshotQueue queue;
  private final SnapshotServices services;

  /** How many ranges of each snapshot the log knows to be finished. */
  private final Map<TableSnapshot, Long> recorded = new HashMap<>();

  private final Backoff backoff = Backoff.fixed(Duration.ofSeconds(1));
  private Deadline nextRecord = Deadline.now();

  ProgressRecorder(SnapshotQueue queue, SnapshotServices services) {
    this.queue = queue;
    this.services = services;
  }

  Optional<Problem> trouble() {
    return backoff.problem();
  }

  void round() {
    List<SnapshotId> fresh = queue.refresh();
    if (!backoff.isDue()) {
      return;
    }
    try {
      for (List<SnapshotId> some : Lists.partition(fresh, AT_ONCE)) {
        admit(some);
      }
      if (nextRecord.hasPassed()) {
        record();
      }
      backoff.succeeded();
    } catch (ProblemException e) {
      backoff.failed(e.problem());
    }
  }

  private void admit(List<SnapshotId> fresh) {
    Map<SnapshotId, TableState.Live> tables = new LinkedHashMap<>();
    fresh.forEach(
        id ->
            id.term()
                .committed()
                .get()
                .filter(now -> now.catalog().wantsSnapshot(id.table(), id.snapshot()))
                .ifPresent(now -> tables.put(id, id.in(now))));
    if (tables.isEmpty()) {
      return;
    }
    List<SnapshotId> ids = List.copyOf(tables.keySet());
    Set<TableId> staged =
        services
            .target()
            .needStaging(
                tables.values().stream()
                    .collect(
                        Collectors.toMap(TableState.Live::layout, TableState.Live::sourceColumns)));
    Map<String, SnapshotProgressStore.Progress> earlier =
        services.log().read(ids.stream().map(SnapshotId::snapshot).toList());
    Map<TableId, Long> estimates =
        SizeEstimates.rows(services.source(), ids.stream().map(SnapshotId::table).toList());
    List<TableSnapshot> snapshots = new ArrayList<>();
    for (SnapshotId id : ids) {
      TableState.Live table = Objects.requireNonNull(tables.get(id));
      SnapshotProgressStore.Progress from =
          earlier.getOrDefault(
              id.snapshot().id(),
              SnapshotProgressStore.Progress.none(
                  staged.contains(table.layout().target()) || keepsHistory(id, table)));
      TableSnapshot snapshot =
          new TableSnapshot(
              id,
              from,
              estimates.getOrDefault(id.table(), 0L),
              services.source(),
              from.staged()
                  ? services
                      .target()
                      .rowStaging(table.layout(), table.planned(), id.snapshot().id())
                  : null);
      // The bounds of its ranges would give away what is hashed. A node of format 1 can't go on
      // from a staging table, and starts again if it finds no progress.
      if (!table.layout().mapping().hashesAny(table.definition().key())
          && (!from.staged() || services.allUpgraded().getAsBoolean())) {
        recorded.put(snapshot, from.finished());
      }
      snapshots.add(snapshot);
    }
    queue.add(snapshots);
  }

  /**
   * Deleting a row would bring back its version from before Baton, so such a target gets
   * tombstones.
   */
  private static boolean keepsHistory(SnapshotId id, TableState.Live table) {
    return id.term()
        .committed()
        .get()
        .map(now -> now.catalog().retention(id.table()))
        .filter(it -> it == RowRetention.HISTORY && it.upTo(table.layout()) >= 0)
        .isPresent();
  }

  private void record() {
    recorded.keySet().retainAll(new HashSet<>(queue.snapshots()));
    List<TableSnapshot> moved =
        recorded.entrySet().stream()
            .filter(known -> known.getKey().plan.finished() > known.getValue())
            .map(Map.Entry::getKey)
            .toList();
    for (List<TableSnapshot> some : Lists.partition(moved, AT_ONCE)) {
      List<SnapshotProgressStore.Line> lines =
          some.stream()
              .map(
                  snapshot ->
                      new SnapshotProgressStore.Line(
                          snapshot.id.table(), snapshot.id.snapshot(), snapshot.plan.progress()))
              .toList();
      services.log().record(lines);
      for (int i = 0; i < some.size(); i++) {
        recorded.put(some.get(i), lines.get(i).progress().finished());
      }
      nextRecord = Deadline.after(queue.sizing().interval());
    }
  }
}
