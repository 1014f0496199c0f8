package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;

/** A second MySQL that replicates from a stack's own, read-only until it is promoted. */
public record MySqlReplica(MySql primary, MySql mysql) implements AutoCloseable {
  private static final AtomicInteger started = new AtomicInteger();

  /** It holds no data from before this call, and counts those transactions as purged. */
  public static MySqlReplica start(NativeStack stack) {
    MySql replica = stack.addMySql("mysql-replica-" + started.incrementAndGet());
    Address source = stack.mysql().server().address();
    SourceKind kind = stack.kind();
    String change =
        "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s', "
            .formatted(source.host(), source.port(), MySql.USER, MySql.PASSWORD);
    String from =
        "MASTER_LOG_FILE = '%s', MASTER_LOG_POS = %s"
            .formatted(stack.mysql().binlogEnd().toArray());
    if (kind.gtids()) {
      replica.execute(
          "SET GLOBAL %s = '%s'"
              .formatted(
                  kind.mariaDb() ? "gtid_slave_pos" : "gtid_purged", stack.mysql().position()));
      from = kind.mariaDb() ? "MASTER_USE_GTID = slave_pos" : "MASTER_AUTO_POSITION = 1";
    }
    replica.execute(
        spelled(replica, change + from + (kind.isMySql8() ? ", GET_MASTER_PUBLIC_KEY = 1" : "")),
        "SET GLOBAL %s = ON".formatted(kind.mariaDb() ? "read_only" : "super_read_only"),
        spelled(replica, "START SLAVE"));
    return new MySqlReplica(stack.mysql(), replica);
  }

  public void awaitCaughtUp() {
    String executed = primary.position();
    Await.until(
        "the MySQL replica to reach " + executed,
        () ->
            mysql.isSubset(
                executed,
                mysql.isMariaDb() ? mysql.value("SELECT @@gtid_slave_pos") : mysql.position()));
  }

  /** From now on it lacks what the primary commits. */
  public void stopReplicating() {
    mysql.execute(spelled(mysql, "STOP SLAVE"));
  }

  /** Holds the primary's commits until the replica has all earlier ones, and then kills it. */
  public void killPrimaryLosingNothing() {
    try (Connection connection = primary.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("FLUSH TABLES WITH READ LOCK");
      awaitCaughtUp();
      primary.server().kill();
      // There is nobody left to roll back or say goodbye to.
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw new Failure("Can't hold the primary's commits", e);
    }
  }

  /** Makes it a primary. */
  public void promote() {
    mysql.execute(spelled(mysql, "STOP SLAVE; RESET SLAVE ALL"), "SET GLOBAL read_only = OFF");
  }

  @Override
  public void close() {
    mysql.server().kill();
  }

  /** MySQL 8.4 has only the newer words. */
  private static String spelled(MySql server, String sql) {
    return server.isBefore84()
        ? sql
        : sql.replace("CHANGE MASTER", "CHANGE REPLICATION MASTER")
            .replace("MASTER", "SOURCE")
            .replace("SLAVE", "REPLICA");
  }
}
