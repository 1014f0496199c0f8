package dev.baton.node.clickhouse.writer;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.RowRetention;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.util.Parallel;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Staging tables that have a part on each shard, beside the rows that they are compared with. */
final class ShardedStaging {
  private ShardedStaging() {}

  record OfRows(List<TargetDatabase.RowStaging> shards) implements TargetDatabase.RowStaging {
    @Override
    public Layout layout() {
      return shards.get(0).layout();
    }

    @Override
    public void create() {
      shards.forEach(TargetDatabase.RowStaging::create);
    }

    @Override
    public long rows() {
      return shards.stream().mapToLong(TargetDatabase.RowStaging::rows).sum();
    }

    /** A shard whose target lacks nothing has no row in any slice. */
    @Override
    public Optional<StagingTable> compare(Version start, RowRetention retention) {
      List<Optional<StagingTable>> parts =
          shards.stream().map(shard -> shard.compare(start, retention)).toList();
      return parts.stream()
          .flatMap(Optional::stream)
          .max(Comparator.comparingInt(StagingTable::slices))
          .map(
              largest ->
                  largest.spread(
                      parts.stream().map(part -> part.map(StagingTable::rows).orElse(0L)).toList(),
                      largest.slices()));
    }
  }

  record OfChanges(List<TargetDatabase.StagingWriter> shards)
      implements TargetDatabase.StagingWriter {
    @Override
    public Layout layout() {
      return shards.get(0).layout();
    }

    @Override
    public void create(Ledger under) throws InterruptedException {
      Parallel.each(shards, shard -> () -> shard.create(under));
    }

    @Override
    public boolean hasCaughtUp(Layout table) {
      return shards.stream().allMatch(shard -> shard.hasCaughtUp(table));
    }

    @Override
    public void subtract(Version upTo) {
      shards.forEach(shard -> shard.subtract(upTo));
    }

    @Override
    public List<Long> rows() {
      return shards.stream().flatMap(shard -> shard.rows().stream()).toList();
    }

    @Override
    public long bytes() {
      return shards.stream().mapToLong(TargetDatabase.StagingWriter::bytes).sum();
    }
  }
}
