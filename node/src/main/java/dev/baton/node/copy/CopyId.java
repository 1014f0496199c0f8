package dev.baton.node.copy;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.CopyReports;
import dev.baton.node.catalog.Entry;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** One copy of one table, under one leader. */
public record CopyId(Term term, TableId table, Copy.Running copy) {
  /**
   * The state of the stream. Throws {@link CancellationException} if this copy is not wanted now.
   */
  public Committed committed() {
    return wanted().orElseThrow(CancellationException::new);
  }

  public Optional<Committed> wanted() {
    return term.committed()
        .get()
        .filter(now -> !now.ledger().paused() && now.catalog().copying(table, copy));
  }

  /** Its table, in a state that {@link #wanted} gave. */
  Entry.Live in(Committed committed) {
    return (Entry.Live) Objects.requireNonNull(committed.catalog().tables().get(table));
  }

  public void report(CopyReports.End end) {
    term.reports().add(new CopyReports.Report(table, copy, end));
  }
}
