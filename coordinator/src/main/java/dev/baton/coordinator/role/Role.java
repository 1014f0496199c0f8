package dev.baton.coordinator.role;

import dev.baton.coordinator.commit.Pipeline;
import dev.baton.coordinator.ledger.LedgerClient;

/** What a node is, with the things that only such a node has. */
sealed interface Role {
  /** Waits to be elected. */
  record Follower() implements Role {}

  /** Elected, and raising the epoch. */
  record Candidate(LedgerClient client, String why) implements Role {}

  /** Holds the epoch, as far as it knows. */
  record Leader(Pipeline pipeline) implements Role {}

  /** Has left for good. */
  record Stopped() implements Role {}
}
