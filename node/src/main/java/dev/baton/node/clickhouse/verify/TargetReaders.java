package dev.baton.node.clickhouse.verify;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.codec.Masking;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Where verification gets its readers of the targets. */
public final class TargetReaders {
  private final ServerGroup group;
  private final DdlService ddlService;

  public TargetReaders(DdlService ddlService) {
    this.group = ddlService.group();
    this.ddlService = ddlService;
  }

  /** {@code check} ends the wait for an answer by throwing. */
  public TargetReader open(
      TableDefinition definition, Layout layout, Masking masking, Runnable check) {
    return new TargetReader(group, definition, layout, masking, check);
  }

  public LostParts lostParts() {
    return new LostParts(ddlService);
  }

  public ViewWatch views(Supplier<Optional<Catalog>> catalog) {
    return new ViewWatch(group, catalog);
  }

  public Optional<Problem> outage() {
    return group.replicas().outage();
  }

  /** How many rows each target stores. */
  public Map<TableId, Long> rowCounts(Catalog catalog) {
    Map<TableId, Long> stored = new HashMap<>();
    for (ServerGroup shard : group.reachableShards()) {
      shard
          .active()
          .select(
              "SELECT database, name, ifNull(total_rows, 0) FROM system.tables WHERE "
                  + Sql.among(catalog.targets()))
          .forEach(
              row ->
                  stored.merge(
                      new TableId(row.get(0), row.get(1)), Long.valueOf(row.get(2)), Long::sum));
    }
    return stored;
  }
}
