package dev.baton.coordinator.ledger;

/**
 * A point in the source's log, which holds on any server of its replica set.
 *
 * @param complete the transactions that are done, in the source's own notation
 * @param partial the transaction that is begun, or empty
 * @param skip how many rows of {@code partial} are done, counting those of every table
 * @param prepared those of {@code complete} whose rows count only when a later one commits them, so
 *     that a successor must read them again
 */
public record Position(String complete, String partial, long skip, String prepared) {
  public static Position after(String complete) {
    return new Position(complete, "", 0, "");
  }

  /** Between two transactions, with the same ones still prepared. */
  public Position movedTo(String done) {
    return new Position(done, "", 0, prepared);
  }
}
