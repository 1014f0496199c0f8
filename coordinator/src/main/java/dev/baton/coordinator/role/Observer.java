package dev.baton.coordinator.role;

import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;

/** Told what a coordinator does, on its loop. Must not block. */
public interface Observer {
  /** This node has raised the epoch, after being elected for the given reason. */
  void tookOver(Epoch epoch, String why);

  /** Another node has raised the epoch over this one's. */
  void overtaken(Ledger found);
}
