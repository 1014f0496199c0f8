package dev.baton.node.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.codec.Deflated;
import dev.baton.node.codec.TableMap;
import dev.baton.node.mysql.ServerVersion;
import dev.baton.node.util.Heap;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * Cuts a byte stream into events, verifies their checksums, and unwraps compressed events and
 * transactions.
 */
final class EventFramer {
  /** May block. */
  interface Receiver {
    void accept(BinlogEvent event) throws InterruptedException;

    /** Returns once there is memory for one large event. */
    void makeRoom() throws InterruptedException;

    /** Reads the server's binlog once more, from a place in one of its files. */
    void reread(String file, long position, Rereading events)
        throws IOException, InterruptedException;
  }

  /** Takes the events of a second reading. */
  interface Rereading {
    /** Tells whether it wants the next event too. */
    boolean accept(InputStream event) throws IOException, InterruptedException;
  }

  private static final int HEADER = 19;
  private static final int CHECKSUM = 4;
  private static final int VERSION_BYTES = 50;
  private static final int THREAD_SPECIFIC_FLAG = 0x04;
  private static final int IGNORABLE_FLAG = 0x80;

  private final Heap heap;
  private final Receiver receiver;
  private final byte[] header = new byte[HEADER];
  private final byte[] trailer = new byte[CHECKSUM];
  private final CRC32 crc = new CRC32();
  private boolean checksums;
  private String file = "";
  private ServerVersion version = ServerVersion.LATEST_MYSQL;
  private long start;
  private long end;

  EventFramer(Heap heap, Receiver receiver) {
    this.heap = heap;
    this.receiver = receiver;
  }

  static ProblemException unreadable(String why) {
    return new ProblemException(
        Code.UNSUPPORTED_EVENT,
        "the binlog can't be read: " + why,
        "If that lasts, run \"baton resync --all\".");
  }

  static ProblemException wrongChecksum() {
    return unreadable("an event has a wrong checksum");
  }

  /** Reads exactly one event, and gives its type. */
  int read(InputStream in) throws IOException, InterruptedException {
    fill(in, header);
    int type = type();
    long length = length();
    crc.reset();
    crc.update(header);
    // The header has only 32 bits of the offset, and 0 in an event that the server made up.
    long logged = BinlogEvent.number(header, 13, 4);
    if (logged != 0) {
      end =
          type == BinlogEvent.HEARTBEAT || logged >= end
              ? Math.max(end, logged)
              : end + ((logged - end) & 0xFFFF_FFFFL);
      start = end - HEADER - length;
    }
    if (type == BinlogEvent.FORMAT_DESCRIPTION) {
      byte[] body = fill(in, new byte[(int) length]);
      checksums = body[body.length - CHECKSUM - 1] == 1;
      version =
          ServerVersion.parse(new String(Arrays.copyOfRange(body, 2, 2 + VERSION_BYTES), UTF_8));
    } else if (type == BinlogEvent.ROTATE) {
      byte[] body = fill(in, new byte[(int) length]);
      file = fileName(body);
      end = BinlogEvent.number(body, 0, Long.BYTES);
    } else if (isNoise()) {
      in.skipNBytes(length);
    } else {
      InputStream checked = new CheckedInputStream(in, crc);
      length -= checksums ? CHECKSUM : 0;
      if (type != BinlogEvent.TRANSACTION_PAYLOAD || length <= heap.large()) {
        BinlogEvent event = body(checked, length);
        requireChecksum(in);
        if (type == BinlogEvent.TRANSACTION_PAYLOAD) {
          unwrap(new ByteArrayInputStream(event.body()));
        } else {
          receiver.accept(
              EventFormats.isCompressed(type) && event.type() != BinlogEvent.OVERSIZE_ROWS
                  ? inflated(type, event)
                  : event);
        }
      } else if (checksums) {
        receiver.makeRoom();
        ChunkChecksums sums = new ChunkChecksums(ByteStreams.limit(checked, length));
        requireChecksum(in);
        unwrapSecondReading(sums, length);
      } else {
        unwrap(ByteStreams.limit(in, length));
      }
    }
    return type;
  }

  /** The one that the next event is in. */
  String file() {
    return file;
  }

  /** Where the last event begins in its file. */
  long start() {
    return start;
  }

  /** Where the next begins. After a heartbeat, how far the server has read. */
  long end() {
    return end;
  }

  private void requireChecksum(InputStream in) throws IOException {
    if (checksums && crc.getValue() != BinlogEvent.number(fill(in, trailer), 0, CHECKSUM)) {
      throw wrongChecksum();
    }
  }

  /**
   * The first rotation comes before the format, so only its last bytes tell if they are a checksum.
   */
  private String fileName(byte[] rotation) {
    int last = rotation.length - CHECKSUM;
    crc.update(rotation, 0, last);
    if (crc.getValue() != BinlogEvent.number(rotation, last, CHECKSUM)) {
      last = rotation.length;
    }
    return new String(rotation, Long.BYTES, last - Long.BYTES, UTF_8);
  }

  /**
   * A payload's checksum comes last, and there is neither heap nor disk to keep this one till then.
   */
  private void unwrapSecondReading(ChunkChecksums sums, long length)
      throws IOException, InterruptedException {
    byte[] expected = header.clone();
    receiver.reread(
        file,
        start,
        event -> {
          fill(event, header);
          if (isNoise()) {
            event.skipNBytes(length());
            return true;
          }
          if (!Arrays.equals(header, expected)) {
            throw unreadable("a compressed transaction is not where it was a moment ago");
          }
          unwrap(sums.verifying(ByteStreams.limit(event, length)));
          return false;
        });
  }

  private BinlogEvent body(InputStream in, long length) throws IOException, InterruptedException {
    int type = EventFormats.plainType(type());
    if (!makeRoom(type, length)) {
      byte[] table = fill(in, new byte[EventFormats.ROWS_HEADER]);
      in.skipNBytes(length - table.length);
      return BinlogEvent.oversize(type, table, length);
    }
    byte[] body = EventFormats.read(type(), in, (int) length);
    if (type == BinlogEvent.TABLE_MAP) {
      TableMap.markServer(body, version.mariaDb(), version.isMySqlFrom(80_000));
    }
    return new BinlogEvent(
        type,
        body,
        new BinlogEvent.Header(
            version,
            BinlogEvent.number(header, 0, 4),
            BinlogEvent.number(header, 5, 4),
            (header[17] & THREAD_SPECIFIC_FLAG) != 0));
  }

  private BinlogEvent inflated(int loggedType, BinlogEvent event) throws InterruptedException {
    int from = EventFormats.compressedFrom(loggedType, event.body());
    Deflated rest = new Deflated(event.body(), from, event.body().length);
    long length = from + rest.length();
    if (!makeRoom(event.type(), length)) {
      return BinlogEvent.oversize(event.type(), event.body(), length);
    }
    byte[] body = Arrays.copyOf(event.body(), (int) length);
    rest.inflate(body, from);
    return new BinlogEvent(event.type(), body, event.header());
  }

  /** False for rows that the heap can't hold. */
  private boolean makeRoom(int type, long length) throws InterruptedException {
    if (BinlogEvent.isRows(type) && length > heap.mostEvent()) {
      return false;
    }
    // A statement is copied as it is read.
    if (!BinlogEvent.isRows(type) && length > heap.mostEvent() / 3) {
      throw new ProblemException(
          Code.UNSUPPORTED_EVENT,
          "the binlog holds a statement of %d MiB, and this heap allows %d MiB"
              .formatted(length >> 20, (heap.mostEvent() / 3) >> 20),
          "Restart the nodes with BATON_OPTS=-Xmx%dm or more.".formatted((length >> 20) * 10));
    }
    if (length > heap.large()) {
      receiver.makeRoom();
    }
    return true;
  }

  /** A payload is a list of (kind, length, value), a zero, and then events without checksums. */
  private void unwrap(InputStream payload) throws IOException, InterruptedException {
    boolean compressed = true;
    for (long kind = packed(payload); kind != 0; kind = packed(payload)) {
      byte[] value = payload.readNBytes((int) packed(payload));
      if (kind == 2) {
        compressed = packed(new ByteArrayInputStream(value)) == 0;
      }
    }
    InputStream kept =
        new FilterInputStream(payload) {
          @Override
          public void close() {}
        };

    try (InputStream events =
        compressed
            ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(kept), 1 << 16)
            : kept) {
      for (int read = events.readNBytes(header, 0, HEADER);
          read > 0;
          read = events.readNBytes(header, 0, HEADER)) {
        if (read < HEADER) {
          throw unreadable("a compressed transaction doesn't end where it should");
        }
        if (isNoise()) {
          events.skipNBytes(length());
        } else {
          receiver.accept(body(events, length()));
        }
      }
    }
  }

  private int type() {
    return header[4] & 0xFF;
  }

  private long length() {
    return BinlogEvent.number(header, 9, 4) - HEADER;
  }

  /** A replica marks the start of each transaction without a GTID as ignorable. */
  private boolean isNoise() {
    return BinlogEvent.isNoise(type())
        || ((header[17] & IGNORABLE_FLAG) != 0 && type() != BinlogEvent.ANONYMOUS_GTID);
  }

  private static long packed(InputStream in) throws IOException {
    int first = fill(in, new byte[1])[0] & 0xFF;
    int length =
        switch (first) {
          case 252 -> 2;
          case 253 -> 3;
          case 254 -> 8;
          default -> 0;
        };
    return length == 0 ? first : BinlogEvent.number(fill(in, new byte[length]), 0, length);
  }

  private static byte[] fill(InputStream in, byte[] bytes) throws IOException {
    return fill(in, bytes, 0);
  }

  static byte[] fill(InputStream in, byte[] bytes, int from) throws IOException {
    if (in.readNBytes(bytes, from, bytes.length - from) != bytes.length - from) {
      throw new EOFException("the connection was closed within an event");
    }
    return bytes;
  }
}
