package dev.baton.node.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import dev.baton.node.mysql.BinlogOffset;
import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.Queries;
import dev.baton.node.mysql.ServerVersion;
import dev.baton.node.mysql.TlsSockets;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A connection that asks for the binlog. The JDBC driver logs in, so that every login and TLS mode
 * works as for queries. From then on, Baton uses the socket under it.
 */
final class BinlogConnection implements AutoCloseable {
  static final Duration HEARTBEAT = Duration.ofMillis(500);

  /** A link without a heartbeat for this long is dead. */
  static final Duration SILENCE = Duration.ofSeconds(6);

  /** How long the server waits for a reader that stands still, as while ClickHouse is slow. */
  private static final Duration STANDSTILL = Duration.ofHours(1);

  /** MySQL is renaming both variables. */
  private static final String SETUP =
      ("SET @master_binlog_checksum = @@global.binlog_checksum, @master_heartbeat_period = %1$s,"
              + " @source_binlog_checksum = @@global.binlog_checksum, @source_heartbeat_period = %1$s,"
              + " SESSION net_write_timeout = %2$s")
          .formatted(HEARTBEAT.toNanos(), STANDSTILL.toSeconds());

  private static final int BUFFER_BYTES = 512 << 10;
  private static final int DUMP = 0x12;

  /** No server sends its binlog from further on. It begins a new file soon after. */
  static final long MOST_OFFSET = 0xFFFF_FFFFL;

  /** The server ends the older of two connections with one id. */
  private final long id = ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32);

  private final TlsSockets.Link link;
  private final InputStream in;
  private final Packets packets;

  BinlogConnection(MySqlServer server) throws SQLException, IOException {
    link = server.link(SILENCE);
    in = new BufferedInputStream(link.socket().getInputStream(), BUFFER_BYTES);
    packets = new Packets(in);
  }

  ServerVersion version() throws SQLException {
    return ServerVersion.of(link.connection());
  }

  /** Before the binlog is asked for. */
  String variable(String name) throws SQLException {
    return Queries.value(link.connection(), "SELECT @@global." + name);
  }

  /** Asks MySQL for all other transactions. */
  void dumpAfter(GtidSet gtids) throws SQLException, IOException {
    send("", GtidEncoding.dump(id, gtids.ranges()));
  }

  /**
   * Asks MariaDB for all that follows these GTIDs, one for each domain.
   *
   * @param strict whether it must refuse a GTID that is not in its binlog
   */
  void dumpAfter(List<Gtid> lasts, boolean strict) throws SQLException, IOException {
    send(
        ", @mariadb_slave_capability = 4, @slave_connect_state = '%s', @slave_gtid_strict_mode = %d"
            .formatted(Joiner.on(',').join(lasts), strict ? 1 : 0),
        dump("", BinlogOffset.START));
  }

  void dumpFrom(String file, long offset) throws SQLException, IOException {
    if (offset > MOST_OFFSET) {
      throw EventFramer.unreadable("no server sends %s from beyond 4 GiB".formatted(file));
    }
    send("", dump(file, offset));
  }

  /** How long a read may wait for a byte. */
  void allowSilence(Duration silence) throws IOException {
    link.socket().setSoTimeout((int) silence.toMillis());
  }

  /** The next event, which must be read to its end. Throws what the server sends instead. */
  InputStream next() throws SQLException, IOException {
    packets.next();
    int marker = packets.read();
    if (marker == 0xFF) {
      byte[] error = packets.readAllBytes();
      int text = error[2] == '#' ? 8 : 2;
      throw new SQLException(
          new String(error, text, error.length - text, UTF_8),
          "",
          (int) BinlogEvent.number(error, 0, 2));
    }
    if (marker != 0) {
      throw new EOFException("it ended the stream");
    }
    return packets;
  }

  boolean hasMore() throws IOException {
    return in.available() > 0;
  }

  /** For any thread. It says no goodbye, which would hang on a frozen link. */
  @Override
  public void close() {
    try {
      link.plain().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] dump(String file, long offset) {
    byte[] name = file.getBytes(UTF_8);
    return ByteBuffer.allocate(11 + name.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) DUMP)
        .putInt((int) offset)
        .putShort((short) 0)
        .putInt((int) id)
        .put(name)
        .array();
  }

  private void send(String variables, byte[] command) throws SQLException, IOException {
    try (java.sql.Statement statement = link.connection().createStatement()) {
      statement.execute(SETUP + variables);
    }
    // Three bytes of length, and the packet's number, 0.
    link.socket()
        .getOutputStream()
        .write(
            ByteBuffer.allocate(4 + command.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(command.length)
                .put(command)
                .array());
  }
}
