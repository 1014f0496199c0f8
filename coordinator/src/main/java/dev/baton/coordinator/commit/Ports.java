package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Loop;
import dev.baton.coordinator.io.Route;
import dev.baton.coordinator.ledger.LedgerClient;
import dev.baton.coordinator.ledger.LedgerStore;
import java.util.function.Supplier;

/**
 * Everything outside that the protocol uses.
 *
 * @param ledgerRoute leads to the servers that hold the ledger
 * @param targetRoute leads to the servers that hold the tables; the same loop drives both
 */
public record Ports(
    LedgerStore store,
    Route ledgerRoute,
    Route targetRoute,
    Feed.Factory feeds,
    Supplier<String> writeIds) {
  public Loop loop() {
    return ledgerRoute.loop();
  }

  public LedgerClient newLedgerClient() {
    return new LedgerClient(store, ledgerRoute, writeIds);
  }
}
