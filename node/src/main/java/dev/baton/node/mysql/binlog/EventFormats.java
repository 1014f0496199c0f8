package dev.baton.node.mysql.binlog;

import java.io.IOException;
import java.io.InputStream;

/**
 * Reads the older and the compressed formats of events as the plain one: rows events of version 1,
 * which MariaDB writes, and its {@code log_bin_compress}.
 */
final class EventFormats {
  /**
   * The table's number and the flags. In version 2, the length of some extra data follows, which
   * counts itself.
   */
  static final int ROWS_HEADER = 8;

  private static final int EXTRA_LENGTH = 2;
  private static final int KINDS = 3;

  private EventFormats() {}

  static int plainType(int type) {
    if (type == BinlogEvent.COMPRESSED_QUERY) {
      return BinlogEvent.QUERY;
    }
    if (isCompressed(type)) {
      return BinlogEvent.WRITE_ROWS + (type - BinlogEvent.COMPRESSED_ROWS) % KINDS;
    }
    return isVersion1(type) ? BinlogEvent.WRITE_ROWS + type - BinlogEvent.WRITE_ROWS_V1 : type;
  }

  static boolean isCompressed(int type) {
    return type >= BinlogEvent.COMPRESSED_QUERY && type < BinlogEvent.COMPRESSED_ROWS + 2 * KINDS;
  }

  /** Reads a body of so many bytes, and gives one of version 1 an empty extra data. */
  static byte[] read(int type, InputStream in, int length) throws IOException {
    if (!isVersion1(type)) {
      return EventFramer.fill(in, new byte[length], 0);
    }
    byte[] body = EventFramer.fill(in, new byte[length + EXTRA_LENGTH], EXTRA_LENGTH);
    System.arraycopy(body, EXTRA_LENGTH, body, 0, ROWS_HEADER);
    body[ROWS_HEADER] = EXTRA_LENGTH;
    body[ROWS_HEADER + 1] = 0;
    return body;
  }

  /** Of what {@link #read} gave for a compressed type: where the compressed part begins. */
  static int compressedFrom(int type, byte[] body) {
    if (type == BinlogEvent.COMPRESSED_QUERY) {
      return BinlogEvent.Query.textAt(body);
    }
    int at = ROWS_HEADER + (int) BinlogEvent.number(body, ROWS_HEADER, EXTRA_LENGTH);
    // The number of columns, and for each image a bitmap of them.
    boolean many = (body[at] & 0xFF) == 252;
    int columns = many ? (int) BinlogEvent.number(body, at + 1, 2) : body[at] & 0xFF;
    return at
        + (many ? 3 : 1)
        + (columns + 7) / 8 * (plainType(type) == BinlogEvent.UPDATE_ROWS ? 2 : 1);
  }

  private static boolean isVersion1(int type) {
    return (type >= BinlogEvent.WRITE_ROWS_V1 && type < BinlogEvent.WRITE_ROWS_V1 + KINDS)
        || (type >= BinlogEvent.COMPRESSED_ROWS && type < BinlogEvent.COMPRESSED_ROWS + KINDS);
  }
}
