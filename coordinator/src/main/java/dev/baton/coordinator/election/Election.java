package dev.baton.coordinator.election;

import java.util.Optional;

/**
 * Picks the one node that should try to lead. It may be wrong for a while, and two nodes may both
 * believe they were picked: only the epoch in the ledger makes a leader. No method blocks.
 */
public interface Election {
  /** Joins the election and stays in it. Called once. */
  void stand(Listener listener);

  /**
   * Gives up the seat, if this node holds it, and stays in the election. No {@code deposed}
   * follows. Other nodes get the first chance, {@code successor} before all; if none takes it, this
   * node is elected again.
   *
   * @param why handed to the successor's {@code elected}
   */
  void resign(Optional<NodeId> successor, String why);

  /** Told of changes, in order, on a thread that must not be blocked. */
  interface Listener {
    /** This node holds the seat, for the given reason, which goes into the history. */
    void elected(String why);

    /** Another node holds the seat. Merely losing touch with Keeper deposes nobody. */
    void deposed(String why);
  }
}
