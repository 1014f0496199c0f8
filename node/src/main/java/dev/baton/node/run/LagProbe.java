package dev.baton.node.run;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.node.batch.BinlogFeed;
import dev.baton.node.batch.DryRun;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.BinlogReader;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.Source;
import java.time.Duration;

/**
 * While the stream stands, reads from the binlog when the first waiting transaction was committed.
 * A node that started later has no other way to know the lag.
 */
final class LagProbe {
  private static final long PATIENCE_NANOS = Duration.ofSeconds(10).toNanos();
  private static final long RETRY_NANOS = Duration.ofMinutes(1).toNanos();

  private final Parts parts;
  private String tried = "";
  private long retryAt = System.nanoTime();

  LagProbe(Parts parts) {
    this.parts = parts;
  }

  void consider(Ledger ledger) throws InterruptedException {
    String committed = ledger.committed().position().complete();
    boolean stands =
        ledger.paused() || parts.feeds().current().flatMap(BinlogFeed::problem).isPresent();
    if (stands
        && !ledger.committed().equals(Mark.NONE)
        && parts.source().outage().isEmpty()
        && parts.lag().lacksNext(committed)
        && (!committed.equals(tried) || System.nanoTime() - retryAt >= 0)) {
      tried = committed;
      retryAt = System.nanoTime() + RETRY_NANOS;
      long micros = commitMicrosAfter(GtidSet.parse(committed));
      if (micros > 0) {
        parts.lag().next(committed, micros);
      }
    }
  }

  /** If that transaction is purged, the oldest that is left stands in. 0 if there is no telling. */
  private long commitMicrosAfter(GtidSet committed) throws InterruptedException {
    Source.Choice source = parts.source().choose(committed);
    GtidSet passed = committed.plus(source.state().purged());
    if (passed.containsAll(source.state().executed())) {
      return 0;
    }
    long end = System.nanoTime() + PATIENCE_NANOS;
    try (BinlogReader reader =
        BinlogReader.open(source.server(), passed.toString(), DryRun.LIMITS)) {
      while (System.nanoTime() - end < 0) {
        for (BinlogEvent event : reader.poll(end - System.nanoTime())) {
          if (event.commitMicros() > 0) {
            return event.commitMicros();
          }
        }
      }
    }
    return 0;
  }
}
