package dev.baton.node.check;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ddl.MergeTrial;
import dev.baton.node.pipeline.catalog.TargetSpecs;
import dev.baton.node.schema.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds why tables would halt whatever their targets are like, each beside those before it. */
final class TableObstacles {
  private final Map<TableId, TableDefinition> writers = new HashMap<>();
  private final MergeTrial merges = new MergeTrial();

  List<Problem> of(TargetSpecs specs) {
    List<Problem> own =
        specs.obstacles(
            specs.logged(),
            name -> Optional.ofNullable(writers.putIfAbsent(name, specs.main().source())));
    return own.isEmpty() ? merges.add(specs.written().get(0)).stream().toList() : own;
  }
}
