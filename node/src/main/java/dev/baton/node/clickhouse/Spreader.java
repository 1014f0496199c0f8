package dev.baton.node.clickhouse;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings replicated tables to replicas that were down, or not there, when they were created. */
public final class Spreader {
  private static final Logger LOG = LoggerFactory.getLogger(Spreader.class);

  private static final Pattern ENGINE = Pattern.compile("Replicated\\w*MergeTree");

  private Spreader() {}

  /** Creates on each healthy replica those of the tables that only others have. */
  public static void level(ServerGroup group, Set<TableId> tables) {
    Map<Server, Set<TableId>> held = new LinkedHashMap<>();
    for (Server server : group.healthy()) {
      held.put(
          server,
          server.select("SELECT database, name, engine FROM system.tables").stream()
              .filter(row -> ENGINE.matcher(row.get(2)).matches())
              .map(row -> new TableId(row.get(0), row.get(1)))
              .collect(Collectors.toSet()));
    }
    Set<TableId> somewhere =
        held.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    List<Problem> problems = new ArrayList<>();
    held.forEach(
        (server, has) ->
            tables.stream()
                .filter(table -> somewhere.contains(table) && !has.contains(table))
                .forEach(table -> tryToBring(group, server, table).ifPresent(problems::add)));
    group.setLackingTables(problems);
  }

  /** Creates a table on {@code server} as another replica has it, and tells whether one has. */
  public static boolean bring(ServerGroup group, Server server, TableId table) {
    String sql =
        "SELECT engine, create_table_query FROM system.tables WHERE " + Sql.is(table, "name");
    for (Server other : group.healthy()) {
      for (List<String> row : other.select(sql)) {
        if (ENGINE.matcher(row.get(0)).matches()) {
          if (!ServerGroup.exists(server, table) && !Ddl.replicatesDdl(other, table.database())) {
            if (Ddl.databaseEngine(server, table.database()).isEmpty()) {
              server.execute("CREATE DATABASE IF NOT EXISTS " + Sql.name(table.database()));
            }
            server.execute(pinned(other, table, row.get(1)));
            LOG.info("Created {} on {}, as {} has it", table, server.replica(), other.replica());
          }
          return true;
        }
      }
    }
    return false;
  }

  /** A table's paths in Keeper on the healthy replicas. It replicates only if there is just one. */
  public static Set<String> paths(ServerGroup group, TableId table) {
    String sql = "SELECT zookeeper_path FROM system.replicas WHERE " + Sql.is(table, "table");
    return group.healthy().stream()
        .flatMap(server -> server.select(sql).stream())
        .map(row -> row.get(0))
        .collect(Collectors.toSet());
  }

  /** One table that a replica refuses must not keep the others from it. */
  private static Optional<Problem> tryToBring(ServerGroup group, Server server, TableId table) {
    try {
      bring(group, server, table);
      return Optional.empty();
    } catch (Fault fault) {
      if (!fault.answered()) {
        throw fault;
      }
      return Optional.of(
          Problem.of(
              Code.REPLICA_LACKS_TABLE,
              "ClickHouse at %s lacks %s, and refuses to create it: %s"
                  .formatted(server.replica(), table, fault.reason()),
              "Attach or create the table there. If that server has lost its disk, first run SYSTEM DROP REPLICA for it on another."));
    }
  }

  /** A path with {uuid} in it leads to the same data only under the same UUID. */
  public static String pinned(Server holder, TableId table, String statement) {
    return statement.contains("{uuid}")
        ? statement.replace(
            "{uuid}", holder.value("SELECT uuid FROM system.tables WHERE " + Sql.is(table, "name")))
        : statement;
  }
}
