package dev.baton.node.mysql.binlog;

import dev.baton.node.mysql.BinlogOffset;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;

/**
 * Reads MySQL's binlog from a {@link BinlogOffset}. A transaction is named by its GTID if it has
 * one, and else by its offset. Gaps cover all other numbers, so the position has every GTID when it
 * gives up its offsets.
 */
final class OffsetDump extends Dump {

  private static final Set<Integer> ENDS =
      Set.of(
          BinlogEvent.XID,
          BinlogEvent.XA_PREPARE,
          BinlogEvent.TRANSACTION_PAYLOAD,
          BinlogEvent.ROTATE,
          BinlogEvent.HEARTBEAT);

  private final GtidSet passed;
  private final String origin;
  private final String server;

  /** The first number after the last transaction's start. */
  private long next;

  /** Where the last gap ended. One within a transaction is ignored, so the next includes it. */
  private long gapEnd;

  /** Where the last event ended. */
  private long read;

  private String file = "";
  private long fileNumber;
  private boolean passing;

  OffsetDump(MySqlServer source, BinlogConnection connection, Start start, Output output)
      throws SQLException, IOException {
    super(output);
    passed = start.passed();
    server = connection.variable("server_uuid");
    Gtid done =
        passed.beginnings().stream()
            .filter(range -> range.isOffset() && range.origin().startsWith(server))
            .findFirst()
            .orElseThrow(
                () ->
                    MySqlSource.lacking(
                        "MySQL at %s is another server than the one in whose binlog Baton's position lies"
                            .formatted(source.address())));
    origin = done.origin();
    // Only a search tells where a transaction with a GTID is.
    BinlogOffset from =
        start.again().withoutOffsets().count() > 0
            ? source.fileOf(start.again().withoutOffsets())
            : null;
    BinlogOffset first =
        BinlogOffset.of(
            origin, from == null ? done.number() + 1 : Math.min(from.number(), done.number() + 1));
    next = first.number();
    connection.dumpFrom(first.file(), first.offset());
  }

  @Override
  void accept(BinlogEvent event, EventFramer framer) throws InterruptedException {
    if (event.isGtid() || event.type() == BinlogEvent.ANONYMOUS_GTID) {
      long number = number(framer, framer.start());
      gapBefore(number);
      next = Math.max(next, number);
      Gtid name = event.isGtid() ? event.gtid() : new Gtid(origin, next++);
      passing = passed.includes(name);
      if (!passing) {
        output.accept(
            event.type() != BinlogEvent.TAGGED_GTID && event.commitMicros() == 0
                ? beginBySeconds(name, event, name.isOffset())
                : BinlogEvent.begin(name, event.commitMicros(), event.originalCommitMicros()));
      }
    } else if (!passing) {
      output.accept(event);
    }
  }

  /**
   * Each event that may be a transaction's last, or lie between two, ends a gap. In one that is
   * passed over nobody ignores a gap, so there it must surely be such an event.
   */
  @Override
  void after(int type, EventFramer framer) throws InterruptedException {
    if (type != BinlogEvent.HEARTBEAT) {
      read = framer.end() <= BinlogConnection.MOST_OFFSET ? number(framer, framer.end()) : 0;
    }
    if (passing ? ENDS.contains(type) : !BinlogEvent.isWithinTransaction(type)) {
      gapBefore(read);
    }
  }

  private void gapBefore(long number) throws InterruptedException {
    if (number > Math.max(next, gapEnd)) {
      Gtid gap = new Gtid(origin, next, number - 1, 0);
      gapEnd = number;
      if (!passed.includes(GtidSet.of(gap))) {
        output.accept(BinlogEvent.gap(gap));
      }
    }
  }

  private long number(EventFramer framer, long offset) {
    if (!framer.file().equals(file)) {
      file = framer.file();
      BinlogOffset start = new BinlogOffset(server, file, 0);
      if (!start.origin().equals(origin)) {
        throw MySqlSource.lacking(
            "the source's binlog files have been given another name, from %s on".formatted(file));
      }
      fileNumber = start.number();
    }
    return fileNumber + 2 * offset;
  }
}
