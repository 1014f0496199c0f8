package dev.baton.node.clickhouse;

import dev.baton.coordinator.ledger.TableId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    held.forEach(
        (server, has) ->
            tables.stream()
                .filter(table -> !has.contains(table))
                .filter(table -> held.values().stream().anyMatch(other -> other.contains(table)))
                .forEach(table -> bring(group, server, table)));
  }

  /** Creates a table on {@code server} as another replica has it, and tells whether one has. */
  public static boolean bring(ServerGroup group, Server server, TableId table) {
    for (Server other : group.healthy()) {
      for (List<String> row :
          other.select(
              "SELECT engine, create_table_query FROM system.tables WHERE "
                  + Sql.is(table, "name"))) {
        if (ENGINE.matcher(row.get(0)).matches()) {
          if (!ServerGroup.exists(server, table)) {
            server.execute("CREATE DATABASE IF NOT EXISTS " + Sql.name(table.database()));
            server.execute(pinned(other, table, row.get(1)));
            LOG.info("Created {} on {}, as {} has it", table, server.replica(), other.replica());
          }
          return true;
        }
      }
    }
    return false;
  }

  /** A path with {uuid} in it leads to the same data only under the same UUID. */
  private static String pinned(Server holder, TableId table, String statement) {
    return statement.contains("{uuid}")
        ? statement.replace(
            "{uuid}", holder.value("SELECT uuid FROM system.tables WHERE " + Sql.is(table, "name")))
        : statement;
  }
}
