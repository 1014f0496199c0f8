package dev.baton.node.mysql.binlog;

import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;

/**
 * Asks one connection for the transactions that a position lacks, and turns what comes into the
 * same events for each kind of server: a transaction begins with a GTID event that has its name and
 * times, and then with BEGIN or XA START unless it is a single statement.
 */
abstract sealed class Dump permits MySqlGtidDump, OffsetDump, MariaDbDump {
  /** Takes the events. May block. */
  interface Output {
    void accept(BinlogEvent event) throws InterruptedException;
  }

  /**
   * Where to begin.
   *
   * @param again those of {@code done} that are wanted all the same
   */
  record Start(GtidSet done, GtidSet again) {
    /** What is not wanted. */
    GtidSet passed() {
      return done.minus(again);
    }
  }

  static final long MICROS = 1_000_000;

  final Output output;

  Dump(Output output) {
    this.output = output;
  }

  static Dump request(MySqlServer server, BinlogConnection connection, Start start, Output output)
      throws SQLException, IOException {
    if (connection.version().mariaDb()) {
      return new MariaDbDump(connection, start, output);
    }
    return start.done().hasOffsets()
        ? new OffsetDump(server, connection, start, output)
        : new MySqlGtidDump(connection, start, output);
  }

  /** Takes an event that the framer has just read. */
  abstract void accept(BinlogEvent event, EventFramer framer) throws InterruptedException;

  /** Called once the framer has read an event of any type, and has handed on what it holds. */
  void after(int type, EventFramer framer) throws InterruptedException, IOException {}

  /**
   * The GTID event of a server that logs no commit times. The second in which the commit began
   * stands in. A replica may log another, so it is a fingerprint only on the transaction's first
   * server.
   */
  static BinlogEvent beginBySeconds(Gtid gtid, BinlogEvent event, boolean onFirstServer) {
    long micros = event.header().seconds() * MICROS;
    return BinlogEvent.begin(gtid, micros, onFirstServer ? micros : 0);
  }
}
