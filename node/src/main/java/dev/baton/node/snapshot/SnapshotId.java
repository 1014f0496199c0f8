package dev.baton.node.snapshot;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** Identifies one snapshot of one table, under one leader. */
public record SnapshotId(LeaderTerm term, TableId table, SnapshotState.Running snapshot) {
  /**
   * The state of the stream. Throws {@link CancellationException} if this snapshot is not wanted
   * now.
   */
  public CommittedState committed() {
    return wanted().orElseThrow(CancellationException::new);
  }

  public Optional<CommittedState> wanted() {
    return term.committed()
        .get()
        .filter(now -> !now.ledger().paused() && now.catalog().wantsSnapshot(table, snapshot))
        // Another table of a merged target may change it.
        .filter(
            now ->
                !in(now).merged()
                    || in(now).written().stream()
                        .noneMatch(it -> now.catalog().awaitsPlan(it.target())));
  }

  /** Its table, in a state that {@link #wanted} gave. */
  TableState.Live in(CommittedState committed) {
    return (TableState.Live) Objects.requireNonNull(committed.catalog().tables().get(table));
  }

  public void report(SnapshotReports.End end) {
    term.reports().add(new SnapshotReports.Report(table, snapshot, end));
  }
}
