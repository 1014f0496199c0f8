package dev.baton.node.types;

import java.util.Arrays;

/** Where one row's values lie in a rows event. Its {@link RowCursor} overwrites it at each step. */
public final class RowImage {
  private static final int NULL = -1;
  private static final int ABSENT = -2;

  private final int[] widths;
  private final int[] starts;
  private final int[] ends;
  private byte[] body = new byte[0];
  private int presence;
  private int present;

  RowImage(int[] widths) {
    this.widths = widths;
    this.starts = new int[widths.length];
    this.ends = new int[widths.length];
  }

  /** Turns to an event whose bitmap of the columns in this image is at the given offset. */
  void open(byte[] body, int presence) {
    this.body = body;
    this.presence = presence;
    present = 0;
    for (int column = 0; column < widths.length; column++) {
      if (Bytes.bit(body, presence, column)) {
        present++;
      }
    }
  }

  /** Turns to an event that has no such image. */
  void clear() {
    present = 0;
  }

  /** Finds the values of the image that starts at an offset, and returns where it ends. */
  int read(int offset) {
    byte[] bytes = body;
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
    return position;
  }

  boolean complete() {
    return present == widths.length;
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
