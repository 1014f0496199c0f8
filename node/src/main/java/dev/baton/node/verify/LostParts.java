package dev.baton.node.verify;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Entry;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.sink.Layout;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the tables that lost rows with a replica. Keeper knows of every part that any replica took,
 * so the survivors name them, also to a leader that came later: first as parts that they fail to
 * fetch, and then as parts that they gave up.
 */
final class LostParts {
  private static final long ASK_KEEPER_NANOS = Duration.ofSeconds(30).toNanos();

  private final ServerGroup group;
  private final Set<TableId> due = new TreeSet<>();
  private Map<TableId, String> stuck = Map.of();
  private Map<TableId, String> givenUp = Map.of();
  private long askKeeperAt = System.nanoTime();

  LostParts(ServerGroup group) {
    this.group = group;
  }

  /** The source tables that have lost parts since they were last {@link #mended}. */
  Set<TableId> due(Catalog catalog) {
    if (group.lacksQuorum()) {
      Server server = group.active();
      stuck = note(stuck, Fetches.stuck(server), catalog);
      if (System.nanoTime() - askKeeperAt >= 0) {
        givenUp = note(givenUp, Fetches.givenUp(server), catalog);
        askKeeperAt = System.nanoTime() + ASK_KEEPER_NANOS;
      }
    }
    // The way back of a halted table is a copy.
    due.removeIf(table -> !(catalog.tables().get(table) instanceof Entry.Live));
    return Set.copyOf(due);
  }

  void mended(TableId table) {
    due.remove(table);
  }

  private Map<TableId, String> note(
      Map<TableId, String> before, Map<TableId, String> now, Catalog catalog) {
    for (Entry.Live live : catalog.live()) {
      for (Layout layout : live.written()) {
        String parts = now.get(layout.target());
        if (parts != null && !parts.equals(before.get(layout.target()))) {
          due.add(live.id());
        }
      }
    }
    return now;
  }
}
