package dev.baton.coordinator.simulation;

/** What the {@link Checker} holds the protocol to. */
enum Promise {
  /**
   * Each committed change is in its table, unless the ledger shows that table refused or halted.
   */
  NOTHING_LOST,
  /** A change is inserted once, and once more only for each time that its batch was abandoned. */
  INSERTED_ONCE,
  /** A token stands for one block, and a version for one change. */
  NOTHING_REUSED,
  /** No block is sent before the ledger holds it. */
  RECORDED_FIRST,
  /** Only the node that claimed the current epoch gets a write or an insert through. */
  DEPOSED_IS_HARMLESS,
  /** No more batches are pending than the limit allows. */
  BOUNDED,
  /** A pause begins and ends only on request, outlives its leader, and admits no new batch. */
  PAUSE_HOLDS,
  /** What a node's view and its feed are told has been stored. */
  TRUTHFUL,
  /** The production code throws nothing. */
  NO_EXCEPTION,
  /** Once faults stop, one node leads and commits everything. */
  LIVE
}
