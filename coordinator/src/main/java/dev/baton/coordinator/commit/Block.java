package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.table.TableId;
import java.util.function.Consumer;

/** One table's rows of one batch, ready to send. */
public interface Block {
  TableId table();

  Digest digest();

  /** Inserts the same bytes with the same settings each time. Doesn't block; answers once. */
  void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer);

  /**
   * Uploads all but the end of its insert, so that the next {@link #send} through that replica only
   * has to finish it. Stores nothing, and doesn't block.
   *
   * @return false if it is too small to gain by that
   */
  boolean uploadAhead(Replica via, Ticket ticket);

  /** Gives up an upload that no {@link #send} has finished. */
  void cancelUpload();

  /** Stores it in the spool, for its target to get later. Doesn't block; answers once. */
  void spool(Replica via, Ticket ticket, Consumer<Outcome<Spooled>> answer);

  /** Whether the catalog has work queued for its table, so that it must go to the spool. */
  boolean isBehind();

  /** Whether its insert has made no progress for longer than other tables should wait. */
  boolean isStalled();
}
