package dev.baton.node.clickhouse.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.StreamName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Tells whether a shared target may have forgotten the tokens of one source's pending batches.
 * Other sources go on inserting while that one waits for MySQL, and each of their blocks takes a
 * place in the deduplication window. The row {@code NAME:SOURCE/replay} has the targets' block
 * counts from when the wait began, for any later leader.
 */
public final class ReplayWindow {
  private static final String BLOCKS =
      "SELECT database, table, if(startsWith(any(kind), 'Replicated'), sum(last), max(last)) FROM"
          + " (SELECT database, table, any(engine) AS kind, max(max_block_number) AS last FROM system.parts"
          + " WHERE database IN (%s) GROUP BY database, table, partition_id) GROUP BY database, table";

  /** {@code counter} is the committed one, which names the wait. */
  record Stored(
      @JsonProperty("counter") long counter, @JsonProperty("blocks") Map<String, Long> blocks) {}

  private final KeeperMapRow row;
  private final Supplier<List<Server>> servers;
  private Optional<Version> waitingAt = Optional.empty();
  private boolean noted;

  /** {@code servers} gives one of each shard. */
  public ReplayWindow(
      StreamName stream,
      ServerGroup ledgerServers,
      TableId ledger,
      Supplier<List<Server>> servers) {
    this.row = new KeeperMapRow(stream + "/replay", ledgerServers, ledger);
    this.servers = servers;
  }

  /** Called each second by a leader. Notes the counts once pending batches have stood still. */
  public void watch(CommittedState now) {
    Ledger ledger = now.ledger();
    Optional<Version> before = waitingAt;
    waitingAt = Optional.of(ledger.committed().version()).filter(it -> !ledger.pending().isEmpty());
    if (waitingAt.isEmpty() || !waitingAt.equals(before)) {
      noted = false;
    } else if (!noted) {
      ElectionRow.Value found = row.read();
      if (stored(found, ledger).isEmpty()) {
        found =
            row.swap(
                found.revision(),
                Json.write(new Stored(waitingAt.get().value(), blocks(ledger, now.catalog()))));
      }
      noted = stored(found, ledger).isPresent();
    }
  }

  /** Whether half a window has passed since then. */
  public boolean mayHavePassed(Ledger ledger, Catalog catalog) {
    return stored(row.read(), ledger)
        .filter(
            then ->
                blocks(ledger, catalog).entrySet().stream()
                    .anyMatch(
                        now ->
                            now.getValue() - then.blocks().getOrDefault(now.getKey(), 0L)
                                > Deduplication.WINDOW / 2))
        .isPresent();
  }

  private static Optional<Stored> stored(ElectionRow.Value value, Ledger ledger) {
    return Optional.of(value)
        .filter(it -> it.revision() > 0)
        .map(it -> Json.read(it.text(), Stored.class))
        .filter(it -> it.counter() == ledger.committed().version().value());
  }

  /**
   * For each target of the pending batches on each shard, a number that each of its blocks raises.
   */
  private Map<String, Long> blocks(Ledger ledger, Catalog catalog) {
    Set<TableId> queues =
        ledger.pending().stream()
            .flatMap(it -> it.digests().keySet().stream())
            .collect(Collectors.toSet());
    Set<TableId> targets =
        catalog.live().stream()
            .filter(live -> queues.contains(live.queue()))
            .flatMap(live -> live.snapshots().keySet().stream())
            .collect(Collectors.toSet());
    Map<String, Long> blocks = new HashMap<>();
    for (Server server : targets.isEmpty() ? List.<Server>of() : servers.get()) {
      for (List<String> row :
          server.select(
              BLOCKS.formatted(Sql.texts(targets.stream().map(TableId::database).toList())))) {
        TableId table = new TableId(row.get(0), row.get(1));
        if (targets.contains(table)) {
          blocks.put(server.capabilities().shard() + "/" + table, Long.valueOf(row.get(2)));
        }
      }
    }
    return blocks;
  }
}
