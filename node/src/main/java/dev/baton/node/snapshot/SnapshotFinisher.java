package dev.baton.node.snapshot;

import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Threads;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Completes the snapshots whose rows have all been read, and reports how each ended. For one
 * thread.
 */
final class SnapshotFinisher {
  /**
   * Each report costs an amendment, which stops the stream for a moment and turns away the copied
   * rows that are on their way. So reports are gathered, for this many of {@link RangeSizing}'s
   * intervals.
   */
  private static final int GATHER = 4;

  private final SnapshotQueue queue;
  private final SnapshotServices services;
  private final Map<TableSnapshot, SnapshotCleanup> completions = new HashMap<>();
  private final Map<TableSnapshot, SnapshotReports.End> unreported = new HashMap<>();
  private final Set<TableSnapshot> ended = new HashSet<>();
  private final Executor longSteps = Threads.pool("snapshot-compare", 2);
  private Deadline nextReport = Deadline.now();

  SnapshotFinisher(SnapshotQueue queue, SnapshotServices services) {
    this.queue = queue;
    this.services = services;
  }

  void round() {
    Set<TableSnapshot> snapshots = new LinkedHashSet<>(queue.snapshots());
    completions.keySet().retainAll(snapshots);
    ended.retainAll(snapshots);
    for (TableSnapshot snapshot : snapshots) {
      if (snapshot.isRead() && !ended.contains(snapshot)) {
        completions
            .computeIfAbsent(snapshot, it -> new SnapshotCleanup(it, services, longSteps))
            .poll()
            .ifPresent(
                end -> {
                  ended.add(snapshot);
                  unreported.put(snapshot, end);
                });
      }
      if (!unreported.isEmpty() && (ended.size() == snapshots.size() || nextReport.hasPassed())) {
        unreported.forEach((over, end) -> over.id.report(end));
        unreported.clear();
        nextReport = Deadline.after(queue.sizing().interval().multipliedBy(GATHER));
      }
    }
  }
}
