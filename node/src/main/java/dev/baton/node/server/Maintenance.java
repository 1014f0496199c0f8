package dev.baton.node.server;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.targets.Layout;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Parallel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What the leader does in ClickHouse beside the stream. Each method is one background task's step.
 */
final class Maintenance {
  private static final Duration SYNC_EVERY = Duration.ofSeconds(5);

  /** Each request that a load balancer hands to another server leaves an error in its log. */
  private static final Duration BALANCED_SYNC_EVERY = Duration.ofSeconds(30);

  /** A takeover has the servers to itself. */
  private static final Duration FIRST_PRUNING = Duration.ofSeconds(5);

  private static final Duration PRUNE_EVERY = Duration.ofHours(1);

  private final ClickHouseServices clickHouse;
  private final Supplier<Optional<CommittedState>> committed;
  private Deadline nextSync = Deadline.now();
  private Deadline nextPruning = Deadline.after(FIRST_PRUNING);

  /** {@code committed} is empty unless this node leads. */
  Maintenance(ClickHouseServices clickHouse, Supplier<Optional<CommittedState>> committed) {
    this.clickHouse = clickHouse;
    this.committed = committed;
  }

  /** How often replicas are synced, and working tables swept. */
  Duration interval() {
    return clickHouse.targetServers.isBalanced() ? BALANCED_SYNC_EVERY : SYNC_EVERY;
  }

  /** Brings the tables to the replicas that lack them, at once if one has come back. */
  void syncReplicas() throws InterruptedException {
    CommittedState now = betweenSchemaChanges().orElse(null);
    List<DdlService> shards = now == null ? List.of() : shards(now);
    if (now != null
        && (nextSync.hasPassed() || shards.stream().anyMatch(it -> it.isSyncDue(now.ledger())))) {
      List<Layout> layouts = now.catalog().layouts();
      Set<TableId> unsettled = now.catalog().backlogs().unsettled();
      BooleanSupplier stillWanted =
          () ->
              betweenSchemaChanges()
                  .map(CommittedState::catalog)
                  .filter(
                      it ->
                          it.layouts().equals(layouts)
                              && it.backlogs().unsettled().equals(unsettled))
                  .isPresent();
      Parallel.each(
          shards, shard -> () -> shard.syncReplicas(layouts, unsettled, now.ledger(), stillWanted));
      nextSync = Deadline.after(interval());
    }
  }

  /** Drops the working tables that are no longer needed. */
  void sweepWorkingTables() {
    betweenSchemaChanges()
        .ifPresent(
            now -> {
              Set<TableId> erased =
                  EraseWatch.in(now.catalog()).stream()
                      .map(it -> it.layout().target())
                      .collect(Collectors.toSet());
              shards(now)
                  .forEach(
                      shard ->
                          shard
                              .working()
                              .sweep(
                                  now.catalog()::stages,
                                  !now.catalog().backlogs().plans().isEmpty(),
                                  erased,
                                  now.ledger()));
            });
  }

  private List<DdlService> shards(CommittedState now) {
    return clickHouse.ddlService.reachableShards(now.catalog().shards());
  }

  /** Deletes the rows of Baton's own tables that nothing reads any more. */
  void pruneHistory() {
    CommittedState now = committed.get().orElse(null);
    if (now == null) {
      nextPruning = Deadline.after(FIRST_PRUNING);
    } else if (nextPruning.hasPassed()) {
      clickHouse.history.prune(now.ledger().committed().catalogId());
      clickHouse.snapshots.prune(() -> committed.get().map(CommittedState::catalog));
      clickHouse.events.prune();
      nextPruning = Deadline.after(PRUNE_EVERY);
    }
  }

  /** Makes up for a history table that somebody has emptied. */
  void restoreHistory() {
    committed
        .get()
        .ifPresent(now -> clickHouse.history.restore(now.ledger().committed().catalogId()));
  }

  /** Deletes the spooled blocks that their targets have. */
  void pruneSpool() {
    committed.get().ifPresent(clickHouse.spool::prune);
  }

  private Optional<CommittedState> betweenSchemaChanges() {
    return committed.get().filter(now -> !now.catalog().ddlPlan().hasSteps());
  }
}
