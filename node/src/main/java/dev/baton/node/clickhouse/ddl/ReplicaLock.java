package dev.baton.node.clickhouse.ddl;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Map;

/**
 * Lets one leader at a time add replicas to a server, of whichever source or cluster. Otherwise one
 * may take another's new entry in Keeper for that of a lost disk, and drop it, which leaves the
 * table read-only for good. The lock is a table on that server.
 */
final class ReplicaLock implements AutoCloseable {
  private static final String NAME = "baton_adding_replica";
  private static final int TABLE_ALREADY_EXISTS = 57;
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** It is held for three statements, so a holder that has had it for longer has died. */
  private static final Duration ABANDONED = Duration.ofSeconds(30);

  private final Server server;
  private final TableId table;

  private ReplicaLock(Server server, TableId table) {
    this.server = server;
    this.table = table;
  }

  /** For the tables of one database, which the server has. */
  static ReplicaLock take(Server server, String database) {
    ReplicaLock lock = new ReplicaLock(server, new TableId(database, NAME));
    Deadline deadline = Deadline.after(PATIENCE);
    while (!lock.tryTake()) {
      if (lock.isAbandoned()) {
        lock.close();
      } else if (deadline.hasPassed()) {
        throw DdlExecutor.waiting("another leader is bringing tables to " + server);
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
    return lock;
  }

  @Override
  public void close() {
    Ddl.run(server, "DROP TABLE IF EXISTS " + Sql.name(table), Map.of());
  }

  private boolean tryTake() {
    try {
      server.execute("CREATE TABLE %s (unused UInt8) ENGINE = Null".formatted(Sql.name(table)));
      return true;
    } catch (Fault fault) {
      if (!fault.is(TABLE_ALREADY_EXISTS)) {
        throw fault;
      }
      return false;
    }
  }

  private boolean isAbandoned() {
    return !server
        .select(
            "SELECT 1 FROM system.tables WHERE %s AND metadata_modification_time < now() - %d"
                .formatted(Sql.is(table, "name"), ABANDONED.toSeconds()))
        .isEmpty();
  }
}
