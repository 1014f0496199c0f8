package dev.baton.node.run;

import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Has a follower go the ways of a takeover once, since code that runs for the first time would take
 * most of a second. Writes nothing.
 */
final class Rehearsal {
  private final Parts parts;
  private boolean connected;
  private boolean done;

  Rehearsal(Parts parts) {
    this.parts = parts;
  }

  /** A node that has led needs none. */
  void skip() {
    connected = true;
    done = true;
  }

  /**
   * Given two looks at the ledger. It rehearses at once, and again when there are rows to do it on.
   */
  void consider(Ledger before, Ledger now) throws InterruptedException {
    Mark from = before.committed();
    boolean rows =
        from.rules().equals(now.committed().rules())
            && from.version().isBefore(now.committed().version());
    if (!now.paused() && (!connected || (rows && !done))) {
      connected = true;
      done = rows;
      run(rows ? before : now);
    }
  }

  private void run(Ledger ledger) throws InterruptedException {
    Mark from = ledger.committed();
    Step.Batch batch = parts.feeds().dryRun(from).orElse(new Step.Batch(from, List.of()));
    Ledger recorded =
        Ledger.ABSENT.amend(from, Set.of()).claimedBy(parts.self()).record(batch.bounds());
    parts.clickHouse().ledger.rehearse(recorded.revised(UUID.randomUUID().toString()));
    parts.clickHouse().sink.rehearse(ledger.epoch(), from.version());
  }
}
