package dev.baton.node.codec;

import com.google.common.collect.Lists;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.List;

/**
 * A TABLE_MAP event: the table that the next rows events change, and how its values are laid out.
 */
public final class TableMap {
  /** The byte of the flags whose top bits no server sets. */
  private static final int FLAGS_END = 7;

  private static final int MARIADB = 0x80;
  private static final int OLD_MYSQL = 0x40;

  /** How the eight columns of a sequence end. */
  private static final List<BinlogType> SEQUENCE =
      List.of(BinlogType.BIGINT, BinlogType.BIGINT, BinlogType.TINYINT, BinlogType.BIGINT);

  private final TableId table;
  private final boolean mariaDb;
  private final List<TableMapColumn> columns;
  private final byte[] optionalMetadata;

  private TableMap(
      TableId table, List<TableMapColumn> columns, byte[] optionalMetadata, boolean mariaDb) {
    this.mariaDb = mariaDb;
    this.table = table;
    this.columns = columns;
    this.optionalMetadata = optionalMetadata;
  }

  /** Reads an event's body: what follows its header, without the checksum. */
  public static TableMap parse(byte[] body) {
    try {
      EventReader event = new EventReader(body);
      event.skip(8); // table number and flags
      String database = event.name();
      event.skip(1);
      TableId table = new TableId(database, event.name());
      event.skip(1);
      byte[] types = event.field();
      EventReader metadata = new EventReader(event.field());
      int nullable = event.skip(Bytes.bitmapLength(types.length));

      List<TableMapColumn> columns = new ArrayList<>(types.length);
      for (int i = 0; i < types.length; i++) {
        BinlogType type = BinlogType.of(types[i] & 0xFF);
        if (type == null) {
          throw unreadable(
              "column " + (i + 1) + " of " + table + " has the unknown type " + (types[i] & 0xFF));
        }
        if (type == BinlogType.JSON && (body[FLAGS_END] & OLD_MYSQL) != 0) {
          type = BinlogType.OLD_JSON;
        }
        int details = metadata.number(type.metadataLength());
        columns.add(TableMapColumn.of(type, details, Bytes.bit(body, nullable, i)));
      }
      return new TableMap(
          table,
          columns,
          event.bytes(body.length - event.position()),
          (body[FLAGS_END] & MARIADB) != 0);
    } catch (IndexOutOfBoundsException e) {
      throw unreadable("a table map is cut short");
    }
  }

  /** The number that ties a rows event to its table map. Works on the body of either. */
  public static long tableNumber(byte[] body) {
    return Bytes.little(body, 0, 6);
  }

  /** Notes in a body that it is MariaDB's, which counts some columns otherwise, or MySQL 5.7's. */
  public static void markServer(byte[] body, boolean mariaDb, boolean mySql8) {
    body[FLAGS_END] |= (byte) (mariaDb ? MARIADB : mySql8 ? 0 : OLD_MYSQL);
  }

  /** Whether it has the columns of a sequence, which MariaDB logs like a table. */
  public boolean mayBeSequence() {
    return mariaDb
        && columns.size() == 8
        && columns.stream().noneMatch(TableMapColumn::nullable)
        && Lists.transform(columns.subList(4, 8), TableMapColumn::type).equals(SEQUENCE);
  }

  /**
   * Whether it may have times with decimals in MariaDB 5.3's format, whose size it doesn't tell.
   */
  public boolean mayHideSizes() {
    return mariaDb && columns.stream().anyMatch(column -> column.type().name().startsWith("OLD_"));
  }

  boolean isMariaDbs() {
    return mariaDb;
  }

  public TableId table() {
    return table;
  }

  List<TableMapColumn> columns() {
    return columns;
  }

  /** Parsed on demand, as the tables that are merely counted never need it. */
  TableMapMetadata metadata() {
    try {
      return new TableMapMetadata(columns, optionalMetadata, mariaDb);
    } catch (IndexOutOfBoundsException e) {
      throw unreadable("the table map of " + table + " is cut short");
    }
  }

  static ProblemException unreadable(String why) {
    return new ProblemException(
        Code.UNSUPPORTED_EVENT,
        "the binlog can't be read: " + why,
        "Look at the transaction with mysqlbinlog. To go on without it, run \"baton skip\" with"
            + " its GTID, then \"baton resync\" for the tables that it changed.");
  }
}
