package dev.baton.node.snapshot.changelog;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.SnapshotWatermarks;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.ServerState;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.snapshot.SourceConnection;
import dev.baton.node.source.SourcePosition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One read of a whole table whose place in the stream is known.
 *
 * @param cut the counter that parts the changes which the rows include from those which they don't
 */
record ConsistentRead(ResultSet rows, CompletableFuture<Version> cut) {
  /** While the lock is waited for, the table's writers wait behind it. */
  private static final int LOCK_WAIT_SECONDS = 1;

  private static final Set<Integer> DENIED = Set.of(1044, 1142);
  private static final int LOCK_TIMEOUT = 1205;

  /** Opens a read without a lock if the server is quiet meanwhile, and else under a brief one. */
  static ConsistentRead open(
      MySqlServer server,
      SourceConnection link,
      TableId table,
      String columns,
      String andFilter,
      SnapshotWatermarks watermarks)
      throws SQLException {
    String select =
        "SELECT %s FROM %s WHERE TRUE%s".formatted(columns, MySqlNames.quote(table), andFilter);
    try (Connection guard = server.connect(Duration.ofSeconds(30));
        java.sql.Statement statement = guard.createStatement()) {
      SourcePosition before = server.shown(guard);
      ConsistentRead hopeful =
          read(server, link, select, watermarks.watch(server.address(), before));
      // A transaction shows its rows a moment before its GTID counts as executed, and owns it then.
      ServerState after = server.state(guard);
      if (after.committing().count() == 0 && before.includes(after.executed())) {
        return hopeful;
      }
      hopeful.cut().cancel(false);
      link.close();
      Connection unused = link.open(server);
      lock(statement, table);
      return read(
          server, link, select, watermarks.watch(server.address(), server.state(guard).executed()));
    }
  }

  /** A SELECT has fixed what it sees by the time that its result begins. */
  private static ConsistentRead read(
      MySqlServer server, SourceConnection link, String select, CompletableFuture<Version> cut)
      throws SQLException {
    try {
      Connection connection = link.open(server);
      try (java.sql.Statement statement = connection.createStatement()) {
        // DDL that waits for the lock would have this read wait too, and the lock wait for the
        // read.
        statement.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
      }
      return new ConsistentRead(RowPacker.stream(connection.prepareStatement(select)), cut);
    } catch (SQLException e) {
      cut.cancel(false);
      throw e;
    }
  }

  /** Held until the connection closes. */
  private static void lock(java.sql.Statement statement, TableId table) throws SQLException {
    try {
      statement.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
      statement.execute("LOCK TABLES " + MySqlNames.quote(table) + " READ");
    } catch (SQLException e) {
      if (DENIED.contains(e.getErrorCode())) {
        throw held(
            "the server is never quiet, and Baton's user may not lock the table",
            "Grant it LOCK TABLES.",
            e);
      }
      if (e.getErrorCode() == LOCK_TIMEOUT) {
        throw held(
            "an open transaction keeps Baton from locking the table for a moment",
            "Baton keeps trying. If it lasts, end that transaction.",
            e);
      }
      throw e;
    }
  }

  private static ProblemException held(String why, String fix, SQLException cause) {
    return new ProblemException(Problem.of(Code.COPY_FAILING, why, fix), cause);
  }
}
