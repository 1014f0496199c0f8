package dev.baton.node.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.mysql.Gtid;
import dev.baton.node.mysql.ServerVersion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One event of the binlog: its type, and its bytes between the header and the checksum. */
public final class BinlogEvent {
  public static final int QUERY = 2;
  static final int ROTATE = 4;
  public static final int FORMAT_DESCRIPTION = 15;
  public static final int XID = 16;
  public static final int EXECUTE_LOAD = 18;
  public static final int TABLE_MAP = 19;
  static final int WRITE_ROWS_V1 = 23;

  public static final int INCIDENT = 26;
  static final int HEARTBEAT = 27;
  public static final int WRITE_ROWS = 30;
  public static final int UPDATE_ROWS = 31;
  public static final int DELETE_ROWS = 32;
  public static final int GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  public static final int VIEW_CHANGE = 37;
  public static final int XA_PREPARE = 38;
  public static final int PARTIAL_UPDATE_ROWS = 39;
  public static final int TRANSACTION_PAYLOAD = 40;
  public static final int TAGGED_GTID = 42;
  static final int MARIADB_GTID = 162;
  static final int COMPRESSED_QUERY = 165;

  /** Three of version 1 follow, and then three of version 2. */
  static final int COMPRESSED_ROWS = 166;

  /** Not MySQL's: stands for a rows event that was too large to read. */
  public static final int OVERSIZE_ROWS = -1;

  /**
   * Not MySQL's: its {@link #gtid} is numbers that name no transaction. It counts between two, and
   * is to be ignored within one.
   */
  public static final int GAP = -2;

  /**
   * What an event's header and its file say of it.
   *
   * @param seconds when the statement that logged it began
   * @param server the id of the server that first logged it
   */
  record Header(ServerVersion version, long seconds, long server, boolean threadSpecific) {
    static final Header UNKNOWN = new Header(ServerVersion.LATEST_MYSQL, 0, 0, false);
  }

  /** What begins a transaction. Its times are 0 if they are unknown. */
  private record Name(Gtid gtid, long commitMicros, long originalCommitMicros) {}

  /** A QUERY event. All but the statement is read on demand, since most are a mere BEGIN. */
  public static final class Query {
    private static final int STATUS = 13;

    /** The event of a LOAD DATA has these bytes more before its status. */
    private static final int LOAD_FIELDS = 13;

    private final byte[] body;
    private final int status;
    private final int database;
    private final int text;
    private final String sql;
    private final Header header;

    private Query(byte[] body, int status, Header header) {
      this.header = header;
      this.body = body;
      this.status = status;
      this.database = status + (int) number(body, 11, 2);
      this.text = textAt(body, status);
      this.sql = new String(body, text, body.length - text, UTF_8);
    }

    /** Where the statement begins in the body of a QUERY event. */
    static int textAt(byte[] body) {
      return textAt(body, STATUS);
    }

    private static int textAt(byte[] body, int status) {
      return status + (int) number(body, 11, 2) + (body[8] & 0xFF) + 1;
    }

    /** Of the server that logged it. */
    public ServerVersion version() {
      return header.version();
    }

    /** The one that was selected, or empty. */
    public String database() {
      return new String(body, database, text - database - 1, UTF_8);
    }

    /** The statement read as UTF-8. Other bytes become U+FFFD. */
    public String sql() {
      return sql;
    }

    /** The statement in the session's character set. */
    public byte[] bytes() {
      return Arrays.copyOfRange(body, text, body.length);
    }

    public QuerySession session() {
      return QuerySession.parse(body, status, database, version());
    }

    /**
     * Those of every table that a write used, also through triggers; empty if not all are known.
     */
    public Optional<List<String>> usedDatabases() {
      return QuerySession.databases(body, status, database);
    }

    /** Whether it depends on its session, as a statement on a temporary table does. */
    public boolean isThreadSpecific() {
      return header.threadSpecific();
    }

    boolean failed() {
      return number(body, 9, 2) != 0;
    }

    /** The id of the session's connection. */
    public long thread() {
      return number(body, 0, 4);
    }

    public boolean isAtomicDdl() {
      return QuerySession.isAtomicDdl(body, status, database);
    }
  }

  private static final byte[] NOTHING = new byte[0];

  private final int type;
  private final byte[] body;
  private final Header header;
  private final @Nullable Name name;

  public BinlogEvent(int type, byte[] body) {
    this(type, body, Header.UNKNOWN);
  }

  BinlogEvent(int type, byte[] body, Header header) {
    this(type, body, header, null);
  }

  private BinlogEvent(int type, byte[] body, Header header, @Nullable Name name) {
    this.type = type;
    this.body = body;
    this.header = header;
    this.name = name;
  }

  /** A GTID event. */
  static BinlogEvent begin(Gtid gtid, long commitMicros, long originalCommitMicros) {
    return new BinlogEvent(
        GTID, NOTHING, Header.UNKNOWN, new Name(gtid, commitMicros, originalCommitMicros));
  }

  static BinlogEvent gap(Gtid numbers) {
    return new BinlogEvent(GAP, NOTHING, Header.UNKNOWN, new Name(numbers, 0, 0));
  }

  /** A QUERY event with no database and no status. */
  static BinlogEvent statement(String sql) {
    return new BinlogEvent(QUERY, ("\0".repeat(Query.STATUS + 1) + sql).getBytes(UTF_8));
  }

  /**
   * Whether events of a type change no row: stop, rotate, the preambles of a statement (its
   * variables, and the file of a LOAD DATA), format, heartbeats, comments, previous GTIDs, group
   * replication's context, and MariaDB's annotations, checkpoints, GTID lists and start of
   * encryption.
   */
  static boolean isNoise(int type) {
    return switch (type) {
      case 3,
          ROTATE,
          5,
          9,
          11,
          13,
          14,
          FORMAT_DESCRIPTION,
          17,
          HEARTBEAT,
          28,
          29,
          35,
          36,
          41,
          160,
          161,
          163,
          164 ->
          true;
      default -> false;
    };
  }

  /** Whether more of its transaction is sure to follow. */
  static boolean isWithinTransaction(int type) {
    return type == TABLE_MAP
        || isRows(EventFormats.plainType(type))
        || type == GTID
        || type == ANONYMOUS_GTID
        || type == TAGGED_GTID
        || type == MARIADB_GTID;
  }

  static boolean isRows(int type) {
    return (type >= WRITE_ROWS && type <= DELETE_ROWS) || type == PARTIAL_UPDATE_ROWS;
  }

  /** Keeps the first eight bytes of a rows event, which name its table. */
  static BinlogEvent oversize(int type, byte[] start, long length) {
    long images = type == WRITE_ROWS || type == DELETE_ROWS ? 1 : 2;
    return new BinlogEvent(
        OVERSIZE_ROWS, ByteBuffer.allocate(16).put(start, 0, 8).putLong(length / images).array());
  }

  public long oversizeRowBytes() {
    return ByteBuffer.wrap(body).getLong(8);
  }

  public int type() {
    return type;
  }

  public byte[] body() {
    return body;
  }

  Header header() {
    return header;
  }

  /** Of an XA_PREPARE event: whether it stands for XA COMMIT ONE PHASE. */
  public boolean isOnePhase() {
    return body[0] != 0;
  }

  /** Of a QUERY or EXECUTE_LOAD event. */
  public Query query() {
    return new Query(body, Query.STATUS + (type == EXECUTE_LOAD ? Query.LOAD_FIELDS : 0), header);
  }

  /** Of a GTID, TAGGED_GTID or GAP event. */
  public Gtid gtid() {
    if (name != null) {
      return name.gtid();
    }
    if (type == TAGGED_GTID) {
      return GtidEncoding.taggedGtid(body);
    }
    ByteBuffer bytes = ByteBuffer.wrap(body);
    return new Gtid(new UUID(bytes.getLong(1), bytes.getLong(9)).toString(), number(body, 17, 8));
  }

  /** Of a GTID event: when it was committed, by the source's clock; 0 if it doesn't say. */
  public long commitMicros() {
    if (name != null) {
      return name.commitMicros();
    }
    return (type == GTID || type == ANONYMOUS_GTID) && body.length >= 49
        ? number(body, 42, 7) & ~(1L << 55)
        : 0;
  }

  /** Of a GTID or TAGGED_GTID event: when its first server committed it; 0 if it doesn't say. */
  public long originalCommitMicros() {
    if (name != null) {
      return name.originalCommitMicros();
    }
    if (type == TAGGED_GTID) {
      return GtidEncoding.taggedOriginalCommitMicros(body);
    }
    // It follows the other time, whose top bit is set if the two differ.
    return body.length >= 56 && (body[48] & 0x80) != 0 ? number(body, 49, 7) : commitMicros();
  }

  public boolean isGtid() {
    return type == GTID || type == TAGGED_GTID;
  }

  static long number(byte[] bytes, int offset, int length) {
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (bytes[offset + i] & 0xFF);
    }
    return value;
  }
}
