package dev.baton.node.clickhouse.writer;

import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ddl.ChangelogStagingWriter;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.sink.RowSplitter;
import dev.baton.node.codec.DateRange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.targets.Verdicts;
import dev.baton.node.util.Parallel;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives each shard its own rows. A block has landed once each has its part, and all parts have its
 * token. A target that is not on shards is on the first.
 */
public final class ShardedTarget implements TargetDatabase {
  private static final Executor SPLITTERS = Executors.newCachedThreadPool(Threads.named("split"));

  private final DdlService ddlService;

  public ShardedTarget(DdlService ddlService) {
    this.ddlService = ddlService;
  }

  @Override
  public DateRange dateRange() {
    return shard(1).dateRange();
  }

  @Override
  public Insert insertStreamed(
      Replica via, Rows rows, Ticket ticket, CompletableFuture<Boolean> finish) {
    if (rows.layout().shards() == 1) {
      return shard(1).insertStreamed(via, rows, ticket, finish);
    }
    // Not on the caller's thread, which runs the protocol.
    CompletableFuture<List<Insert>> parts =
        CompletableFuture.supplyAsync(
            () ->
                RowSplitter.split(rows).entrySet().stream()
                    .map(
                        part ->
                            shard(part.getKey())
                                .insertStreamed(via, part.getValue(), ticket, finish))
                    .toList(),
            SPLITTERS);
    return new Insert(
        parts
            .thenCompose(Verdicts::worst)
            .whenComplete((outcome, bug) -> Optional.ofNullable(bug).ifPresent(Threads::fail)),
        () ->
            parts.getNow(List.of()).stream()
                .map(it -> it.stalledFor().get())
                .min(Duration::compareTo)
                .orElse(Duration.ZERO));
  }

  @Override
  public void insertSnapshot(Rows rows, Version counter, Supplier<Ledger> ledger)
      throws InterruptedException {
    Parallel.each(
        RowSplitter.split(rows).entrySet(),
        part -> () -> shard(part.getKey()).insertSnapshot(part.getValue(), counter, ledger));
  }

  @Override
  public boolean insertSpooled(Rows rows, Version start, String token, Supplier<Ledger> ledger)
      throws InterruptedException {
    return Parallel.map(
            RowSplitter.split(rows).entrySet(),
            part -> shard(part.getKey()).insertSpooled(part.getValue(), start, token, ledger))
        .contains(true);
  }

  @Override
  public Layout locate(Rows rows, List<DdlStep.NameChange> renames) {
    return shard(1).locate(rows, renames);
  }

  @Override
  public boolean isInserting(TableId source) {
    return reachable().anyMatch(shard -> shard.isInserting(source));
  }

  @Override
  public boolean hasRunningInsertBelow(TableId source, Version start) {
    return reachable().anyMatch(shard -> shard.hasRunningInsertBelow(source, start));
  }

  @Override
  public Map<Layout, Version> floors(Collection<Layout> layouts) {
    Map<Layout, Version> floors = new HashMap<>(shard(1).floors(layouts));
    for (int number = 2;
        number <= layouts.stream().mapToInt(Layout::shards).max().orElse(1);
        number++) {
      Map<Layout, Version> own = shard(number).floors(floors.keySet());
      floors.keySet().retainAll(own.keySet());
      own.forEach(
          (layout, floor) ->
              floors.merge(layout, floor, (one, other) -> one.isBefore(other) ? other : one));
    }
    return floors;
  }

  @Override
  public boolean deleteBefore(Layout layout, Version start) {
    return shards(layout).map(shard -> shard.deleteBefore(layout, start)).toList().contains(true);
  }

  @Override
  public boolean isDeleting(Layout layout) {
    return shards(layout).anyMatch(shard -> shard.isDeleting(layout));
  }

  @Override
  public boolean holdsRowsBefore(Layout layout, Version start) {
    return shards(layout).anyMatch(shard -> shard.holdsRowsBefore(layout, start));
  }

  @Override
  public void keepHistory(Layout layout) {
    shards(layout).forEach(shard -> shard.keepHistory(layout));
  }

  @Override
  public void keepHistory(Layout layout, String selection) {
    shards(layout).forEach(shard -> shard.keepHistory(layout, selection));
  }

  @Override
  public Set<TableId> needStaging(Map<Layout, List<String>> sourceColumns) {
    return shard(1).needStaging(sourceColumns);
  }

  @Override
  public RowStaging rowStaging(Layout layout, TableDefinition source, String snapshot) {
    return new ShardedStaging.OfRows(
        shards(layout).map(shard -> shard.rowStaging(layout, source, snapshot)).toList());
  }

  @Override
  public StagingWriter stage(TableId source, Layout changelog, String snapshot) {
    TableId table = ddlService.working().stage(snapshot);
    return new ShardedStaging.OfChanges(
        ddlService.shards(changelog.shards()).stream()
            .<StagingWriter>map(
                shard -> new ChangelogStagingWriter(shard, source, changelog, snapshot, table))
            .toList());
  }

  private ClickHouseTarget shard(int number) {
    return new ClickHouseTarget(ddlService.shard(number));
  }

  private Stream<ClickHouseTarget> shards(Layout layout) {
    return ddlService.shards(layout.shards()).stream().map(ClickHouseTarget::new);
  }

  /** As a replica that is away, a shard that is can't be asked. */
  private Stream<ClickHouseTarget> reachable() {
    return ddlService.reachableShards(Integer.MAX_VALUE).stream().map(ClickHouseTarget::new);
  }
}
