package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.table.TableId;
import java.util.function.Consumer;

/** One table's rows of one batch, ready to send. */
public interface Block {
  TableId table();

  Digest digest();

  /** Inserts the same bytes with the same settings each time. Doesn't block; answers once. */
  void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer);
}
