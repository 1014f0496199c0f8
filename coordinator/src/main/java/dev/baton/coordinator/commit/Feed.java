package dev.baton.coordinator.commit;

import dev.baton.coordinator.ledger.Ledger;
import java.util.Optional;

/**
 * The steps that follow a ledger's committed mark. First come its pending batches, exactly as
 * recorded; one that can't be rebuilt is dropped, with all after it, by an amendment. No method
 * blocks.
 */
public interface Feed {
  /** Starts a feed for a leader. While the ledger is paused, it yields no new batches. */
  interface Factory {
    /** {@code wake} is called, on any thread, when a step is ready. */
    Feed open(Ledger from, Runnable wake);
  }

  Optional<Step> peek();

  /** Takes the step that {@link #peek} showed. */
  void take();

  /** The ledger was written, and with it the oldest {@code steps} of those taken are committed. */
  void written(Ledger ledger, int steps);

  void close();
}
