package dev.baton.node.source;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;

/**
 * Cuts a byte stream into events, verifies their checksums, and unwraps compressed transactions.
 */
final class EventFramer {
  /** May block. */
  interface Receiver {
    void accept(BinlogEvent event) throws InterruptedException;
  }

  private static final int HEADER = 19;
  private static final int CHECKSUM = 4;
  private static final int IGNORABLE_FLAG = 0x80;

  private final long maxEventBytes;
  private final Receiver receiver;
  private final byte[] header = new byte[HEADER];
  private final byte[] trailer = new byte[CHECKSUM];
  private final CRC32 crc = new CRC32();
  private boolean checksums;

  EventFramer(long maxEventBytes, Receiver receiver) {
    this.maxEventBytes = maxEventBytes;
    this.receiver = receiver;
  }

  static ProblemException unreadable(String why) {
    return new ProblemException(
        Code.UNSUPPORTED_EVENT,
        "the binlog can't be read: " + why,
        "If that lasts, run \"baton resync --all\".");
  }

  /** Reads exactly one event, and gives its type. */
  int read(InputStream in) throws IOException, InterruptedException {
    fill(in, header);
    return readAfterHeader(in, checksums);
  }

  private int readAfterHeader(InputStream in, boolean checked)
      throws IOException, InterruptedException {
    int type = header[4] & 0xFF;
    long length = BinlogEvent.number(header, 9, 4) - HEADER;
    if (length > maxEventBytes) {
      throw new ProblemException(
          Code.UNSUPPORTED_EVENT,
          "the binlog holds an event of %d MB, and this heap allows %d MB"
              .formatted(length >> 20, maxEventBytes >> 20),
          "Restart the nodes with BATON_OPTS=-Xmx%dm or more.".formatted((length >> 20) * 10));
    }
    if (BinlogEvent.isNoise(type) || (header[17] & IGNORABLE_FLAG) != 0) {
      byte[] body = fill(in, new byte[(int) length]);
      if (type == BinlogEvent.FORMAT_DESCRIPTION) {
        checksums = body[body.length - CHECKSUM - 1] == 1;
      }
      return type;
    }
    byte[] body = fill(in, new byte[(int) length - (checked ? CHECKSUM : 0)]);
    if (checked) {
      crc.reset();
      crc.update(header);
      crc.update(body);
      if (crc.getValue() != BinlogEvent.number(fill(in, trailer), 0, CHECKSUM)) {
        throw unreadable("an event has a wrong checksum");
      }
    }
    if (type == BinlogEvent.TRANSACTION_PAYLOAD) {
      unwrap(body);
    } else {
      receiver.accept(new BinlogEvent(type, body));
    }
    return type;
  }

  /** A payload is a list of (kind, length, value), a zero, and then events without checksums. */
  private void unwrap(byte[] payload) throws IOException, InterruptedException {
    ByteArrayInputStream fields = new ByteArrayInputStream(payload);
    boolean compressed = true;
    for (long kind = packed(fields); kind != 0; kind = packed(fields)) {
      byte[] value = fields.readNBytes((int) packed(fields));
      if (kind == 2) {
        compressed = packed(new ByteArrayInputStream(value)) == 0;
      }
    }
    try (InputStream events =
        compressed
            ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(fields), 1 << 16)
            : fields) {
      for (int first = events.read(); first >= 0; first = events.read()) {
        header[0] = (byte) first;
        if (events.readNBytes(header, 1, HEADER - 1) != HEADER - 1) {
          throw new EOFException("a compressed transaction ends within an event");
        }
        readAfterHeader(events, false);
      }
    }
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
    if (in.readNBytes(bytes, 0, bytes.length) != bytes.length) {
      throw new EOFException("the connection was closed within an event");
    }
    return bytes;
  }
}
