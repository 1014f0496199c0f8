package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;

/** Reads one column's values from the binlog, to be compared or hashed. For one thread. */
final class ValueReader {
  /** The types whose values compare alike. */
  enum Kind {
    EXACT_NUMBER,
    FLOAT,
    DATE,
    STRING,
    OTHER;

    static Kind of(Column column) {
      return switch (SourceType.of(column)) {
        case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, BIT, YEAR -> EXACT_NUMBER;
        // With a number of digits, MySQL compares only so many.
        case FLOAT, DOUBLE -> column.length() == 0 ? FLOAT : OTHER;
        case DATE, DATETIME, TIMESTAMP -> DATE;
        case CHAR, VARCHAR, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, ENUM, SET -> STRING;
        case TIME, JSON, GEOMETRY, VECTOR, UUID, INET4, INET6 -> OTHER;
      };
    }
  }

  private static final int KEPT_BYTES = 1 << 12;

  private final Column column;
  private final SourceType type;
  private final ValueEncoder encoder;
  private final RowBuffer buffer = new RowBuffer(64);

  ValueReader(Column column, ValueEncoder encoder) {
    this.column = column;
    this.type = SourceType.of(column);
    this.encoder = encoder;
  }

  /** Of a number. A date is its digits, as 20240229235959.5, which order invalid dates too. */
  BigDecimal number(byte[] bytes, int from, int to) {
    return switch (type) {
      case DATE -> {
        long date = Bytes.little(bytes, from, 3);
        yield BigDecimal.valueOf(digits(date >> 9, (date >> 5) & 15, date & 31, 0, 0, 0));
      }
      case DATETIME -> {
        long packed = Bytes.big(bytes, from, 5) - (1L << 39);
        long months = packed >> 22;
        yield withFraction(
            digits(
                months / 13,
                months % 13,
                (packed >> 17) & 31,
                (packed >> 12) & 31,
                (packed >> 6) & 63,
                packed & 63),
            bytes,
            from + 5,
            to);
      }
      case TIMESTAMP -> {
        long seconds = Bytes.big(bytes, from, 4);
        yield withFraction(
            seconds == 0 ? 0 : digits(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC)),
            bytes,
            from + 4,
            to);
      }
      case FLOAT -> new BigDecimal(Float.intBitsToFloat((int) Bytes.little(bytes, from, 4)));
      case DOUBLE -> new BigDecimal(Double.longBitsToDouble(Bytes.little(bytes, from, 8)));
      default -> exact(bytes, from, to);
    };
  }

  /** Of a type that is sent as a String: the bytes that are sent, until the next call. */
  ByteBuffer string(byte[] bytes, int from, int to) {
    RowBuffer out = empty(to - from);
    encoder.fromBinlog(bytes, from, to, out);
    return content(out);
  }

  /** The same from what a snapshot reads. */
  ByteBuffer string(byte[] text) {
    RowBuffer out = empty(text.length);
    encoder.fromText(text, out);
    return content(out);
  }

  static long digits(LocalDateTime time) {
    return digits(
        time.getYear(),
        time.getMonthValue(),
        time.getDayOfMonth(),
        time.getHour(),
        time.getMinute(),
        time.getSecond());
  }

  private static long digits(long year, long month, long day, long hour, long minute, long second) {
    return ((((year * 100 + month) * 100 + day) * 100 + hour) * 100 + minute) * 100 + second;
  }

  /** Each stored byte holds two decimals. */
  private static BigDecimal withFraction(long whole, byte[] bytes, int from, int to) {
    return BigDecimal.valueOf(whole)
        .add(BigDecimal.valueOf(Bytes.big(bytes, from, to - from), 2 * (to - from)));
  }

  private BigDecimal exact(byte[] bytes, int from, int to) {
    encoder.fromBinlog(bytes, from, to, empty(0));
    int width = buffer.size();
    boolean signed =
        type == SourceType.DECIMAL
            || !(column.unsigned() || type == SourceType.BIT || type == SourceType.YEAR);
    if (width < Long.BYTES || (width == Long.BYTES && signed)) {
      long value = Bytes.little(buffer.array(), 0, width);
      int unused = signed ? Long.SIZE - 8 * width : 0;
      return BigDecimal.valueOf((value << unused) >> unused, column.scale());
    }
    byte[] big = Arrays.copyOf(buffer.array(), width);
    com.google.common.primitives.Bytes.reverse(big);
    return new BigDecimal(signed ? new BigInteger(big) : new BigInteger(1, big), column.scale());
  }

  /** A large value gets a buffer that is not kept. */
  private RowBuffer empty(int length) {
    buffer.truncate(0);
    return length < KEPT_BYTES ? buffer : new RowBuffer(length);
  }

  private static ByteBuffer content(RowBuffer string) {
    int start = 1;
    while (string.array()[start - 1] < 0) {
      start++;
    }
    return ByteBuffer.wrap(string.array(), start, string.size() - start);
  }
}
