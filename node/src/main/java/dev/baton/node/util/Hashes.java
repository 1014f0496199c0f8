package dev.baton.node.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import net.jpountz.xxhash.StreamingXXHash64;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Hash functions. {@code of} is XXH64 as 16 hex digits, whose results are stored, so it can never
 * change.
 */
public final class Hashes {
  private static final XXHash64 HASH = XXHashFactory.fastestInstance().hash64();

  private Hashes() {}

  /** The same for the same bytes, however they are cut into pieces. */
  public static String of(List<ByteBuffer> pieces) {
    try (StreamingXXHash64 hash = XXHashFactory.fastestInstance().newStreamingHash64(0)) {
      for (ByteBuffer piece : pieces) {
        hash.update(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
      }
      return HexFormat.of().toHexDigits(hash.getValue());
    }
  }

  public static String of(byte[] bytes, int length) {
    return HexFormat.of().toHexDigits(HASH.hash(bytes, 0, length, 0));
  }

  public static String of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return of(bytes, bytes.length);
  }

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }
}
