package dev.baton.coordinator.simulation;

/** A part of the protocol that the fakes take away, to show that the checks notice. */
enum Sabotage {
  NONE,
  /** The ledger forgets pending batches. */
  NO_RECORD,
  /** The tables ignore tokens. */
  NO_TOKEN,
  /** The ledger takes any write. */
  NO_COMPARE_AND_SET,
  /** The tables ignore the fence. */
  NO_FENCE,
  /** The tables ignore the half of the fence that stops a leader's own late insert. */
  NO_VERSION_FENCE,
  /** A table acknowledges a block that it did not store. */
  FALSE_ACKNOWLEDGEMENT,
  /** A block that waits for a failing quorum is acknowledged twice, though it is discarded. */
  NO_CONFIRMATION,
  /** A block that is uploaded ahead is inserted at once. */
  UPLOAD_NOT_HELD,
  /** The spool acknowledges a block that it did not store. */
  SPOOL_LOSES_BLOCKS,
  /** Blocks ignore their catalog's backlog. */
  NEVER_BEHIND,
  /** Blocks never say that their insert stalls. */
  NEVER_STALLED,
  /** An amendment is made before the steps ahead of it are committed. */
  EARLY_AMENDMENT,
  /** A pending batch is dropped although one of its tables has a backlog. */
  ABANDONED_WITH_BACKLOG,
  /** A new backlog includes what the spool holds from before its first block. */
  STRAYS_DRAINED,
  /** A backlog's first range is one insert, under a new token. */
  MERGED_FIRST_RANGE,
  /** A merged insert takes all that is committed, and not the range that the catalog fixes. */
  RANGE_NOT_FIXED,
  /** A drain's inserts have no fence. */
  NO_DRAIN_FENCE,
  /** A drain's inserts are fenced by the epoch alone. */
  NO_CATALOG_FENCE,
  /** A drain believes the first acknowledgement. */
  NO_DRAIN_CONFIRMATION,
  /** The election never fills an empty seat again. */
  NO_SUCCESSOR
}
