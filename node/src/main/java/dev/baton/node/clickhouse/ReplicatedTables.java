package dev.baton.node.clickhouse;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a server has to do with the other replicas of a table. */
public final class ReplicatedTables {
  private static final int TIMEOUT_EXCEEDED = 159;

  /** Short, so that the caller can say why it waits, and no proxy hangs up. */
  private static final String CATCH_UP_SECONDS = "3";

  private ReplicatedTables() {}

  /** A table's path in Keeper; empty if the server has no such replicated table. */
  public static Optional<String> path(Server server, TableId table) {
    return server
        .select("SELECT zookeeper_path FROM system.replicas WHERE " + Sql.is(table, "table"))
        .stream()
        .map(row -> row.get(0))
        .findFirst();
  }

  /** The name under which a server has the table of this path. */
  public static Optional<TableId> at(Server server, String path) {
    return server
        .select(
            "SELECT database, table FROM system.replicas WHERE zookeeper_path = " + Sql.text(path))
        .stream()
        .map(row -> new TableId(row.get(0), row.get(1)))
        .findFirst();
  }

  /**
   * Waits a few seconds until a server has every row that any replica has taken by now, and tells
   * whether it has. A table that is not replicated always has.
   */
  public static boolean sync(Server server, TableId table) {
    if (!server.capabilities().replicates() || path(server, table).isEmpty()) {
      return true;
    }
    try {
      server.execute(
          "SYSTEM SYNC REPLICA %s LIGHTWEIGHT".formatted(Sql.name(table)),
          Map.of("receive_timeout", CATCH_UP_SECONDS));
      return true;
    } catch (Fault fault) {
      if (!fault.is(TIMEOUT_EXCEEDED)) {
        throw fault;
      }
      return false;
    }
  }

  /** The same, and throws if it has not. */
  public static void requireCaughtUp(Server server, TableId table) {
    if (!sync(server, table)) {
      throw new ProblemException(
          Code.SCHEMA_CHANGE_WAITING,
          "%s has yet to fetch rows of %s from other replicas".formatted(server, table),
          "Let the replicas catch up, and bring back any that is down.");
    }
  }

  /** A path with {uuid} in it leads to the same data only under the first table's UUID. */
  public static String pinPath(String statement, String uuid) {
    return statement.replace("{uuid}", uuid);
  }

  /** Whether Keeper lists a server among the replicas of the holder's table. */
  public static boolean isRegistered(Server server, Server holder, TableId table) {
    return !holder
        .select(
            "SELECT 1 FROM system.replicas WHERE %s AND mapContains(replica_is_active, %s)"
                .formatted(Sql.is(table, "table"), Sql.text(server.capabilities().name())))
        .isEmpty();
  }

  /**
   * Runs the CREATE of a further replica of the holder's table. If the server has lost its disk,
   * Keeper still lists it as one, and that entry is dropped first. ClickHouse refuses that for a
   * replica that is active.
   */
  public static void addReplica(Server server, String create, Server holder, TableId table) {
    try {
      server.execute(create);
    } catch (Fault fault) {
      if (!fault.is(Ddl.REPLICA_ALREADY_EXISTS)
          || hasRemains(server, table)
          || path(holder, table).flatMap(path -> at(server, path)).isPresent()) {
        throw fault;
      }
      holder.execute(
          "SYSTEM DROP REPLICA %s FROM TABLE %s"
              .formatted(Sql.text(server.capabilities().name()), Sql.name(table)));
      server.execute(create);
    }
  }

  /**
   * Whether the entry belongs to a table that the server still has on its disk. A detached one
   * needs it to be attached again. ClickHouse removes a dropped one's minutes later, and would then
   * remove the new replica's.
   */
  private static boolean hasRemains(Server server, TableId table) {
    return !server
        .select(
            Stream.of("system.detached_tables", "system.dropped_tables", "system.replicas")
                .map(list -> "SELECT 1 FROM %s WHERE %s".formatted(list, Sql.is(table, "table")))
                .collect(Collectors.joining(" UNION ALL ")))
        .isEmpty();
  }
}
