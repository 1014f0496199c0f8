package dev.baton.coordinator.commit;

import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Version;

/**
 * What makes an insert harmless to repeat. The server must drop it if it has seen {@code token},
 * and must refuse it unless the ledger is at {@code epoch} and its committed version is below
 * {@code end}.
 */
public record Ticket(String token, Epoch epoch, Version start, Version end) {
  /** The token leaves the epoch out, since a successor must arrive at the same one. */
  static Ticket of(String cluster, Block block, Version start, Version end, Epoch epoch) {
    String token =
        "%s/%s/%s-%s/%s".formatted(cluster, block.table(), start, end, block.digest().hex());
    return new Ticket(token, epoch, start, end);
  }
}
