package dev.baton.node.ddl;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Spreader;
import dev.baton.node.clickhouse.Sql;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One server's tables, as they will be once the works planned so far are done. */
final class Site {
  private final ServerGroup group;
  private final Server server;
  private final Map<String, Set<String>> names = new HashMap<>();
  private final Map<TableId, Optional<ExistingTarget>> known = new HashMap<>();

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
    return known.computeIfAbsent(
        id,
        unused ->
            namesIn(id.database()).contains(id.table())
                    || (group.replicates() && Spreader.bring(group, server, id))
                ? ExistingTarget.read(server, id)
                : Optional.empty());
  }

  void put(ExistingTarget table) {
    known.put(table.id(), Optional.of(table));
  }

  void remove(TableId id) {
    known.put(id, Optional.empty());
  }

  /** The queries of the materialized views that read a name. They stay with it, whatever moves. */
  String views(TableId id) {
    if (!modern()) {
      return "";
    }
    String sql =
        "SELECT as_select FROM system.tables WHERE engine = 'MaterializedView' AND (database, name) IN"
            + " (SELECT arrayJoin(arrayZip(dependencies_database, dependencies_table)) FROM system.tables WHERE %s)"
                .formatted(Sql.is(id, "name"));
    return server.select(sql).stream().map(row -> row.get(0)).collect(Collectors.joining("\n"));
  }

  /**
   * One question for a whole database, since a first start may find thousands of tables missing.
   */
  private Set<String> namesIn(String database) {
    return names.computeIfAbsent(
        database,
        unused ->
            server
                .select("SELECT name FROM system.tables WHERE database = " + Sql.text(database))
                .stream()
                .map(row -> row.get(0))
                .collect(Collectors.toSet()));
  }
}
