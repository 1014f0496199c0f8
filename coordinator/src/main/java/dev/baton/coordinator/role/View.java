package dev.baton.coordinator.role;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Problem;
import java.util.Optional;

/**
 * A node's state at one moment, for other threads to read.
 *
 * @param ledger the newest that this node has seen as a candidate or leader
 * @param problem what the protocol is waiting for
 */
public record View(Standing standing, Ledger ledger, Optional<Problem> problem) {
  /** The name of a role. */
  public enum Standing {
    FOLLOWER,
    CANDIDATE,
    LEADER,
    STOPPED
  }

  public boolean leading() {
    return standing == Standing.LEADER;
  }
}
