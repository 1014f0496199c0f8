package dev.baton.node.mysql.binlog;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.util.Heap;
import dev.baton.node.util.Threads;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one connection's events ahead, as raw bytes. Any failure ends it for good. */
public final class BinlogReader implements AutoCloseable {
  /** What follows the reader, and holds memory too. */
  public interface Downstream {
    void awaitEmpty() throws InterruptedException;
  }

  private static final int HAND_OVER_BYTES = 256 << 10;
  private static final int BINLOG_ERROR = 1236;

  /**
   * What a server says once its binlog was reset, or its GTIDs turned off. The next connection
   * finds out what that has lost.
   */
  private static final Pattern RESET =
      Pattern.compile("could not find next log|has more GTIDs than|GTID_MODE");

  /**
   * With gtid_mode ON it sends no transaction that lacks a GTID, and with OFF none that has one.
   */
  private static final Pattern WRONG_MODE =
      Pattern.compile("Cannot replicate .* when @@GLOBAL.GTID_MODE");

  private static final Pattern PURGED =
      Pattern.compile("purged|Could not find first log file|is missing the GTID");

  /** What it says of a position that is not in its past. */
  private static final Pattern UNKNOWN =
      Pattern.compile("position > file size|impossible position|is not in the master's binlog");

  /** The server has the transactions that were asked for, and won't send them. */
  static final class WrongMode extends ProblemException {
    private static final long serialVersionUID = 1;

    WrongMode(MySqlServer server) {
      super(
          Code.UNSUPPORTED_EVENT,
          "MySQL at %s had its gtid_mode changed before Baton had read all older transactions, and now won't send them"
              .formatted(server.address()),
          "Set gtid_mode one step back, to ON_PERMISSIVE or OFF_PERMISSIVE, until \"baton wait\" returns. Or run \"baton resync --all\".");
    }
  }

  /** A run of heartbeats that all name the same place, by this process's clock. */
  private record Silence(long position, long from, long to) {}

  private final MySqlServer server;
  private final int handOverEvents;
  private final Heap heap;
  private final Downstream downstream;
  private final EventQueue queue;
  private final Set<BinlogConnection> connections = ConcurrentHashMap.newKeySet();
  private final Thread thread;
  private List<BinlogEvent> gathered = new ArrayList<>();
  private long gatheredBytes;
  private volatile @Nullable Silence silence;

  private BinlogReader(
      MySqlServer server, Dump.Start start, BufferSettings limits, Downstream downstream) {
    this.heap = limits.heap();
    this.downstream = downstream;
    this.server = server;
    this.handOverEvents = Math.min(limits.handOverEvents(), limits.readQueueEvents());
    this.queue = new EventQueue(limits);
    this.thread = Threads.named("binlog").newThread(() -> read(start));
  }

  /**
   * Begins to connect, and then reads ahead every transaction that is not {@code done}, or is
   * wanted {@code again}.
   */
  public static BinlogReader start(
      MySqlServer server,
      SourcePosition done,
      SourcePosition again,
      BufferSettings limits,
      Downstream downstream) {
    BinlogReader reader =
        new BinlogReader(
            server, new Dump.Start((GtidSet) done, (GtidSet) again), limits, downstream);
    reader.thread.start();
    return reader;
  }

  /** The same, once connected, for a taker that keeps nothing of the events. */
  public static BinlogReader open(MySqlServer server, String done, BufferSettings limits)
      throws InterruptedException {
    BinlogReader reader = start(server, GtidSet.parse(done), new GtidSet(), limits, () -> {});
    try {
      reader.awaitStart();
      return reader;
    } catch (InterruptedException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  /** Returns once the server has begun to send, or throws why it won't. */
  public void awaitStart() throws InterruptedException {
    queue.awaitStart();
  }

  /** The next events, or none after about that time. Throws the problem that ended the link. */
  public List<BinlogEvent> poll(long nanos) throws InterruptedException {
    return queue.poll(nanos);
  }

  /** The events that are read, and that {@link #poll} has yet to give. */
  public Iterable<BinlogEvent> peek() {
    return queue.peek();
  }

  /** Whether all that was read is dealt with. */
  public boolean isIdle() {
    return queue.isIdle();
  }

  /**
   * Whether all that was read is dealt with, and the server had nothing more to send both before
   * this moment and well after it. A server that still searches for the position is not silent.
   */
  public boolean wasSilentAt(long nanos) {
    Silence run = silence;
    return run != null
        && nanos - run.from() > 0
        && run.to() - nanos > BinlogConnection.HEARTBEAT.toNanos()
        && isIdle();
  }

  public long queuedBytes() {
    return queue.bytes();
  }

  @Override
  public void close() {
    thread.interrupt();
    connections.forEach(BinlogConnection::close);
  }

  private void read(Dump.Start start) {
    try (BinlogConnection connection = connect()) {
      Gatherer gatherer = new Gatherer(connection, start);
      try {
        gatherer.pump();
      } catch (IOException | SQLException | ProblemException e) {
        // What came before the failure is good.
        if (!gathered.isEmpty()) {
          handOver();
        }
        throw e;
      }
    } catch (IOException | SQLException | InterruptedException | RuntimeException e) {
      queue.fail(problem(e));
    }
  }

  private BinlogConnection connect() throws IOException, SQLException, InterruptedException {
    BinlogConnection connection = new BinlogConnection(server);
    connections.add(connection);
    if (Thread.interrupted()) {
      connection.close();
      throw new InterruptedException();
    }
    return connection;
  }

  private void noteSilence(int type, long position) {
    Silence run = silence;
    if (type == BinlogEvent.HEARTBEAT) {
      long now = System.nanoTime();
      silence =
          new Silence(position, run != null && run.position() == position ? run.from() : now, now);
    } else if (run != null) {
      silence = null;
    }
  }

  private ProblemException problem(Exception e) {
    if (e instanceof ProblemException problem) {
      return problem;
    }
    int code = e instanceof SQLException refusal ? refusal.getErrorCode() : 0;
    String message = String.valueOf(e.getMessage());
    String says = "MySQL at %s says: %s".formatted(server.address(), message);
    if (code != BINLOG_ERROR) {
      return server.problem(code, e);
    } else if (WRONG_MODE.matcher(message).find()) {
      return new WrongMode(server);
    } else if (PURGED.matcher(message).find()) {
      return MySqlSource.purged(server, "the binlog that follows Baton's position");
    } else if (UNKNOWN.matcher(message).find()) {
      return MySqlSource.lacking(says);
    }
    return RESET.matcher(message).find() ? server.problem(code, e) : EventFramer.unreadable(says);
  }

  private void handOver() throws InterruptedException {
    queue.put(gathered, gatheredBytes);
    gathered = new ArrayList<>();
    gatheredBytes = 0;
  }

  private final class Gatherer implements EventFramer.Receiver {
    private final EventFramer framer = new EventFramer(heap, this);
    private final BinlogConnection connection;
    private final Dump dump;

    Gatherer(BinlogConnection connection, Dump.Start start) throws IOException, SQLException {
      this.connection = connection;
      this.dump = Dump.request(server, connection, start, this::gather);
    }

    /** Ends only with a failure. */
    void pump() throws IOException, SQLException, InterruptedException {
      while (true) {
        int type = framer.read(connection.next());
        dump.after(type, framer);
        noteSilence(type, framer.end());
        if (type == BinlogEvent.HEARTBEAT
            || type == BinlogEvent.FORMAT_DESCRIPTION
            || (!BinlogEvent.isWithinTransaction(type) && !connection.hasMore())) {
          handOver();
        }
      }
    }

    @Override
    public void accept(BinlogEvent event) throws InterruptedException {
      dump.accept(event, framer);
    }

    private void gather(BinlogEvent event) throws InterruptedException {
      gathered.add(event);
      gatheredBytes += event.body().length;
      if (gathered.size() >= handOverEvents || gatheredBytes >= HAND_OVER_BYTES) {
        handOver();
      }
    }

    @Override
    public void makeRoom() throws InterruptedException {
      handOver();
      queue.awaitIdle();
      downstream.awaitEmpty();
    }

    @Override
    public void reread(String file, long position, EventFramer.Rereading events)
        throws IOException, InterruptedException {
      try (BinlogConnection second = connect()) {
        second.dumpFrom(file, position);
        for (boolean wanted = true; wanted; ) {
          wanted = events.accept(second.next());
        }
        connections.remove(second);
      } catch (SQLException e) {
        throw problem(e);
      }
    }
  }
}
