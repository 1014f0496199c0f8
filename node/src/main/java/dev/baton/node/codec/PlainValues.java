package dev.baton.node.codec;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.util.Heap;

/** Turns the values of old and of compressed columns into what the usual ones would log. */
final class PlainValues {

  private PlainValues() {}

  /** Appends one value. Throws the table's problem once the heap can't hold the row. */
  static void write(TableId table, BinlogType type, byte[] bytes, int from, int to, RowBuffer out) {
    switch (type) {
      case OLD_TIMESTAMP -> writeBig(Bytes.little(bytes, from, 4), 4, out);
      case OLD_DATETIME -> {
        long digits = Bytes.little(bytes, from, 8);
        long day = digits / 1_000_000;
        long months = day / 10_000 * 13 + day / 100 % 100;
        writeBig(
            (1L << 39) | (months << 22) | ((day % 100) << 17) | clock(digits % 1_000_000), 5, out);
      }
      case OLD_TIME -> {
        int digits = ((int) Bytes.little(bytes, from, 3) << 8) >> 8;
        writeBig((1L << 23) + Integer.signum(digits) * clock(Math.abs(digits)), 3, out);
      }
      case OLD_JSON -> {
        out.writeByte(JsonPrinter.OF_MYSQL_57);
        out.write(bytes, from, to - from);
      }
      case COMPRESSED_BLOB, COMPRESSED_VARCHAR -> {
        Deflated value = new Deflated(bytes, from, to);
        if (out.size() + value.length() > Heap.ofThisProcess().mostRow()) {
          throw new ProblemException(
              Heap.ofThisProcess().exceededBy(table, out.size() + value.length()));
        }
        int start = out.skip((int) value.length());
        value.inflate(out.array(), start);
      }
      default -> out.write(bytes, from, to - from);
    }
  }

  /** From the digits HHMMSS, hours and six bits each of minutes and seconds. */
  private static long clock(long digits) {
    return ((digits / 10_000) << 12) | ((digits / 100 % 100) << 6) | (digits % 100);
  }

  private static void writeBig(long value, int width, RowBuffer out) {
    out.writeNumber(Long.reverseBytes(value << (Long.SIZE - 8 * width)), width);
  }
}
