package dev.baton.node.mysql.binlog;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.TableMap;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.source.IncompleteChanges;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * XA transactions that are prepared and have not ended. Their events wait here for the commit, and
 * the position lists their GTIDs, so that each new connection reads them again.
 */
public final class PreparedTransactions {
  /** Their GTIDs stand in the ledger's row, once for each pending batch. */
  private static final int MAX_OPEN = 2000;

  /** What an event costs besides its bytes. */
  private static final int EVENT_OVERHEAD = 48;

  /** One XA transaction: its events, or past the bound only the tables that they name. */
  public final class Held {
    private final String xid;
    private final TransactionId gtid;
    private final List<BinlogEvent> events = new ArrayList<>();
    private final Set<TableId> tables = new TreeSet<>();
    private long size;
    private boolean overflowed;
    private boolean stated;

    private Held(String xid, TransactionId gtid) {
      this.xid = xid;
      this.gtid = gtid;
    }

    /** {@code statement} is true of a write that is logged as its text. */
    public void add(BinlogEvent event, boolean statement) {
      stated |= statement;
      long cost = (long) event.body().length + EVENT_OVERHEAD;
      if (!overflowed && bytes + cost > maxBytes) {
        overflowed = true;
        events.forEach(this::noteTable);
        release();
      }
      if (overflowed) {
        noteTable(event);
      } else {
        events.add(event);
        size += cost;
        bytes += cost;
      }
    }

    /** Empty if they were too large. */
    public List<BinlogEvent> events() {
      return events;
    }

    /** Tells of the changes that {@link #events} lacks. */
    public void report(IncompleteChanges incomplete) {
      String why = "is an XA transaction that max.queue.size.in.bytes had no room to hold";
      tables.forEach(table -> incomplete.add(table, why));
      if (overflowed && stated) {
        incomplete.addAll(why);
      }
    }

    public void release() {
      events.clear();
      bytes -= size;
      size = 0;
    }

    private void noteTable(BinlogEvent event) {
      if (event.type() == BinlogEvent.TABLE_MAP) {
        tables.add(TableMap.parse(event.body()).table());
      }
    }
  }

  private final long maxBytes;
  private final Map<String, Held> open = new HashMap<>();
  private SourcePosition listed;
  private long bytes;

  /** Starts with those that the connection will send again. */
  public PreparedTransactions(SourcePosition listed, long maxBytes) {
    this.listed = listed;
    this.maxBytes = maxBytes;
  }

  /** The prepares of a position that a server can still send. The others count as never seen. */
  public static SourcePosition readable(Position position, SourcePosition purged) {
    return GtidSet.parse(position.prepared()).minus(purged);
  }

  /** A set that never changes. */
  public SourcePosition listed() {
    return listed;
  }

  public Held begin(String xid, TransactionId gtid) {
    return new Held(xid, gtid);
  }

  /** Keeps it until it ends. One too many is forgotten, and so counts as never seen. */
  public void prepare(Held held) {
    take(held.xid).ifPresent(Held::release);
    if (listed.count() >= MAX_OPEN && !listed.includes(held.gtid)) {
      held.release();
    } else {
      open.put(held.xid, held);
      listed = listed.with(held.gtid);
    }
  }

  /** Ends a prepared transaction, which the caller must release. */
  public Optional<Held> take(String xid) {
    Held held = open.remove(xid);
    if (held != null) {
      listed = listed.minus(GtidSet.of(held.gtid));
    }
    return Optional.ofNullable(held);
  }
}
