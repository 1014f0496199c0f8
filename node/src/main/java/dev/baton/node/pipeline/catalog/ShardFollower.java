package dev.baton.node.pipeline.catalog;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.config.Shards;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Takes the targets of a {@link CatalogEdit} to other shards. */
final class ShardFollower {
  private ShardFollower() {}

  /** Targets that had plain names are renamed to local ones first. */
  static void adopt(CatalogEdit edit, Shards next) {
    boolean first = edit.capture().shards().weights().isEmpty();
    List<TableState.Live> tables = edit.catalog().live();
    edit.inherit(edit.capture().on(next));
    if (first) {
      rename(edit, tables, next);
    }
    TableRegistrar registrar = new TableRegistrar(edit, () -> edit.position().complete());
    for (TableState.Live table : tables) {
      if (edit.entry(table.id()) instanceof TableState.Live live) {
        registrar.renew(live, live.since(), TableRegistrar.SourceRows.SAME, false);
      }
    }
  }

  /** Another source may have renamed a target already. */
  private static void rename(CatalogEdit edit, List<TableState.Live> tables, Shards shards) {
    DdlPlanner planner = edit.planner();
    for (TableState.Live live : tables) {
      Map<TableId, TableId> names = new TreeMap<>();
      live.written().stream()
          .filter(
              layout -> planner.isMovable(layout) && !planner.exists(shards.local(layout.target())))
          .forEach(layout -> names.put(layout.target(), shards.local(layout.target())));
      if (!names.isEmpty()) {
        planner.move(List.of(live.queue()), List.of(live.queue()), names);
      }
      edit.put(live.withLayouts(layout -> layout.at(shards.local(layout.target()))));
    }
  }
}
