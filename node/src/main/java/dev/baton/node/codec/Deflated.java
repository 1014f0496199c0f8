package dev.baton.node.codec;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Bytes that MariaDB has compressed, in an event or a column. A first byte tells how, and how many
 * bytes of the whole length follow. A column's short value has a zero there instead, and stands as
 * it is.
 */
@SuppressWarnings("ArrayRecordComponent") // A view of its bytes, which is never compared.
public record Deflated(byte[] bytes, int from, int to) {
  private static final int COMPRESSED = 0x80;
  private static final int WITHOUT_WRAPPER = 0x08;
  private static final int LENGTH_BYTES = 0x07;

  public long length() {
    return isCompressed()
        ? Bytes.big(bytes, from + 1, bytes[from] & LENGTH_BYTES)
        : Math.max(0, to - from - 1);
  }

  /** Writes all {@link #length} bytes. */
  public void inflate(byte[] into, int at) {
    int length = (int) length();
    if (!isCompressed()) {
      System.arraycopy(bytes, to - length, into, at, length);
      return;
    }
    int start = from + 1 + (bytes[from] & LENGTH_BYTES);
    Inflater inflater = new Inflater((bytes[from] & WITHOUT_WRAPPER) != 0);
    try {
      inflater.setInput(bytes, start, to - start);
      if (inflater.inflate(into, at, length) != length) {
        throw new DataFormatException("they end too soon");
      }
    } catch (DataFormatException e) {
      throw TableMap.unreadable("compressed bytes are damaged: " + e.getMessage());
    } finally {
      inflater.end();
    }
  }

  private boolean isCompressed() {
    return to > from && (bytes[from] & COMPRESSED) != 0;
  }
}
