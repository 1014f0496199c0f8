package dev.baton.node.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Spreader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One server's tables, as they will be once the works planned so far are done. */
final class Site {
  /** The stream waits for a plan, so one for many tables asks about whole databases. */
  private static final int MOST_SINGLY = 8;

  private final ServerGroup group;
  private final Server server;
  private final Map<String, Integer> asked = new HashMap<>();
  private final Map<String, Map<TableId, ExistingTarget>> whole = new HashMap<>();
  private final Map<TableId, Optional<ExistingTarget>> known = new HashMap<>();
  private @Nullable Map<TableId, String> views;

  Site(ServerGroup group) {
    this.group = group;
    this.server = group.active();
  }

  Server server() {
    return server;
  }

  boolean modern() {
    return group.capabilities(server.replica()).modern();
  }

  Optional<ExistingTarget> table(TableId id) {
    return known.computeIfAbsent(id, this::lookUp);
  }

  void put(ExistingTarget table) {
    known.put(table.id(), Optional.of(table));
  }

  void remove(TableId id) {
    known.put(id, Optional.empty());
  }

  /** The queries of the materialized views that read a name. They stay with it, whatever moves. */
  String views(TableId id) {
    if (views == null) {
      views = modern() ? readViews() : Map.of();
    }
    return views.getOrDefault(id, "");
  }

  private Optional<ExistingTarget> lookUp(TableId id) {
    String database = id.database();
    Optional<ExistingTarget> found =
        asked.merge(database, 1, Integer::sum) <= MOST_SINGLY
            ? ExistingTarget.read(server, id)
            : Optional.ofNullable(
                whole
                    .computeIfAbsent(database, unused -> ExistingTarget.readAll(server, database))
                    .get(id));
    return found.isEmpty() && group.replicates() && Spreader.bring(group, server, id)
        ? ExistingTarget.read(server, id)
        : found;
  }

  private Map<TableId, String> readViews() {
    Map<TableId, String> queries = new HashMap<>();
    server
        .select(
            "SELECT database, name, as_select FROM system.tables WHERE engine = 'MaterializedView'")
        .forEach(row -> queries.put(new TableId(row.get(0), row.get(1)), row.get(2)));
    Map<TableId, String> byTable = new HashMap<>();
    if (!queries.isEmpty()) {
      for (List<String> row :
          server.select(
              "SELECT database, name, d, t FROM system.tables ARRAY JOIN dependencies_database AS d, dependencies_table AS t")) {
        String query = queries.get(new TableId(row.get(2), row.get(3)));
        if (query != null) {
          byTable.merge(new TableId(row.get(0), row.get(1)), query + "\n", String::concat);
        }
      }
    }
    return byTable;
  }
}
