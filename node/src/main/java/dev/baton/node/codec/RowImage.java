package dev.baton.node.codec;

import dev.baton.node.util.Heap;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Where one row's values lie in a rows event. Its {@link RowCursor} overwrites it at each step. */
public final class RowImage {
  private static final int NULL = -1;
  private static final int ABSENT = -2;

  /** The column was written, but its new value can't be worked out. */
  private static final int UNKNOWN = -3;

  private static final byte[] NOTHING = new byte[0];

  private final int[] widths;
  private final int[] starts;
  private final int[] ends;
  private byte[] event = NOTHING;

  /** The event, unless this row's values had to be put together elsewhere. */
  private byte[] body = event;

  private int presence;
  private int present;
  private int span;

  RowImage(int[] widths) {
    this.widths = widths;
    this.starts = new int[widths.length];
    this.ends = new int[widths.length];
  }

  /** Turns to an event whose bitmap of the columns in this image is at the given offset. */
  void open(byte[] body, int presence) {
    this.event = body;
    this.presence = presence;
    present = 0;
    for (int column = 0; column < widths.length; column++) {
      if (Bytes.bit(body, presence, column)) {
        present++;
      }
    }
  }

  /** Lets go of the event, or turns to one that has no such image. */
  void clear() {
    event = NOTHING;
    body = NOTHING;
    present = 0;
  }

  /** Finds the values of the image that starts at an offset, and returns where it ends. */
  int read(int offset) {
    byte[] bytes = event;
    body = bytes;
    boolean complete = complete();
    int position = offset + Bytes.bitmapLength(present);
    int seen = 0;
    for (int column = 0; column < widths.length; column++) {
      if (!complete && !Bytes.bit(bytes, presence, column)) {
        starts[column] = ABSENT;
      } else if (Bytes.bit(bytes, offset, seen++)) {
        starts[column] = NULL;
      } else {
        long length = widths[column];
        if (length < 0) {
          int prefix = (int) -length;
          length = Bytes.little(bytes, position, prefix);
          position += prefix;
        }
        if (length > bytes.length - position) {
          throw new IndexOutOfBoundsException(position + length);
        }
        starts[column] = position;
        position += (int) length;
        ends[column] = position;
      }
    }
    span = position - offset;
    return position;
  }

  /**
   * Copies its values to a buffer, as {@link PlainValues}. Then it must be {@link #movedTo} that.
   */
  void copyPlain(TableMap map, RowBuffer out) {
    int before = out.size();
    for (int column = 0; column < widths.length; column++) {
      if (starts[column] >= 0) {
        int start = out.size();
        PlainValues.write(
            map.table(), map.columns().get(column).type(), body, starts[column], ends[column], out);
        starts[column] = start;
        ends[column] = out.size();
      }
    }
    span = out.size() - before;
  }

  void movedTo(byte[] values) {
    body = values;
  }

  /** About how many bytes its values take. */
  public int span() {
    return span;
  }

  /** Whether the event logs every column in this image. */
  public boolean complete() {
    return present == widths.length;
  }

  /** Whether the values of all these columns, given by index, are known. */
  public boolean has(int[] columns) {
    for (int column : columns) {
      if (!has(column)) {
        return false;
      }
    }
    return true;
  }

  boolean has(int column) {
    return starts[column] >= NULL;
  }

  /**
   * Turns an update's new image into the new row, as far as the old image tells it.
   *
   * @param patched the columns that hold JSON differences in place of a document
   */
  void fillFrom(RowImage before, IntPredicate patched) {
    boolean differences = false;
    for (int column = 0; column < widths.length; column++) {
      differences |= starts[column] >= 0 && patched.test(column);
    }
    // A larger document is left to a snapshot.
    RowBuffer rebuilt =
        differences && event.length <= Heap.ofThisProcess().mostParsed() ? new RowBuffer(0) : null;
    for (int column = 0; column < widths.length; column++) {
      boolean patch = starts[column] >= 0 && patched.test(column);
      if (starts[column] == ABSENT) {
        starts[column] = before.starts[column];
        ends[column] = before.ends[column];
      }
      if (rebuilt == null && patch) {
        starts[column] = UNKNOWN;
      } else if (rebuilt != null && starts[column] >= 0) {
        int start = rebuilt.size();
        if (!patch) {
          rebuilt.write(body, starts[column], ends[column] - starts[column]);
        } else if (before.starts[column] < 0
            || !JsonDiffs.apply(before.value(column), value(column), rebuilt)) {
          start = UNKNOWN;
        }
        starts[column] = start;
        ends[column] = rebuilt.size();
      }
    }
    span += before.span;
    if (rebuilt != null) {
      body = rebuilt.array();
    }
  }

  private byte[] value(int column) {
    return Arrays.copyOfRange(body, starts[column], ends[column]);
  }

  /** A column that this image lacks counts as unchanged: MySQL logs each one that it writes. */
  boolean differsFrom(RowImage before, int column) {
    int start = starts[column];
    int earlier = before.starts[column];
    if (start < 0 || earlier < 0) {
      return start != ABSENT && start != earlier;
    }
    return !Arrays.equals(body, start, ends[column], before.body, earlier, before.ends[column]);
  }

  byte[] body() {
    return body;
  }

  boolean isNull(int column) {
    return starts[column] == NULL;
  }

  int start(int column) {
    return starts[column];
  }

  int end(int column) {
    return ends[column];
  }
}
