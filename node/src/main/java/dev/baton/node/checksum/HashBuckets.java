package dev.baton.node.checksum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.util.Hashes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Some of a table's hash buckets. A bucket is all rows whose key's hash begins with the same bits:
 * the servers order keys differently, so only a {@link KeySlice} names the same rows in both.
 *
 * @param bits how many of them name a bucket
 * @param numbers of the buckets meant
 */
public record HashBuckets(int bits, List<Long> numbers) {
  public static final int MAX_BITS = 32;
  public static final HashBuckets WHOLE = new HashBuckets(0, List.of(0L));

  /**
   * The number of a row's hash bucket, given the SQL for the hash of its key. Either server reads
   * it.
   */
  public static String number(String keyHash, int bits, Side side) {
    return bits == 0 ? "0" : side.divide(keyHash, 1L << (MAX_BITS - bits));
  }

  /** The same, from a key's canonical text. */
  public static long number(String key, int bits) {
    int hash = ByteBuffer.wrap(Hashes.sha256().digest(key.getBytes(UTF_8))).getInt();
    return Integer.toUnsignedLong(hash) >>> (MAX_BITS - bits);
  }

  /** Holds for their rows. */
  public String condition(String keyHash, Side side) {
    return bits == 0
        ? "1"
        : numbers.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(", ", number(keyHash, bits, side) + " IN (", ")"));
  }

  /** Whose SQL is meant. */
  public interface Side {
    /** The SQL for a division without remainder. */
    String divide(String number, long by);
  }
}
