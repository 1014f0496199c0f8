package dev.baton.node.clickhouse.ddl;

import com.google.common.base.Stopwatch;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.ShardSql;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Parallel;
import dev.baton.node.util.Poll;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Runs a {@link DdlStep.Reshard}. No statement swaps a table on all shards at once, but one does
 * change what a server's Distributed table reads. So readers get the rows either all as they lay,
 * or all as they will lie.
 */
record Resharding(DdlStep.Reshard step, List<DdlExecutor> shards, DdlPlan plan) {
  private static final String WHOLE =
      "skip_unavailable_shards = 0, optimize_skip_unused_shards = 0, parallel_distributed_insert_select = 0";

  private static final Duration FOR_READERS = Duration.ofSeconds(10);
  private static final String READERS =
      "SELECT 1 FROM system.processes WHERE is_initial_query AND query_kind = 'Select' AND elapsed * 1000 >= %d AND query_id != queryID()";

  void run() throws InterruptedException {
    DdlStep.Create via = step.via();
    if (!has(laterMarkers()::contains).contains(true)) {
      move();
    }
    Parallel.each(
        shards,
        shard ->
            () ->
                shard.perform(
                    new DdlStep.Retire(via.source(), via.target(), via.marker(), false), plan));
  }

  /** A query may reach any replica, so readers are led only to a table that all have whole. */
  private void move() throws InterruptedException {
    DdlStep.Create rebuild = step.rebuild();
    DdlStep.Create via = step.via();
    List<Boolean> swapped = has(rebuild.marker()::sameTable);
    if (!swapped.contains(true)) {
      requireAllRows(rebuild.target(), rebuild.replaces());
      PlanRun.create(shards, this::gathering);
    }
    if (swapped.contains(false)) {
      requireAllRows(via.target(), via.marker());
      Parallel.each(
          shards,
          shard ->
              () -> new DistributedTables(shard.group()).redirect(rebuild.target(), via.target()));
      awaitReaders();
      PlanRun.create(shards, shard -> rebuild);
    }
    requireAllRows(rebuild.target(), rebuild.marker());
    Parallel.each(
        shards,
        shard ->
            () -> new DistributedTables(shard.group()).follow(List.of(rebuild.target()), Map.of()));
    awaitReaders();
  }

  /** For each shard, whether the target has such a marker on any of its servers. */
  private List<Boolean> has(Predicate<Marker> wanted) throws InterruptedException {
    return Parallel.map(
        shards,
        shard ->
            shard.servers().stream()
                .anyMatch(
                    server ->
                        TargetTables.marker(server, step.rebuild().target())
                            .filter(wanted)
                            .isPresent()));
  }

  /** When a plan is run again, its later steps may be done. */
  private Set<Marker> laterMarkers() {
    return DdlPlan.markers(
        plan.steps().subList(plan.steps().indexOf(step) + 1, plan.steps().size()));
  }

  /**
   * A query that has begun may have yet to open, on each shard, the tables that its Distributed
   * table named then.
   */
  private void awaitReaders() throws InterruptedException {
    Stopwatch since = Stopwatch.createStarted();
    Deadline deadline = Deadline.after(FOR_READERS);
    for (DdlExecutor shard : shards) {
      for (Server server : shard.group().healthy()) {
        boolean unused =
            Poll.until(
                deadline,
                () -> server.select(READERS.formatted(since.elapsed().toMillis())).isEmpty());
      }
    }
  }

  /**
   * ClickHouse chooses which replica of a shard it reads. No rows come meanwhile, so those that
   * have caught up stay so.
   */
  private void requireAllRows(TableId table, Marker marker) throws InterruptedException {
    Parallel.each(shards, shard -> () -> requireAllRows(shard, table, marker));
  }

  private void requireAllRows(DdlExecutor shard, TableId target, Marker marker) {
    ServerGroup group = shard.group();
    if (!group.allAnswer()) {
      throw DdlExecutor.waiting(
          "the rows of %s move to other shards only while all replicas answer"
              .formatted(step.rebuild().target()));
    }
    shard.bring(target, marker);
    for (Server server : group.alive()) {
      if (server.topology().weights().size() < shards.size()
          || !DdlExecutor.requireAltered(server, target, marker).equals(Optional.of(marker))
          || TargetTables.isMutating(server, target)) {
        throw DdlExecutor.waiting(
            "%s does not yet have %s and the shards as the other servers do"
                .formatted(server, target));
      }
      ReplicatedTables.requireCaughtUp(server, target);
    }
  }

  /** Each shard fetches its own rows from all. */
  private DdlStep.Create gathering(DdlExecutor shard) {
    DdlStep.Create via = step.via();
    TableId target = step.rebuild().target();
    String fill =
        "(%1$s) SELECT %1$s FROM cluster(%2$s, %3$s, %4$s)%5$s WHERE %6$s SETTINGS %7$s"
            .formatted(
                Sql.names(step.columns()),
                Sql.text(DistributedTables.clusterOf(shard.group())),
                Sql.text(target.database()),
                Sql.text(target.table()),
                step.replaces() ? " FINAL" : "",
                ShardSql.isOn(step.sharding(), shard.group().number()),
                WHOLE);
    return new DdlStep.Create(
        via.source(),
        via.target(),
        via.marker(),
        false,
        via.definition(),
        Marker.NONE,
        fill,
        false,
        null,
        via.from());
  }
}
