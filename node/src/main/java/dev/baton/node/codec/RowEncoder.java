package dev.baton.node.codec;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Writes one table's rows as RowBinary of the types that {@link TypeMapping} names, with the same
 * bytes from the binlog and from a snapshot. For one thread. A row that is refused leaves no bytes.
 */
public final class RowEncoder {
  /** What a snapshot's connection runs first, so that no server setting changes what it reads. */
  public static final List<String> SESSION_SETUP =
      List.of(
          "SET SESSION time_zone = '+00:00'",
          // No padding of CHAR, and a key that is an invalid date can be compared.
          // The driver goes on quoting as it did when it connected: without backslash escapes.
          "SET SESSION sql_mode = 'ALLOW_INVALID_DATES,NO_BACKSLASH_ESCAPES'",
          "SET SESSION character_set_results = utf8mb4");

  /** A marker, a length, or a number that is widened. */
  private static final int MOST_OVERHEAD = 32;

  /** {@code name} is the source's column, also for a companion. */
  private record Field(int index, String name, boolean nullable, ValueEncoder encoder) {}

  private final TableDefinition table;
  private final Field[] fields;
  private final SizeGuard guard;

  /** The dates whose companions are not sent. */
  private final Field[] bareDates;

  /**
   * Prepares to send the named columns.
   *
   * @throws ProblemException with TABLE_UNSUPPORTED if one of them can't be carried
   */
  public RowEncoder(TableDefinition table, List<String> columns, DateRange range) {
    this(table, columns, range, Masking.NONE);
  }

  /** The same, and some of them hashed. */
  public RowEncoder(TableDefinition table, List<String> columns, DateRange range, Masking masking) {
    this(table, columns, range, masking, ExactDates.datesOf(table, columns));
  }

  /** {@code exact} are the dates whose companions are sent, by this encoder or another. */
  RowEncoder(
      TableDefinition table,
      List<String> columns,
      DateRange range,
      Masking masking,
      Set<String> exact) {
    this.table = table;
    List<String> names = table.columns().stream().map(Column::name).toList();
    fields = new Field[columns.size()];
    for (int i = 0; i < fields.length; i++) {
      Column date = ExactDates.dateOf(table, columns.get(i)).orElse(null);
      int index = names.indexOf(date == null ? columns.get(i) : date.name());
      if (index < 0) {
        throw new IllegalArgumentException(table.id() + " has no column " + columns.get(i));
      }
      Column column = table.columns().get(index);
      ValueEncoder clear = encoderFor(table, column, range);
      fields[i] =
          date == null
              ? new Field(
                  index,
                  column.name(),
                  column.nullable(),
                  masking.columns().contains(column.name())
                      ? new HashEncoder(column, clear, masking.salt())
                      : clear)
              : new Field(index, column.name(), false, new ExactDateEncoder(date, range));
    }
    bareDates =
        Arrays.stream(fields)
            .filter(
                field -> field.encoder() instanceof DateEncoder && !exact.contains(field.name()))
            .toArray(Field[]::new);
    guard =
        new SizeGuard(
            table.id(),
            Arrays.stream(fields).map(field -> table.columns().get(field.index())).toList());
  }

  /** Limits the rows that {@link #selectList} reads. */
  public SizeGuard guard() {
    return guard;
  }

  /** Why this definition must not decode that map's rows. Ask before encoding any of them. */
  public Optional<String> disagreement(TableMap map) {
    return TableMapCheck.disagreement(table, map);
  }

  /** Appends a row whose image has every column that is sent. */
  public void encode(RowImage row, RowBuffer out) {
    if (!row.complete() && !Arrays.stream(fields).allMatch(field -> row.has(field.index()))) {
      throw new IllegalArgumentException("An image of " + table.id() + " lacks columns");
    }
    byte[] body = row.body();
    int start = out.size();
    for (Field field : fields) {
      int index = field.index();
      try {
        if (writeMarker(field, row.isNull(index), out)) {
          field.encoder().fromBinlog(body, row.start(index), row.end(index), out);
        }
      } catch (BadValue e) {
        out.truncate(start);
        throw refusal(table.id(), field.name(), e);
      }
    }
    requireExact(out, start);
  }

  /** What {@link #encode} will append, with a version and a flag, unless text grows on the way. */
  public long expectedBytes(RowImage row) {
    long bytes = 0;
    for (Field field : fields) {
      int start = row.start(field.index());
      bytes += MOST_OVERHEAD + (start < 0 ? 0 : row.end(field.index()) - start);
    }
    return bytes;
  }

  /** The expressions that a snapshot's SELECT begins with. */
  public String selectList() {
    return guard.selectList(
        Arrays.stream(fields)
            .map(
                field ->
                    field
                        .encoder()
                        .select(SessionZone.select(table, table.columns().get(field.index()))))
            // MySQL 5.7 takes a column of that name for all columns, quoted as it is.
            .map(it -> it.equals("`*`") ? "COALESCE(`*`)" : it)
            .toList());
  }

  /** Appends the current row of a text-protocol result that begins with {@link #selectList()}. */
  public void encode(ResultSet row, RowBuffer out) throws SQLException {
    guard.requireWhole(row);
    int start = out.size();
    for (int i = 0; i < fields.length; i++) {
      Field field = fields[i];
      // The server's own text: every other getter goes through the driver's conversions.
      byte[] text = row.getBytes(i + 1);
      try {
        if (writeMarker(field, text == null, out)) {
          field.encoder().fromText(text, out);
        }
      } catch (BadValue e) {
        out.truncate(start);
        throw refusal(table.id(), field.name(), e);
      } catch (IndexOutOfBoundsException | NumberFormatException e) {
        // The column's type changed while it was being copied.
        out.truncate(start);
        throw refusal(table.id(), field.name(), BadValue.malformed());
      }
    }
    requireExact(out, start);
  }

  /** How many dates were adjusted since the last call. */
  public long takeAdjusted() {
    long count = 0;
    for (Field field : fields) {
      if (field.encoder() instanceof DateEncoder dates) {
        count += dates.takeAdjusted();
      }
    }
    return count;
  }

  /**
   * Takes back the row that began at {@code start}, if a date of it was adjusted and its text is
   * not sent.
   */
  private void requireExact(RowBuffer out, int start) {
    Set<String> inexact = null;
    for (Field field : bareDates) {
      if (((DateEncoder) field.encoder()).takeAdjusted() > 0) {
        inexact = inexact == null ? new TreeSet<>() : inexact;
        inexact.add(field.name());
      }
    }
    if (inexact != null) {
      out.truncate(start);
      throw new InexactDatesException(table.id(), inexact);
    }
  }

  /** Returns whether a value follows. */
  private static boolean writeMarker(Field field, boolean isNull, RowBuffer out) {
    if (field.nullable()) {
      out.writeByte(isNull ? 1 : 0);
    } else if (isNull && field.encoder() instanceof ExactDateEncoder) {
      out.writeLength(0);
    } else if (isNull) {
      throw new BadValue("NULL, but is NOT NULL", "Check the column's definition in MySQL.");
    }
    return !isNull;
  }

  static ValueEncoder encoderFor(TableDefinition table, Column column, DateRange range) {
    Optional<String> unsupported = TypeMapping.unsupported(column);
    if (unsupported.isPresent()) {
      String fix = "Change the column in MySQL, or leave it out with column.exclude.list.";
      throw new ProblemException(
          new Problem(Code.TABLE_UNSUPPORTED, table.id(), unsupported.get(), fix));
    }
    boolean key = table.key().contains(column.name());
    SourceType type = SourceType.of(column);
    return switch (type) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          new Numbers.Whole(type.targetBytes(), column.unsigned());
      case DECIMAL -> new DecimalEncoder(column.length(), column.scale());
      case FLOAT, DOUBLE -> new Numbers.Floating(type == SourceType.FLOAT);
      case BIT -> new Numbers.Bits();
      case YEAR -> new Numbers.Years();
      case DATE, DATETIME, TIMESTAMP -> new DateEncoder(column, range);
      case TIME -> new TimeEncoder(column.scale());
      case CHAR, VARCHAR, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB ->
          CharacterSet.isVerbatim(column.charset())
              ? new Strings.Verbatim(column.type().equals("binary") ? column.length() : 0)
              : new Strings.Converted(CharacterSet.find(column.charset()).orElseThrow(), key);
      case ENUM, SET -> new LabelEncoder(column, key);
      case JSON -> new Strings.Json();
      case VECTOR -> new Strings.Verbatim(0);
      case GEOMETRY -> new Strings.Spatial();
      case UUID, INET4, INET6 -> new AddressEncoder(type);
    };
  }

  static ProblemException refusal(TableId table, String column, BadValue cause) {
    return new ProblemException(
        new Problem(
            Code.VALUE_UNSUPPORTED,
            table,
            "column " + column + " holds " + cause.getMessage(),
            cause.fix() + " Then run \"baton resync " + table + "\"."),
        cause);
  }
}
