package dev.baton.node.clickhouse.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.StreamName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Tells whether a shared target may have forgotten the tokens of inserts that one source has yet to
 * repeat. Other sources go on inserting while that one is paused or waits for MySQL, and each of
 * their blocks takes a place in the deduplication window. The row {@code NAME:SOURCE/replay} has
 * the targets' block counts from when the wait began, for any later leader.
 */
public final class ReplayWindow {
  private static final String BLOCKS =
      "SELECT database, table, if(startsWith(any(kind), 'Replicated'), sum(last), max(last)) FROM"
          + " (SELECT database, table, any(engine) AS kind, max(max_block_number) AS last FROM system.parts"
          + " WHERE database IN (%s) GROUP BY database, table, partition_id) GROUP BY database, table";

  /** {@code at} names the wait, by the committed counter and catalog id. */
  record Stored(@JsonProperty("at") String at, @JsonProperty("blocks") Map<String, Long> blocks) {}

  private final KeeperMapRow row;
  private final Supplier<List<Server>> servers;
  private String waitingAt = "";
  private Set<TableId> noted = Set.of();

  /** {@code servers} gives one of each shard. */
  public ReplayWindow(
      StreamName stream,
      ServerGroup ledgerServers,
      TableId ledger,
      Supplier<List<Server>> servers) {
    this.row = new KeeperMapRow(stream + "/replay", ledgerServers, ledger);
    this.servers = servers;
  }

  /** Called each second by a leader. Notes the counts once such inserts have stood still. */
  public void watch(CommittedState now) {
    Ledger ledger = now.ledger();
    String before = waitingAt;
    waitingAt = ledger.paused() || !ledger.pending().isEmpty() ? at(ledger) : "";
    if (waitingAt.isEmpty() || !waitingAt.equals(before)) {
      noted = Set.of();
      return;
    }
    Set<TableId> targets = targets(ledger, now.catalog());
    if (!noted.containsAll(targets)) {
      ElectionRow.Value found = row.read();
      Map<String, Long> blocks = blocks(targets);
      blocks.putAll(stored(found, ledger));
      if (stored(row.swap(found.revision(), Json.write(new Stored(waitingAt, blocks))), ledger)
          .equals(blocks)) {
        noted = targets;
      }
    }
  }

  /** Whether half a window has passed since then. */
  public boolean mayHavePassed(Ledger ledger, Catalog catalog) {
    Map<String, Long> then = stored(row.read(), ledger);
    return !then.isEmpty()
        && blocks(targets(ledger, catalog)).entrySet().stream()
            .anyMatch(
                now ->
                    now.getValue() - then.getOrDefault(now.getKey(), now.getValue())
                        > Deduplication.WINDOW / 2);
  }

  private static String at(Ledger ledger) {
    return ledger.committed().version() + " " + ledger.committed().catalogId().id();
  }

  private static Map<String, Long> stored(ElectionRow.Value value, Ledger ledger) {
    return Optional.of(value)
        .filter(it -> it.revision() > 0)
        .map(it -> Json.read(it.text(), Stored.class))
        .filter(it -> it.at().equals(at(ledger)))
        .map(Stored::blocks)
        .orElse(Map.of());
  }

  /** Those of the pending batches, and of the backlogs. */
  private static Set<TableId> targets(Ledger ledger, Catalog catalog) {
    Set<TableId> queues = new HashSet<>(catalog.backlogs().inserting());
    ledger.pending().forEach(it -> queues.addAll(it.digests().keySet()));
    return catalog.live().stream()
        .filter(live -> queues.contains(live.queue()))
        .flatMap(live -> live.snapshots().keySet().stream())
        .collect(Collectors.toSet());
  }

  /** For each target on each shard, a number that each of its blocks raises. */
  private Map<String, Long> blocks(Set<TableId> targets) {
    Map<String, Long> blocks = new HashMap<>();
    for (Server server : targets.isEmpty() ? List.<Server>of() : servers.get()) {
      targets.forEach(table -> blocks.put(server.capabilities().shard() + "/" + table, 0L));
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
