package dev.baton.node.mysql.binlog;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;

/**
 * MariaDB sends all that follows one GTID of each domain. Its GTID event stands for the BEGIN or XA
 * START too.
 */
final class MariaDbDump extends Dump {
  /** It sends no heartbeat while it searches a file for the position. */
  private static final Duration SEARCH = Duration.ofMinutes(1);

  private static final int FLAGS = 12;
  private static final int STANDALONE = 1;
  private static final int GROUP_COMMIT_ID = 2;
  private static final int PREPARED_XA = 64;
  private static final int COMPLETED_XA = 128;

  /** With binlog_alter_two_phase, an ALTER is logged as it starts too, and as it fails. */
  private static final int STARTED_OR_FAILED_ALTER = 2 | 8;

  private final BinlogConnection connection;
  private final GtidSet passed;
  private final long serverId;

  /** Of each domain, the number of the last transaction. */
  private final Map<String, Long> lasts = new HashMap<>();

  private boolean searching = true;
  private boolean passing;

  MariaDbDump(BinlogConnection connection, Start start, Output output)
      throws SQLException, IOException {
    super(output);
    this.connection = connection;
    passed = start.passed();
    serverId = Long.parseLong(connection.variable("server_id"));
    passed.beginnings().forEach(range -> lasts.put(range.origin(), range.number()));
    // What precedes a transaction that is wanted again need not be another of its server.
    connection.dumpAfter(passed.beginnings(), start.again().count() == 0);
  }

  @Override
  void accept(BinlogEvent event, EventFramer framer) throws InterruptedException {
    if (event.type() == BinlogEvent.MARIADB_GTID) {
      begin(event);
    } else if (!passing) {

      output.accept(event);
    }
  }

  @Override
  void after(int type, EventFramer framer) throws IOException {
    if (searching) {
      searching = type != BinlogEvent.HEARTBEAT && type != BinlogEvent.MARIADB_GTID;
      connection.allowSilence(searching ? SEARCH : BinlogConnection.SILENCE);
    }
  }

  private void begin(BinlogEvent event) throws InterruptedException {
    byte[] body = event.body();
    long number = BinlogEvent.number(body, 0, 8);
    String domain = Long.toString(BinlogEvent.number(body, 8, 4));
    long last = Objects.requireNonNullElse(lasts.put(domain, number), 0L);
    Gtid gtid = new Gtid(domain, Math.min(last + 1, number), number, event.header().server());
    if (number <= last) {
      throw new ProblemException(
          Code.SOURCE_LACKS_TRANSACTIONS,
          "MariaDB has logged %s after the number %d of its domain, so two servers write in that domain, or one has lost transactions"
              .formatted(gtid, last),
          "Give each server that takes writes its own gtid_domain_id, and set gtid_strict_mode. Then run \"baton resync --all\".");
    }
    passing = passed.includes(gtid);
    if (passing) {
      if (!passed.includes(GtidSet.of(gtid))) {
        output.accept(BinlogEvent.gap(gtid));
      }
      return;
    }
    output.accept(beginBySeconds(gtid, event, gtid.server() == serverId));
    int flags = body[FLAGS] & 0xFF;
    int at = FLAGS + 1 + ((flags & GROUP_COMMIT_ID) == 0 ? 0 : 8);
    if ((flags & PREPARED_XA) != 0) {
      output.accept(BinlogEvent.statement("XA START " + xid(body, at)));
    } else if ((flags & STANDALONE) == 0) {
      output.accept(BinlogEvent.statement("BEGIN"));
    } else if ((flags & COMPLETED_XA) == 0
        && at < body.length
        && (body[at] & STARTED_OR_FAILED_ALTER) != 0) {
      passing = true;
      output.accept(BinlogEvent.statement(""));
    }
  }

  /** As XA COMMIT spells it. The event has the format, two lengths, and both parts. */
  private static String xid(byte[] body, int at) {
    int global = at + 6;
    int branch = global + (body[at + 4] & 0xFF);
    HexFormat hex = HexFormat.of();
    return "X'%s',X'%s',%d"
        .formatted(
            hex.formatHex(body, global, branch),
            hex.formatHex(body, branch, branch + (body[at + 5] & 0xFF)),
            BinlogEvent.number(body, at, 4));
  }
}
