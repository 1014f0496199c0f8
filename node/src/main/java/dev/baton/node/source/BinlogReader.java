package dev.baton.node.source;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Address;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.SourceSettings;
import dev.baton.node.util.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One connection to the binlog, through Debezium's client. The client logs in and reads packets,
 * and no more: it would swallow errors, box each value, and repeat rows when it reconnects. So
 * events are taken as raw bytes, and any failure ends the connection for good.
 */
public final class BinlogReader implements AutoCloseable {
  private static final Duration HEARTBEAT = Duration.ofMillis(500);

  /** A link without a heartbeat for this long is dead. */
  private static final Duration SILENCE = Duration.ofSeconds(6);

  private static final int HAND_OVER_BYTES = 256 << 10;
  private static final int BINLOG_ERROR = 1236;

  /** One for the process, so that MySQL ends a connection that it has left behind. */
  private static final long SERVER_ID = ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32);

  private final MySqlServer server;
  private final int handOverEvents;
  private final EventQueue queue;
  private final Socket socket = new Socket();
  private final Thread thread;
  private List<BinlogEvent> gathered = new ArrayList<>();
  private long gatheredBytes;

  private BinlogReader(MySqlServer server, String gtids, BufferSettings limits) {
    this.server = server;
    this.handOverEvents = Math.min(limits.handOverEvents(), limits.readQueueEvents());
    this.queue = new EventQueue(limits);
    this.thread = Threads.named("binlog").newThread(() -> read(gtids));
  }

  /** Connects, and reads ahead every transaction that is not in {@code gtids}. */
  public static BinlogReader open(MySqlServer server, String gtids, BufferSettings limits)
      throws InterruptedException {
    BinlogReader reader = new BinlogReader(server, gtids, limits);
    reader.thread.start();
    try {
      reader.queue.awaitStart();
      return reader;
    } catch (InterruptedException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  /** The next events, or none after about that time. Throws the problem that ended the link. */
  public List<BinlogEvent> poll(long nanos) throws InterruptedException {
    return queue.poll(nanos);
  }

  public long queuedBytes() {
    return queue.bytes();
  }

  /** Closes the socket under the client, whose own goodbye hangs on a frozen link. */
  @Override
  public void close() {
    thread.interrupt();
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Gtid taggedGtid(byte[] body) {
    try {
      var data = new GtidTaggedEventDataDeserializer().deserialize(new ByteArrayInputStream(body));
      return Gtid.parse(data.getMySqlGtid().toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(String gtids) {
    SourceSettings settings = server.settings();
    Address address = server.address();
    BinaryLogClient client =
        new BinaryLogClient(
            address.host(), address.port(), settings.user(), settings.password().reveal());
    client.setServerId(SERVER_ID);
    client.setKeepAlive(false);
    client.setHeartbeatInterval(HEARTBEAT.toMillis());
    client.setConnectTimeout(SILENCE.toMillis());
    client.setSSLMode(SSLMode.valueOf(settings.sslMode().name()));
    client.setBinlogFilename("");
    client.setGtidSet(gtids);
    client.setEventDeserializer(new RawEvents());
    client.setSocketFactory(this::configuredSocket);
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient failed, Exception e) {
            fail(e);
          }
        });
    try {
      client.connect();
      fail(new EOFException("it closed the connection"));
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  private Socket configuredSocket() throws SocketException {
    socket.setSoTimeout((int) SILENCE.toMillis());
    socket.setTcpNoDelay(true);
    if (server.settings().sendBufferBytes() > 0) {
      socket.setSendBufferSize(server.settings().sendBufferBytes());
    }
    if (server.settings().receiveBufferBytes() > 0) {
      socket.setReceiveBufferSize(server.settings().receiveBufferBytes());
    }
    return socket;
  }

  private void fail(Exception e) {
    int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
    if (e instanceof ProblemException problem) {
      queue.fail(problem);
    } else if (code == BINLOG_ERROR && String.valueOf(e.getMessage()).contains("purged")) {
      queue.fail(Source.purged(server, "the binlog that follows Baton's position"));
    } else {
      queue.fail(server.problem(code, e));
    }
  }

  private void gather(BinlogEvent event) throws InterruptedException {
    gathered.add(event);
    gatheredBytes += event.body().length;
    if (gathered.size() >= handOverEvents || gatheredBytes >= HAND_OVER_BYTES) {
      handOver();
    }
  }

  private void handOver() throws InterruptedException {
    queue.put(gathered, gatheredBytes);
    gathered = new ArrayList<>();
    gatheredBytes = 0;
  }

  /** Takes each event for the queue, and shows the client one that it does nothing with. */
  private final class RawEvents extends EventDeserializer {
    private final EventFramer framer =
        new EventFramer(Runtime.getRuntime().maxMemory() / 8, BinlogReader.this::gather);
    private final Event nothing;

    RawEvents() {
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      nothing = new Event(header, null);
    }

    @Override
    public Event nextEvent(ByteArrayInputStream in) throws IOException {
      try {
        int type = framer.read(in);
        boolean withinTransaction =
            type == BinlogEvent.TABLE_MAP
                || (type >= BinlogEvent.WRITE_ROWS && type <= BinlogEvent.GTID);
        if (BinlogEvent.isNoise(type) || (!withinTransaction && in.available() == 0)) {
          handOver();
        }
        return nothing;
      } catch (IOException | InterruptedException | RuntimeException e) {
        // After any other exception than this one, the client would go on with the next event.
        stop(e);
        throw new EOFException();
      }
    }

    /** What came before the failure is good, and is handed over first. */
    private void stop(Exception cause) {
      try {
        if (!(cause instanceof InterruptedException) && !gathered.isEmpty()) {
          handOver();
        }
      } catch (InterruptedException closed) {
        Thread.currentThread().interrupt();
      }
      fail(cause);
    }
  }
}
