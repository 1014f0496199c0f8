package dev.baton.node.mysql.binlog;

import java.io.IOException;
import java.sql.SQLException;

/** With {@code gtid_mode} ON, MySQL itself leaves out the transactions that are done. */
final class MySqlGtidDump extends Dump {
  private final long serverId;

  MySqlGtidDump(BinlogConnection connection, Start start, Output output)
      throws SQLException, IOException {
    super(output);
    serverId = Long.parseLong(connection.variable("server_id"));
    connection.dumpAfter(start.passed());
  }

  @Override
  void accept(BinlogEvent event, EventFramer framer) throws InterruptedException {
    if (event.type() == BinlogEvent.ANONYMOUS_GTID) {
      throw EventFramer.unreadable(
          "it has a transaction without a GTID, after a position that consists of GTIDs");
    }
    output.accept(
        event.type() == BinlogEvent.GTID && event.commitMicros() == 0
            ? beginBySeconds(event.gtid(), event, event.header().server() == serverId)
            : event);
  }
}
