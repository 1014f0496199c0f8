package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.MarkerSql;
import dev.baton.node.clickhouse.sink.ShardSql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.config.Shards;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Poll;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps, on each server of a shard, the names under which the rows of all shards are read. Each is
 * made from the server's own local table, whose marker it copies, so any leader may do that at any
 * time. A local view gets a view that reads the Distributed changelog.
 */
record DistributedTables(ServerGroup group) {
  private static final String DISTRIBUTED = "Distributed";
  private static final String VIEW = "View";

  /** Follows the marker in such a view's comment. */
  private static final String OF_ALL_SHARDS = " of all shards";

  /** For a replica to show an ALTER that another has run. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final String TABLES =
      """
      SELECT database, name, engine, engine_full, extract(create_table_query, %s), \
      if(engine = 'View', create_table_query, regexpExtract(create_table_query, %s, 0)) FROM system.tables WHERE %s""";

  private static final String LEFT_OVER =
      """
      SELECT database, name, engine_full FROM system.tables \
      WHERE ((engine = 'Distributed' AND match(create_table_query, %1$s)) OR (engine = 'View' AND match(create_table_query, %2$s))) \
      AND (database, name || %3$s) NOT IN (SELECT database, name FROM system.tables)""";

  /** {@code text} is a view's statement, or a table's note of its shards. */
  private record Found(String engine, String engineFull, Marker marker, String text) {}

  static String clusterOf(ServerGroup group) {
    return group
        .cluster()
        .orElseThrow(
            () ->
                DdlExecutor.waiting(
                    "the targets are on shards, and clickhouse.cluster is not set"));
  }

  /** Whether Baton may put its own in the place of a table with this engine and marker. */
  static boolean mayReplace(String engine, Marker marker) {
    return engine.equals(DISTRIBUTED) || (engine.equals(VIEW) && marker.exists());
  }

  /**
   * Makes, replaces or drops those of these local tables. Other names are passed over.
   *
   * @param markers that a plan has just given some of them
   */
  void follow(Collection<TableId> names, Map<TableId, Marker> markers) throws InterruptedException {
    List<TableId> locals =
        names.stream().filter(name -> !name.equals(Shards.distributed(name))).toList();
    Deadline deadline = Deadline.after(PATIENCE);
    List<Server> servers = group.healthy();
    for (Server server : markers.isEmpty() ? List.<Server>of() : servers) {
      boolean unused =
          Poll.until(
              deadline,
              () ->
                  server.isLost()
                      || TargetTables.markers(server, markers.keySet()).equals(markers));
    }
    Ddl.onEach(servers, server -> follow(server, locals));
  }

  /** Drops those whose local tables went while a server was away. */
  void dropLeftOver() {
    String sql =
        LEFT_OVER.formatted(
            Sql.text(MarkerSql.PATTERN),
            Sql.text(MarkerSql.PATTERN + OF_ALL_SHARDS),
            Sql.text(Shards.LOCAL));
    Ddl.onEach(
        group.healthy(),
        server -> {
          for (List<String> row : server.select(sql)) {
            TableId local = new TableId(row.get(0), row.get(1) + Shards.LOCAL);
            // A user's own Distributed table has the marker too, if it was made AS a local one.
            if (row.get(2).isEmpty() || row.get(2).startsWith(engine(local))) {
              drop(server, Shards.distributed(local));
            }
          }
        });
  }

  /**
   * Has every healthy server read another table in a local one's place, until the next {@link
   * #follow}.
   */
  void redirect(TableId local, TableId other) {
    for (Server server : group.healthy()) {
      distribute(server, Shards.distributed(local), other, "");
    }
  }

  private void follow(Server server, List<TableId> locals) {
    Map<TableId, Found> found = new HashMap<>();
    String among =
        Sql.among(
            Stream.concat(locals.stream(), locals.stream().map(Shards::distributed)).toList());
    for (List<String> row :
        server.select(
            TABLES.formatted(
                Sql.text(MarkerSql.PATTERN), Sql.text(TargetNote.SHARDS.pattern()), among))) {
      found.put(
          new TableId(row.get(0), row.get(1)),
          new Found(row.get(2), row.get(3), MarkerSql.in(row.get(4)), row.get(5)));
    }
    // A view's changelog comes first.
    Comparator<TableId> order =
        Comparator.comparing(
            name -> found.containsKey(name) && found.get(name).engine().equals(VIEW));
    for (TableId name : locals.stream().sorted(order).toList()) {
      TableId shown = Shards.distributed(name);
      Found local = found.get(name);
      Found whole = found.get(shown);
      if (whole != null && !mayReplace(whole.engine(), whole.marker())) {
        continue;
      }
      if (local == null) {
        if (whole != null && whole.marker().exists()) {
          drop(server, shown);
        }
      } else if (local.marker().exists()) {
        follow(
            server,
            name,
            local,
            Optional.ofNullable(whole).filter(it -> it.marker().equals(local.marker())));
      }
    }
  }

  private void follow(Server server, TableId name, Found local, Optional<Found> whole) {
    TableId shown = Shards.distributed(name);
    if (local.engine().equals(VIEW)) {
      if (whole.isEmpty()) {
        String definition =
            CreateStatement.definitionIn(local.text())
                .replace(TargetSpec.CHANGELOG + Shards.LOCAL, TargetSpec.CHANGELOG)
                .replace(local.marker().toString(), local.marker() + OF_ALL_SHARDS);
        Ddl.run(
            server,
            "CREATE OR REPLACE VIEW %s %s".formatted(Sql.name(shown), definition),
            Map.of());
      }
      return;
    }
    // Under other weights than the rows lie by, a key would have ClickHouse skip the wrong shards.
    String key =
        ShardNote.in(local.text())
            .filter(note -> note.weights().equals(Shards.inUse(server.topology().weights())))
            .map(note -> ", " + ShardSql.hash(note))
            .orElse("");
    if (whole
        .filter(
            it ->
                it.engineFull().startsWith(engine(name))
                    && it.engineFull().equals(engine(name) + ")") == key.isEmpty())
        .isEmpty()) {
      distribute(server, shown, name, key);
    }
  }

  private void distribute(Server server, TableId shown, TableId local, String key) {
    Ddl.run(
        server,
        "CREATE OR REPLACE TABLE %s AS %s ENGINE = %s%s)"
            .formatted(Sql.name(shown), Sql.name(local), engine(local), key),
        Map.of());
  }

  /** Up to its sharding key. */
  private String engine(TableId local) {
    return "%s(%s, %s, %s"
        .formatted(
            DISTRIBUTED,
            Sql.text(clusterOf(group)),
            Sql.text(local.database()),
            Sql.text(local.table()));
  }

  private void drop(Server server, TableId shown) {
    Ddl.run(server, "DROP TABLE IF EXISTS " + Sql.name(shown), Map.of());
  }
}
