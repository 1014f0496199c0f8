package dev.baton.node.clickhouse.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.TokenWindow;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.StreamName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Counts the blocks that shared targets take while one source's inserts wait to be repeated, as
 * when it is paused, has lost MySQL, or a view refuses its rows. The row {@code NAME:SOURCE/replay}
 * has the counts from when each wait began, for any later leader.
 */
public final class ReplayWindow implements TokenWindow {
  private static final String BLOCKS =
      "SELECT database, table, if(startsWith(any(kind), 'Replicated'), sum(last), max(last)) FROM"
          + " (SELECT database, table, any(engine) AS kind, max(max_block_number) AS last FROM system.parts"
          + " WHERE database IN (%s) GROUP BY database, table, partition_id) GROUP BY database, table";

  /** By wait, the count of each of its targets on each shard. */
  record Stored(@JsonProperty("waits") Map<String, Map<String, Long>> waits) {}

  private final KeeperMapRow row;
  private final Supplier<List<Server>> servers;
  private Set<String> lastWaits = Set.of();
  private volatile Set<String> passed = Set.of();

  /** {@code servers} gives one of each shard. */
  public ReplayWindow(
      StreamName stream,
      ServerGroup ledgerServers,
      TableId ledger,
      Supplier<List<Server>> servers) {
    this.row = new KeeperMapRow(stream + "/replay", ledgerServers, ledger);
    this.servers = servers;
  }

  /** A wait is noted once it has lasted from one call to the next. */
  @Override
  public void watch(CommittedState now) {
    Map<String, Set<TableId>> waits = waits(now);
    Map<String, Set<TableId>> lasting = Maps.filterKeys(waits, lastWaits::contains);
    lastWaits = waits.keySet();
    if (lasting.isEmpty()) {
      return;
    }
    ElectionRow.Value found = row.read();
    Map<String, Map<String, Long>> noted = Maps.filterKeys(stored(found), waits::containsKey);
    Map<String, Map<String, Long>> counts = counts(lasting);
    passed = passed(noted, counts);
    noted.forEach((wait, then) -> counts.computeIfAbsent(wait, it -> new HashMap<>()).putAll(then));
    if (!counts.equals(noted)) {
      ElectionRow.Value unused = row.swap(found.revision(), Json.write(new Stored(counts)));
    }
  }

  @Override
  public boolean mayHavePassed(CommittedState now) {
    Map<String, Map<String, Long>> noted = stored(row.read());
    return !passed(noted, counts(Maps.filterKeys(waits(now), noted::containsKey))).isEmpty();
  }

  @Override
  public boolean hasPassed(Backlog backlog) {
    return passed.contains(wait(backlog));
  }

  /** The waits in which half a window has passed. */
  private static Set<String> passed(
      Map<String, Map<String, Long>> then, Map<String, Map<String, Long>> now) {
    return Set.copyOf(
        Maps.filterEntries(
                now,
                wait ->
                    wait.getValue().entrySet().stream()
                        .anyMatch(
                            count ->
                                count.getValue()
                                        - then.getOrDefault(wait.getKey(), Map.of())
                                            .getOrDefault(count.getKey(), count.getValue())
                                    > Deduplication.WINDOW / 2))
            .keySet());
  }

  private static Map<String, Map<String, Long>> stored(ElectionRow.Value value) {
    return value.revision() == 0 ? Map.of() : Json.read(value.text(), Stored.class).waits();
  }

  /**
   * The inserts that may have been sent, each under a name that lasts until it is done, with their
   * targets.
   */
  private static Map<String, Set<TableId>> waits(CommittedState now) {
    Map<String, Set<TableId>> waits = new HashMap<>();
    Catalog catalog = now.catalog();
    if (!now.ledger().pending().isEmpty()) {
      waits.put(
          "batches after " + now.ledger().committed().version(),
          targets(
              catalog,
              now.ledger().pending().stream()
                  .flatMap(it -> it.digests().keySet().stream())
                  .collect(Collectors.toSet())));
    }
    catalog.backlogs().spooled().stream()
        .filter(Backlog::hasRange)
        .forEach(it -> waits.put(wait(it), targets(catalog, Set.of(it.table()))));
    catalog
        .backlogs()
        .publishing()
        .forEach(
            it ->
                waits.put(
                    "plan %s of %s".formatted(it.at(), new TreeSet<>(it.plan().sources())),
                    it.plan().names()));
    return waits;
  }

  private static String wait(Backlog backlog) {
    return "blocks of %s after %s".formatted(backlog.table(), backlog.written());
  }

  private static Set<TableId> targets(Catalog catalog, Set<TableId> queues) {
    return catalog.live().stream()
        .filter(live -> queues.contains(live.queue()))
        .flatMap(live -> live.snapshots().keySet().stream())
        .collect(Collectors.toSet());
  }

  private Map<String, Map<String, Long>> counts(Map<String, Set<TableId>> waits) {
    Table<TableId, String, Long> blocks =
        blocks(waits.values().stream().flatMap(Set::stream).collect(Collectors.toSet()));
    Map<String, Map<String, Long>> counts = new HashMap<>();
    waits.forEach(
        (wait, targets) -> {
          Map<String, Long> own = new HashMap<>();
          targets.forEach(
              target ->
                  blocks
                      .row(target)
                      .forEach((shard, count) -> own.put(shard + "/" + target, count)));
          counts.put(wait, own);
        });
    return counts;
  }

  /** For each target on each shard, a number that each of its blocks raises. */
  private Table<TableId, String, Long> blocks(Set<TableId> targets) {
    Table<TableId, String, Long> blocks = HashBasedTable.create();
    for (Server server : targets.isEmpty() ? List.<Server>of() : servers.get()) {
      targets.forEach(table -> blocks.put(table, server.capabilities().shard(), 0L));
      for (List<String> row :
          server.select(
              BLOCKS.formatted(Sql.texts(targets.stream().map(TableId::database).toList())))) {
        TableId table = new TableId(row.get(0), row.get(1));
        if (targets.contains(table)) {
          blocks.put(table, server.capabilities().shard(), Long.valueOf(row.get(2)));
        }
      }
    }
    return blocks;
  }
}
