package dev.baton.node.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in one server's binlog, which names a transaction that has no GTID.
 *
 * <p>So that positions are sets of numbers here too, each byte has two. A transaction has the even
 * one of its first byte. All numbers up to the next transaction are a gap, which the stream passes
 * like an empty transaction. So a set can lack a single transaction, and its first missing number
 * tells where to read on.
 *
 * @param server its UUID
 */
public record BinlogOffset(String server, String file, long offset) {
  private static final Pattern FILE = Pattern.compile("(.+)\\.(\\d{1,8})");
  private static final int OFFSET_BITS = 36;
  private static final long FILES = 1L << (Long.SIZE - 2 - OFFSET_BITS);

  /** Where the first event of a file begins. */
  public static final long START = 4;

  /** Throws {@link IllegalArgumentException} for what is no place in a binlog. */
  public BinlogOffset {
    if (Long.parseLong(parts(file).group(2)) >= FILES || offset < 0 || offset >> OFFSET_BITS > 0) {
      throw new IllegalArgumentException(
          "%s:%d is beyond the places that Baton can name".formatted(file, offset));
    }
  }

  /** That of a number, or of the even one before it. */
  public static BinlogOffset of(String origin, long number) {
    int at = origin.indexOf('@');
    String stem = URLDecoder.decode(origin.substring(at + 1), UTF_8);
    long place = number >> 1;
    return new BinlogOffset(
        origin.substring(0, at),
        String.format(Locale.ROOT, "%s.%06d", stem, place >> OFFSET_BITS),
        place & ((1L << OFFSET_BITS) - 1));
  }

  static boolean isOrigin(String origin) {
    return origin.indexOf('@') >= 0;
  }

  /** The server, and the name that its files share. */
  public String origin() {
    return server + "@" + URLEncoder.encode(parts(file).group(1), UTF_8);
  }

  public long number() {
    return (Long.parseLong(parts(file).group(2)) << OFFSET_BITS | offset) << 1;
  }

  /** All that the server has logged before it. */
  GtidSet before() {
    return GtidSet.of(new Gtid(origin(), 1, number() - 1, 0));
  }

  private static Matcher parts(String file) {
    Matcher parts = FILE.matcher(file);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is not a binlog file, as in binlog.000042".formatted(file));
    }
    return parts;
  }
}
