package dev.baton.coordinator.ledger;

/**
 * A point in the source's log, which holds on any server of its replica set.
 *
 * @param complete the transactions that are done, in the source's own notation
 * @param partial the transaction that is begun, or empty
 * @param skip how many rows of {@code partial} are done, counting those of every table
 */
public record Position(String complete, String partial, long skip) {
  public static Position after(String complete) {
    return new Position(complete, "", 0);
  }
}
