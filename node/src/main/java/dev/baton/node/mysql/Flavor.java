package dev.baton.node.mysql;

import dev.baton.node.util.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * How one kind of server tells of its transactions. No wait takes longer than {@link #PATIENCE}.
 */
interface Flavor {
  Duration PATIENCE = Duration.ofSeconds(1);

  /** The parts of a {@link ServerState} that the kinds tell in different ways. */
  record History(
      String uuid, GtidSet executed, GtidSet purged, GtidSet committing, boolean gtids) {}

  /**
   * The transaction that begins at a place in the binlog, or that is under way there.
   *
   * @param before all that precedes it
   * @param transaction empty if the place is between two
   * @param exact false if the place is within a transaction or an event
   */
  record Located(GtidSet before, Optional<Gtid> transaction, boolean exact) {}

  /** With {@code offsets}, it has those even if each new transaction gets a GTID. */
  History history(Connection connection, boolean offsets) throws SQLException;

  /** Whether reads show these transactions, or come to. */
  boolean awaitExecuted(Connection connection, GtidSet transactions) throws SQLException;

  /** Returns once a {@link History} has each transaction whose rows a read has shown. */
  void awaitCounted(Connection connection) throws SQLException;

  /** Throws {@link IllegalArgumentException} if the binlog has no such place. */
  Located find(Connection connection, String file, long offset) throws SQLException;

  /** Asks until the answer is true, or the patience is over. */
  static boolean await(Connection connection, MySqlServer.Question<Boolean> done)
      throws SQLException {
    Deadline deadline = Deadline.after(PATIENCE);
    while (!done.ask(connection)) {
      if (deadline.hasPassed()) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
    return true;
  }
}
