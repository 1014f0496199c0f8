package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/** A growing array of RowBinary, for one thread. Numbers are little-endian. */
public final class RowBuffer {
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 8;

  /** Up to here an array doubles. Beyond, that would waste too much of a small heap. */
  private static final int DOUBLING = 64 << 10;

  /** The rows need more memory than the buffer was allowed. */
  public static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private long room = 2L * MAX_CAPACITY;
  private byte[] bytes;
  private int size;

  public RowBuffer(int capacity) {
    this(new byte[capacity]);
  }

  /** Writes over whatever the array holds. */
  public RowBuffer(byte[] array) {
    bytes = array;
  }

  /** For about so many bytes. Its array, and while it grows the next one too, must fit the room. */
  public static RowBuffer within(long expected, long room) {
    if (expected > Math.min(room, MAX_CAPACITY)) {
      throw new Overflow();
    }
    RowBuffer buffer =
        new RowBuffer((int) Math.min(expected + expected / 32, Math.min(room, MAX_CAPACITY)));
    buffer.room = room;
    return buffer;
  }

  public int size() {
    return size;
  }

  /** The backing array, valid up to {@link #size()} and until the next write. */
  public byte[] array() {
    return bytes;
  }

  /** Drops everything after the first {@code size} bytes. */
  public void truncate(int size) {
    this.size = Objects.checkIndex(size, this.size + 1);
  }

  public void writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void writeInt(int value) {
    reserve(4);
    Bytes.INT.set(bytes, size, value);
    size += 4;
  }

  public void writeLong(long value) {
    writeNumber(value, 8);
  }

  public void write(byte[] source, int from, int length) {
    reserve(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
  }

  /** Makes room for bytes that the caller writes into the array, and gives where they start. */
  int skip(int length) {
    reserve(length);
    size += length;
    return size - length;
  }

  /** The low {@code width} bytes of a number. */
  void writeNumber(long value, int width) {
    reserve(8);
    Bytes.LONG.set(bytes, size, value);
    size += width;
  }

  /** The length that precedes a String. */
  public void writeLength(int length) {
    int rest = length;
    for (; rest >= 0x80; rest >>>= 7) {
      writeByte(rest | 0x80);
    }
    writeByte(rest);
  }

  void writeString(byte[] source, int from, int to) {
    writeLength(to - from);
    write(source, from, to - from);
  }

  public void writeString(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    writeString(encoded, 0, encoded.length);
  }

  /** Starts a String whose length is not known yet. Hand the result to {@link #endString}. */
  int beginString() {
    writeByte(0);
    return size;
  }

  void endString(int start) {
    int length = size - start;
    int extra = (31 - Integer.numberOfLeadingZeros(length | 1)) / 7;
    if (extra > 0) {
      reserve(extra);
      System.arraycopy(bytes, start, bytes, start + extra, length);
    }
    size = start - 1;
    writeLength(length);
    size += length;
  }

  void writeAscii(String text) {
    int length = text.length();
    reserve(length);
    for (int i = 0; i < length; i++) {
      bytes[size + i] = (byte) text.charAt(i);
    }
    size += length;
  }

  /** A number that is not negative, as text with leading zeros up to {@code minDigits}. */
  void writeDigits(long value, int minDigits) {
    int count = 1;
    for (long rest = value / 10; rest > 0; rest /= 10) {
      count++;
    }
    count = Math.max(count, minDigits);
    reserve(count);
    long rest = value;
    for (int i = size + count - 1; i >= size; i--, rest /= 10) {
      bytes[i] = (byte) ('0' + rest % 10);
    }
    size += count;
  }

  void writeUtf8(int codePoint) {
    if (codePoint < 0x80) {
      writeByte(codePoint);
      return;
    }
    int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    writeByte((0xFF80 >> following) | (codePoint >> (6 * following)));
    for (int i = following - 1; i >= 0; i--) {
      writeByte(0x80 | ((codePoint >> (6 * i)) & 0x3F));
    }
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      grow((long) size + length);
    }
  }

  private void grow(long needed) {
    long most = Math.min(MAX_CAPACITY, room - bytes.length);
    if (needed > most) {
      throw new Overflow();
    }
    // What follows a large value must not make it grow again.
    long wanted =
        needed < DOUBLING ? 2 * needed : Math.max(needed + DOUBLING / 16, bytes.length * 5L / 4);
    bytes = Arrays.copyOf(bytes, (int) Math.min(most, wanted));
  }
}
