package dev.baton.node.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;

/** One event of the binlog: its type, and its bytes between the header and the checksum. */
public final class BinlogEvent {
  public static final int QUERY = 2;
  public static final int FORMAT_DESCRIPTION = 15;
  public static final int XID = 16;
  public static final int TABLE_MAP = 19;
  public static final int INCIDENT = 26;
  public static final int WRITE_ROWS = 30;
  public static final int UPDATE_ROWS = 31;
  public static final int DELETE_ROWS = 32;
  public static final int GTID = 33;
  public static final int XA_PREPARE = 38;
  public static final int PARTIAL_UPDATE_ROWS = 39;
  public static final int TRANSACTION_PAYLOAD = 40;
  public static final int TAGGED_GTID = 42;

  /** The database that was selected, and the statement. */
  public record Query(String database, String sql) {}

  private final int type;
  private final byte[] body;

  public BinlogEvent(int type, byte[] body) {
    this.type = type;
    this.body = body;
  }

  /**
   * Whether events of a type change no row: stop, rotate, the preambles of a statement, format,
   * heartbeats, comments, previous GTIDs, and group replication's own.
   */
  static boolean isNoise(int type) {
    return switch (type) {
      case 3, 4, 5, 13, 14, FORMAT_DESCRIPTION, 27, 28, 29, 35, 36, 37, 41 -> true;
      default -> false;
    };
  }

  public int type() {
    return type;
  }

  public byte[] body() {
    return body;
  }

  /** Of a QUERY event. Bytes that are not UTF-8 become U+FFFD. */
  public Query query() {
    int databaseLength = body[8] & 0xFF;
    int database = 13 + (int) number(body, 11, 2);
    int sql = database + databaseLength + 1;
    return new Query(
        new String(body, database, databaseLength, UTF_8),
        new String(body, sql, body.length - sql, UTF_8));
  }

  /** Of a GTID or TAGGED_GTID event. */
  public Gtid gtid() {
    if (type == TAGGED_GTID) {
      return BinlogReader.taggedGtid(body);
    }
    ByteBuffer bytes = ByteBuffer.wrap(body);
    return new Gtid(new UUID(bytes.getLong(1), bytes.getLong(9)).toString(), number(body, 17, 8));
  }

  /** Of a GTID event: when it was committed, by the source's clock; 0 if it doesn't say. */
  public long commitMicros() {
    return type == GTID && body.length >= 49 ? number(body, 42, 7) & ~(1L << 55) : 0;
  }

  static long number(byte[] bytes, int offset, int length) {
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (bytes[offset + i] & 0xFF);
    }
    return value;
  }
}
