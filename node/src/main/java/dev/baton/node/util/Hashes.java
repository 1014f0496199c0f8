package dev.baton.node.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/** XXH64 as 16 hex digits. Its results are stored, so it can never change. */
public final class Hashes {
  private static final XXHash64 HASH = XXHashFactory.fastestInstance().hash64();

  private Hashes() {}

  public static String of(byte[] bytes, int length) {
    return HexFormat.of().toHexDigits(HASH.hash(bytes, 0, length, 0));
  }

  public static String of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return of(bytes, bytes.length);
  }
}
