package dev.baton.node.codec;

import java.util.Arrays;
import java.util.Base64;

/** Prints MySQL's binary JSON as the very text that MySQL gives for it. */
final class JsonPrinter {
  /**
   * No type of MySQL's. Before a document, it has whole doubles printed without ".0", and the
   * breaks in base64 unescaped.
   */
  static final int OF_MYSQL_57 = 127;

  private static final int SMALL_OBJECT = 0;
  private static final int LARGE_OBJECT = 1;
  private static final int SMALL_ARRAY = 2;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;

  // The column types that an opaque value may name, and that MySQL prints as such.
  private static final int SQL_TIMESTAMP = 7;
  private static final int SQL_DATE = 10;
  private static final int SQL_TIME = 11;
  private static final int SQL_DATETIME = 12;
  private static final int SQL_DECIMAL = 246;

  // Each with the space that follows it.
  private static final int COMMA = ',' | (' ' << 8);
  private static final int COLON = ':' | (' ' << 8);

  /** MySQL's own limit. */
  private static final int MAX_DEPTH = 100;

  /** MySQL breaks base64 into lines, and escapes each break. */
  private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

  private final byte[] bytes;
  private final int end;
  private final boolean mySql57;
  private final RowBuffer out;

  private JsonPrinter(byte[] bytes, int end, boolean mySql57, RowBuffer out) {
    this.mySql57 = mySql57;
    this.bytes = bytes;
    this.end = end;
    this.out = out;
  }

  static void print(byte[] bytes, int from, int to, RowBuffer out) {
    boolean old = from < to && bytes[from] == OF_MYSQL_57;
    int start = old ? from + 1 : from;
    if (start == to) {
      // What a NOT NULL column holds where no value was given.
      out.writeAscii("null");
    } else {
      new JsonPrinter(bytes, to, old, out).value(bytes[start], start + 1, 0);
    }
  }

  private void value(int type, int at, int depth) {
    switch (type) {
      case SMALL_OBJECT, LARGE_OBJECT -> container(at, true, type == LARGE_OBJECT ? 4 : 2, depth);
      case SMALL_ARRAY, LARGE_ARRAY -> container(at, false, type == LARGE_ARRAY ? 4 : 2, depth);
      case LITERAL -> out.writeAscii(literal((int) number(at, 1)));
      case INT16 -> integer(signed(at, 2));
      case UINT16 -> integer(number(at, 2));
      case INT32 -> integer(signed(at, 4));
      case UINT32 -> integer(number(at, 4));
      case INT64 -> out.writeAscii(Long.toString(number(at, 8)));
      case UINT64 -> out.writeAscii(Long.toUnsignedString(number(at, 8)));
      case DOUBLE -> real(Double.longBitsToDouble(number(at, 8)));
      case STRING -> quoted(afterLength(at), length(at));
      case OPAQUE -> opaque((int) number(at, 1), afterLength(at + 1), length(at + 1));
      default -> throw BadValue.malformed();
    }
  }

  /**
   * A count and a size, an entry for each key, and an entry for each value; offsets are from it.
   */
  private void container(int start, boolean object, int width, int depth) {
    if (depth >= MAX_DEPTH) {
      throw BadValue.malformed();
    }
    int count = size(start, width);
    int keys = start + 2 * width;
    int values = object ? keys + count * (width + 2) : keys;
    out.writeByte(object ? '{' : '[');
    for (int i = 0; i < count; i++) {
      if (i > 0) {
        out.writeNumber(COMMA, 2);
      }
      if (object) {
        int key = keys + i * (width + 2);
        quoted(start + size(key, width), size(key + width, 2));
        out.writeNumber(COLON, 2);
      }
      int entry = values + i * (1 + width);
      int type = (int) number(entry, 1);
      boolean inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
      value(type, inline ? entry + 1 : start + size(entry + 1, width), depth + 1);
    }
    out.writeByte(object ? '}' : ']');
  }

  private static String literal(int which) {
    return switch (which) {
      case 0 -> "null";
      case 1 -> "true";
      case 2 -> "false";
      default -> throw BadValue.malformed();
    };
  }

  private void real(double value) {
    JsonDouble.print(value, out);
    int point = out.size() - 2;
    if (mySql57 && out.array()[point] == '.' && out.array()[point + 1] == '0') {
      out.truncate(point);
    }
  }

  private void integer(long value) {
    if (value < 0) {
      out.writeByte('-');
    }
    out.writeDigits(Math.abs(value), 1);
  }

  private void quoted(int from, int length) {
    require(from, length);
    out.writeByte('"');
    int plain = from;
    for (int i = from; i < from + length; i++) {
      int c = bytes[i] & 0xFF;
      if (c < ' ' || c == '"' || c == '\\') {
        out.write(bytes, plain, i - plain);
        plain = i + 1;
        out.writeByte('\\');
        int known = "\"\\\b\f\n\r\t".indexOf(c);
        if (known >= 0) {
          out.writeByte("\"\\bfnrt".charAt(known));
        } else {
          out.writeAscii(c < 16 ? "u000" : "u001");
          out.writeByte(Character.forDigit(c % 16, 16));
        }
      }
    }
    out.write(bytes, plain, from + length - plain);
    out.writeByte('"');
  }

  private void opaque(int sqlType, int from, int length) {
    require(from, length);
    if (sqlType == SQL_DECIMAL) {
      decimal(from, length);
      return;
    }
    out.writeByte('"');
    switch (sqlType) {
      case SQL_DATE, SQL_TIME, SQL_DATETIME, SQL_TIMESTAMP -> temporal(sqlType, number(from, 8));
      default -> {
        out.writeAscii("base64:type" + sqlType + ":");
        String lines = BASE64.encodeToString(Arrays.copyOfRange(bytes, from, from + length));
        out.writeAscii(mySql57 ? lines : lines.replace("\n", "\\n"));
      }
    }
    out.writeByte('"');
  }

  private void decimal(int from, int length) {
    int precision = (int) number(from, 1);
    int scale = (int) number(from + 1, 1);
    if (scale > precision
        || length != 2 + PackedDecimal.width(precision - scale) + PackedDecimal.width(scale)) {
      throw BadValue.malformed();
    }
    new PackedDecimal(precision, scale).print(bytes, from + 2, out);
  }

  /** From the top: months since the year 0 at 13 a year, the day, the clock, microseconds. */
  private void temporal(int sqlType, long packed) {
    long micros = Math.abs(packed) & 0xFFFFFF;
    long whole = Math.abs(packed) >> 24;
    if (sqlType == SQL_TIME) {
      out.writeAscii(packed < 0 ? "-" : "");
      TimeEncoder.print(whole, micros, 6, out);
      return;
    }
    out.writeDigits((whole >> 22) / 13, 4);
    out.writeByte('-');
    out.writeDigits((whole >> 22) % 13, 2);
    out.writeByte('-');
    out.writeDigits((whole >> 17) & 31, 2);
    if (sqlType != SQL_DATE) {
      out.writeByte(' ');
      TimeEncoder.print(whole & 0x1FFFF, micros, 6, out);
    }
  }

  /** A length of seven bits a byte, lowest first. */
  private int length(int at) {
    long length = 0;
    for (int i = afterLength(at) - 1; i >= at; i--) {
      length = (length << 7) | (bytes[i] & 0x7F);
    }
    return (int) Math.min(length, Integer.MAX_VALUE);
  }

  private int afterLength(int at) {
    for (int i = at; i < at + 5; i++) {
      if (number(i, 1) < 0x80) {
        return i + 1;
      }
    }
    throw BadValue.malformed();
  }

  private int size(int at, int width) {
    long size = number(at, width);
    if (size > end) {
      throw BadValue.malformed();
    }
    return (int) size;
  }

  private long signed(int at, int width) {
    int unused = 64 - 8 * width;
    return (number(at, width) << unused) >> unused;
  }

  private long number(int at, int width) {
    require(at, width);
    return Bytes.little(bytes, at, width);
  }

  /** The array goes on with other columns, so its own bounds prove nothing. */
  private void require(int from, int length) {
    if (from < 0 || length > end - from) {
      throw BadValue.malformed();
    }
  }
}
