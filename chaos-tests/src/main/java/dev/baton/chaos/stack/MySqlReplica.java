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
    replica.execute(
        "SET GLOBAL gtid_purged = '%s'".formatted(stack.mysql().executedGtids()),
        """
        CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s',
          SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1
        """
            .formatted(source.host(), source.port(), MySql.USER, MySql.PASSWORD),
        "SET GLOBAL super_read_only = ON",
        "START REPLICA");
    return new MySqlReplica(stack.mysql(), replica);
  }

  public void awaitCaughtUp() {
    String executed = primary.executedGtids();
    Await.until(
        "the MySQL replica to reach " + executed,
        () -> mysql.isSubset(executed, mysql.executedGtids()));
  }

  /** From now on it lacks what the primary commits. */
  public void stopReplicating() {
    mysql.execute("STOP REPLICA");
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
    mysql.execute("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
  }

  @Override
  public void close() {
    mysql.server().kill();
  }
}
