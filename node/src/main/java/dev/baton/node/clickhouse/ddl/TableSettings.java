package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.ReplicatedSettings;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.ViewGraph;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the tables that Baton's inserts reach the settings by which they know a repeated one.
 * Settings don't replicate, so each server is asked.
 */
final class TableSettings {
  private static final Logger LOG = LoggerFactory.getLogger(TableSettings.class);

  private TableSettings() {}

  /** Of those of these targets that are replicated. A plan sees to the others. */
  static void raise(Server server, Set<TableId> targets) {
    String sql =
        "SELECT database, name, engine_full FROM system.tables WHERE match(engine, '^(Replicated|Shared)') AND "
            + Sql.among(targets);
    for (List<String> row : server.select(sql)) {
      TableId table = new TableId(row.get(0), row.get(1));
      if (targets.contains(table)) {
        set(server, table, ReplicatedSettings.lacking(ReplicatedSettings.ALL, server, row.get(2)));
      }
    }
  }

  /**
   * Of the tables that the views on these targets write to. It asks nothing unless one lacks a
   * setting.
   */
  static void raiseForViews(ServerGroup group, Set<TableId> targets) {
    for (Server server : group.healthy()) {
      if (lacking(group, server, targets).isEmpty()) {
        continue;
      }
      // An earlier leader may have set them since they were read.
      group.readViews(server);
      Set<ViewGraph.Target> lacking = lacking(group, server, targets);
      for (ViewGraph.Target table : lacking) {
        try {
          set(server, table.id(), table.lackingSettings(server));
        } catch (Fault fault) {
          if (fault.kind() != Fault.Kind.DENIED) {
            throw fault;
          }
          group.markUnalterable(table.id());
        }
      }
      if (!lacking.isEmpty()) {
        group.readViews(server);
      }
    }
  }

  private static Set<ViewGraph.Target> lacking(
      ServerGroup group, Server server, Set<TableId> targets) {
    return targets.stream()
        .flatMap(target -> server.views().fedBy(target).stream())
        .flatMap(edge -> edge.view().target().stream())
        .filter(
            table -> !table.lackingSettings(server).isEmpty() && !group.isUnalterable(table.id()))
        .collect(Collectors.toSet());
  }

  private static void set(Server server, TableId table, List<String> assignments) {
    if (!assignments.isEmpty()) {
      Ddl.run(server, statement(table, assignments), Map.of());
      LOG.info("Set {} on {} at {}", String.join(", ", assignments), table, server);
    }
  }

  private static String statement(TableId table, List<String> assignments) {
    return "ALTER TABLE %s MODIFY SETTING %s"
        .formatted(Sql.name(table), String.join(", ", assignments));
  }
}
