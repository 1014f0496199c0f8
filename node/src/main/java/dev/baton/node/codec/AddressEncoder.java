package dev.baton.node.codec;

import com.google.common.net.InetAddresses;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * MariaDB's UUID, INET4 and INET6, as it prints them. The binlog has their bytes, without trailing
 * zeros.
 */
record AddressEncoder(SourceType type) implements ValueEncoder {
  private static final int GROUPS = 8;

  @Override
  public void fromBinlog(byte[] bytes, int from, int to, RowBuffer out) {
    ByteBuffer value = ByteBuffer.allocate(type.bytes()).put(bytes, from, to - from).clear();
    out.writeString(
        switch (type) {
          case UUID -> new UUID(value.getLong(), value.getLong()).toString();
          case INET4 -> dotted(value.getInt());
          default -> inet6(value);
        });
  }

  @Override
  public void fromText(byte[] text, RowBuffer out) {
    out.writeString(text, 0, text.length);
  }

  private static String dotted(int address) {
    return InetAddresses.fromInteger(address).getHostAddress();
  }

  /** The first of the longest runs of zeros is left out, even if it is one group. */
  private static String inet6(ByteBuffer value) {
    List<String> groups =
        IntStream.range(0, GROUPS)
            .mapToObj(i -> Integer.toHexString(value.getChar(2 * i)))
            .toList();
    int start = 0;
    int length = 0;
    for (int i = 0, run = 0; i < GROUPS; i++) {
      run = groups.get(i).equals("0") ? run + 1 : 0;
      if (run > length) {
        length = run;
        start = i + 1 - run;
      }
    }
    if (start == 0 && (length == 6 || (length == 5 && groups.get(5).equals("ffff")))) {
      return (length == 6 ? "::" : "::ffff:") + dotted(value.getInt(12));
    }
    return length == 0
        ? String.join(":", groups)
        : String.join(":", groups.subList(0, start))
            + "::"
            + String.join(":", groups.subList(start + length, GROUPS));
  }
}
