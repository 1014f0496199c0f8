package dev.baton.node.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One leader's turn to rename tables on one server. Each of its statements begins with the
 * cluster's marker table, which the next turn renames first of all. So a late one fails.
 */
final class Turn {
  private static final String EMPTY = "(unused UInt8) ENGINE = Null";

  private final Workshop workshop;
  private final Server server;
  private TableId token;

  private Turn(Workshop workshop, Server server, TableId token) {
    this.workshop = workshop;
    this.server = server;
    this.token = token;
  }

  /** Read the server's tables only after this: until then an earlier turn may still move them. */
  static Turn take(Workshop workshop, Server server, Runnable confirm) {
    List<TableId> tokens = workshop.list(server, Workshop.TOKEN);
    // Look, then confirm: a deposed leader must never learn a name that is still good.
    confirm.run();
    TableId token = workshop.name(Workshop.TOKEN, "");
    if (tokens.isEmpty()) {
      workshop.group().ddl().create(server, token, EMPTY);
    } else {
      tokens.stream().skip(1).forEach(extra -> workshop.drop(server, extra));
      workshop
          .group()
          .ddl()
          .execute(
              server, token.database(), "RENAME TABLE " + pair(tokens.get(0), "TO", token), "");
    }
    return new Turn(workshop, server, token);
  }

  Server server() {
    return server;
  }

  /** In this order; each new name must be free. */
  void rename(Map<TableId, TableId> names) {
    names.values().stream()
        .map(TableId::database)
        .distinct()
        .forEach(it -> workshop.group().ddl().createDatabase(server, it));
    List<String> pairs = new ArrayList<>();
    names.forEach((from, to) -> pairs.add(pair(from, "TO", to)));
    String database = names.keySet().iterator().next().database();
    if (workshop.isSelfReplicating(server, database)) {
      pairs.forEach(pair -> server.execute("RENAME TABLE " + pair));
      return;
    }
    TableId next = workshop.name(Workshop.TOKEN, "");
    pairs.add(0, pair(token, "TO", next));
    token = next;
    workshop
        .group()
        .ddl()
        .execute(server, database, "RENAME TABLE " + String.join(", ", pairs), "");
  }

  /** Views stay with the names. */
  void exchange(TableId one, TableId other) {
    String guard = "";
    if (!workshop.isSelfReplicating(server, one.database())) {
      // The marker table needs a partner: with itself it is exchanged even if it is gone.
      workshop.group().ddl().create(server, workshop.partner(), EMPTY);
      guard = pair(token, "AND", workshop.partner()) + ", ";
    }
    workshop
        .group()
        .ddl()
        .execute(server, one.database(), "EXCHANGE TABLES " + guard + pair(one, "AND", other), "");
  }

  /** Gives a table a name, and the table that had it the other's old one. */
  void place(TableId from, TableId to) {
    if (ServerGroup.exists(server, to)) {
      exchange(from, to);
    } else {
      rename(Map.of(from, to));
    }
  }

  /** Moves a table out of sight, under a name that tells which it was. */
  void retire(TableId table, TableId was, boolean keep) {
    rename(
        Map.of(
            table,
            workshop.near(server, was, keep ? Workshop.KEPT : Workshop.DROPPED, was.toString())));
  }

  private static String pair(TableId one, String word, TableId other) {
    return Sql.name(one) + " " + word + " " + Sql.name(other);
  }
}
