package dev.baton.node.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.google.common.base.Throwables;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Address;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.SourceSettings;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.TlsSockets;
import dev.baton.node.util.Heap;
import dev.baton.node.util.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the binlog. Debezium's client logs in and asks for the stream, and no more: it
 * would swallow errors, box each value, and repeat rows when it reconnects. Events are taken from
 * its connection as raw bytes, and any failure ends that connection for good.
 */
public final class BinlogReader implements AutoCloseable {
  /** What follows the reader, and holds memory too. */
  public interface Downstream {
    void awaitEmpty() throws InterruptedException;
  }

  private static final Duration HEARTBEAT = Duration.ofMillis(500);

  /** A link without a heartbeat for this long is dead. */
  private static final Duration SILENCE = Duration.ofSeconds(6);

  private static final int HAND_OVER_BYTES = 256 << 10;
  private static final int BINLOG_ERROR = 1236;

  /** How long MySQL waits for a reader that stands still, as while ClickHouse is slow. */
  private static final Duration STANDSTILL = Duration.ofHours(1);

  /**
   * What MySQL says once its binlog was reset. The next connection finds out what that has lost.
   */
  private static final Pattern RESET =
      Pattern.compile("could not find next log|has more GTIDs than");

  private static final String UNKNOWN_PLUGIN = "unsupported authentication method: ";

  /** A run of heartbeats that all name the same place, by this process's clock. */
  private record Silence(long position, long from, long to) {}

  /** Takes the messages of one connection, until it has enough. */
  private interface Session {
    void read(InputStream in) throws IOException, InterruptedException;
  }

  private final MySqlServer server;
  private final int handOverEvents;
  private final Heap heap;
  private final Downstream downstream;
  private final EventQueue queue;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Thread thread;
  private List<BinlogEvent> gathered = new ArrayList<>();
  private long gatheredBytes;
  private volatile @Nullable Silence silence;

  private BinlogReader(
      MySqlServer server, String gtids, BufferSettings limits, Downstream downstream) {
    this.heap = limits.heap();
    this.downstream = downstream;
    this.server = server;
    this.handOverEvents = Math.min(limits.handOverEvents(), limits.readQueueEvents());
    this.queue = new EventQueue(limits);
    this.thread = Threads.named("binlog").newThread(() -> read(gtids));
  }

  /** Begins to connect, and then reads ahead every transaction that is not in {@code gtids}. */
  public static BinlogReader start(
      MySqlServer server, String gtids, BufferSettings limits, Downstream downstream) {
    BinlogReader reader = new BinlogReader(server, gtids, limits, downstream);
    reader.thread.start();
    return reader;
  }

  /** The same, once connected, for a taker that keeps nothing of the events. */
  public static BinlogReader open(MySqlServer server, String gtids, BufferSettings limits)
      throws InterruptedException {
    BinlogReader reader = start(server, gtids, limits, () -> {});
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
        && run.to() - nanos > HEARTBEAT.toNanos()
        && isIdle();
  }

  public long queuedBytes() {
    return queue.bytes();
  }

  /** Closes the sockets under the client, whose own goodbye hangs on a frozen link. */
  @Override
  public void close() {
    thread.interrupt();
    try {
      for (Socket socket : sockets) {
        socket.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Gtid taggedGtid(byte[] body) {
    return Gtid.parse(tagged(body).getMySqlGtid().toString());
  }

  static long taggedOriginalCommitMicros(byte[] body) {
    return tagged(body).getOriginalCommitTimestamp();
  }

  static GtidSet convert(String gtids) {
    GtidSet set = new GtidSet("");
    dev.baton.node.mysql.GtidSet.parse(gtids)
        .ranges()
        .forEach(
            (origin, ranges) -> {
              List<GtidSet.Interval> intervals = new ArrayList<>();
              ranges.forEach((first, last) -> intervals.add(new GtidSet.Interval(first, last)));
              String[] names = origin.split(":", 2);
              set.putUUIDSet(
                  new GtidSet.UUIDSet(names[0], names.length > 1 ? names[1] : null, intervals));
            });
    return set;
  }

  private static GtidTaggedEventData tagged(byte[] body) {
    try {
      return new GtidTaggedEventDataDeserializer().deserialize(new ByteArrayInputStream(body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(String gtids) {
    try {
      connect(client -> client.startAfter(gtids), this::pump);
    } catch (IOException | InterruptedException | RuntimeException e) {
      fail(e);
    }
  }

  /** Returns once the session has. {@code start} tells the client where to begin. */
  private void connect(Consumer<Client> start, Session session)
      throws IOException, InterruptedException {
    SourceSettings settings = server.settings();
    Client client = new Client(server.address(), settings);
    Socket socket = new Socket();
    // MySQL ends the older of two connections with one id.
    client.setServerId(ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32));
    client.setKeepAlive(false);
    client.setConnectTimeout(SILENCE.toMillis());
    client.setSSLMode(SSLMode.valueOf(TlsSockets.demand(settings.tls()).name()));
    client.setSslSocketFactory(this::encrypted);
    client.setSocketFactory(() -> configured(socket));
    start.accept(client);
    FutureTask<Boolean> reading =
        new FutureTask<>(
            () -> {
              try (socket) {
                session.read(client.input());
                return true;
              }
            });
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onConnect(BinaryLogClient connected) {
            // Runs just before the client would begin to read.
            reading.run();
            throw new CancellationException();
          }
        });
    sockets.add(socket);
    try (socket) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      client.connect();
    } catch (IOException | RuntimeException e) {
      if (!reading.isDone()) {
        throw e;
      }
    } finally {
      sockets.remove(socket);
    }
    if (!reading.isDone()) {
      throw new EOFException("it closed the connection");
    }
    try {
      boolean unused = reading.get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfInstanceOf(cause, InterruptedException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(e);
    }
  }

  /** Ends only with a failure. */
  private void pump(InputStream in) throws IOException, InterruptedException {
    Packets packets = new Packets(in);
    EventFramer framer = new EventFramer(heap, new Gatherer());
    try {
      while (true) {
        packets.next();
        requireEvent(packets);
        int type = framer.read(packets);
        noteSilence(type, framer.endPosition());
        boolean withinTransaction =
            type == BinlogEvent.TABLE_MAP
                || (type >= BinlogEvent.WRITE_ROWS && type <= BinlogEvent.GTID);
        if (BinlogEvent.isNoise(type) || (!withinTransaction && in.available() == 0)) {
          handOver();
        }
      }
    } catch (IOException | ProblemException e) {
      // What came before the failure is good.
      if (!gathered.isEmpty()) {
        handOver();
      }
      throw e;
    }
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

  private static void requireEvent(Packets message) throws IOException {
    int marker = message.read();
    if (marker == 0xFF) {
      ErrorPacket error = new ErrorPacket(message.readAllBytes());
      throw new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
    }
    if (marker != 0) {
      throw new EOFException("it ended the stream");
    }
  }

  private Socket configured(Socket socket) throws SocketException {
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

  private SSLSocket encrypted(Socket plain) throws SocketException {
    try {
      return server.settings().tls().wrap(plain, server.address().host());
    } catch (IOException e) {
      throw new SocketException(e.getMessage());
    }
  }

  private void fail(Exception e) {
    int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
    String message = String.valueOf(e.getMessage());
    if (e instanceof ProblemException problem) {
      queue.fail(problem);
    } else if (message.startsWith(UNKNOWN_PLUGIN)) {
      queue.fail(
          new ProblemException(
              Code.ACCESS_DENIED,
              "MySQL at %s has Baton's user log in with %s, which Baton can't do for the binlog"
                  .formatted(server.address(), message.substring(UNKNOWN_PLUGIN.length())),
              "Change the user with ALTER USER ... IDENTIFIED WITH caching_sha2_password BY its password."));
    } else if (code == BINLOG_ERROR && message.contains("purged")) {
      queue.fail(MySqlSource.purged(server, "the binlog that follows Baton's position"));
    } else if (code == BINLOG_ERROR && !RESET.matcher(message).find()) {
      queue.fail(
          EventFramer.unreadable(
              "MySQL at %s says: %s".formatted(server.address(), e.getMessage())));
    } else {
      queue.fail(server.problem(code, e));
    }
  }

  private void handOver() throws InterruptedException {
    queue.put(gathered, gatheredBytes);
    gathered = new ArrayList<>();
    gatheredBytes = 0;
  }

  private final class Gatherer implements EventFramer.Receiver {
    @Override
    public void accept(BinlogEvent event) throws InterruptedException {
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
      connect(
          client -> {
            client.setBinlogFilename(file);
            client.setBinlogPosition(position);
          },
          in -> {
            Packets packets = new Packets(in);
            do {
              packets.next();
              requireEvent(packets);
            } while (events.accept(packets));
          });
    }
  }

  /** Opens up the client's connection. */
  private static final class Client extends BinaryLogClient {
    Client(Address address, SourceSettings settings) {
      super(address.host(), address.port(), settings.user(), settings.password().reveal());
    }

    /** One round trip in place of the client's four. MySQL is renaming both variables. */
    @Override
    protected void setupConnection() throws IOException {
      channel.write(
          new QueryCommand(
              ("SET @master_binlog_checksum = @@global.binlog_checksum, @master_heartbeat_period = %1$s,"
                      + " @source_binlog_checksum = @@global.binlog_checksum, @source_heartbeat_period = %1$s,"
                      + " SESSION net_write_timeout = %2$s")
                  .formatted(HEARTBEAT.toNanos(), STANDSTILL.toSeconds())));
      checkError(channel.read());
    }

    /** The client's own parser takes quadratic time: seconds for a set with thousands of gaps. */
    void startAfter(String gtids) {
      setBinlogFilename("");
      setGtidSet("");
      gtidSet = convert(gtids);
    }

    InputStream input() {
      return channel.getInputStream();
    }
  }
}
