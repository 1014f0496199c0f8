package dev.baton.coordinator.ledger;

import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import java.util.function.Consumer;

/**
 * Where the ledger is kept. Neither method blocks; each answers once, on any thread. Reads may be
 * stale. A missing row reads as {@link Ledger#ABSENT}; a row of a newer format is an unknown
 * outcome whose problem says so.
 */
public interface LedgerStore {
  void read(Replica via, Consumer<Outcome<Ledger>> answer);

  /** Stores {@code next} if the row is at the revision before it; then, either way, reads it. */
  void swap(Replica via, Ledger next, Consumer<Outcome<Ledger>> answer);
}
