package dev.baton.node.mysql.sql;

import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What a schema change must know of MySQL's character sets. */
public final class Charsets {
  public static final String BINARY = "binary";

  private static final Set<String> ALL_OF_UNICODE = Set.of("utf8mb4", "utf16", "utf16le", "utf32");
  private static final Set<String> BASIC_PLANE = Set.of("utf8mb3", "ucs2");
  private static final Charset LATIN1 = Charset.forName("windows-1252");

  private Charsets() {}

  /** The name that {@code information_schema} has today. */
  public static String named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return lower.equals("utf8") ? "utf8mb3" : lower;
  }

  public static String ofCollation(String collation) {
    int end = collation.indexOf('_');
    return named(end < 0 ? collation : collation.substring(0, end));
  }

  /** Empty for DEFAULT, and for those collations of MariaDB that fit several sets. */
  static Optional<String> namedBy(String collation) {
    return Optional.of(ofCollation(collation))
        .filter(it -> !it.equals(Clauses.DEFAULT_CHARSET) && !it.startsWith("uca"));
  }

  /** The most bytes that a character takes. */
  static int width(String charset) {
    return switch (charset) {
      case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
      case "utf8mb3", "ujis", "eucjpms" -> 3;
      case "ucs2", "big5", "cp932", "sjis", "euckr", "gb2312", "gbk" -> 2;
      default -> 1;
    };
  }

  /** The fewest bytes that a character takes. */
  static int minWidth(String charset) {
    return switch (charset) {
      case "utf32" -> 4;
      case "ucs2", "utf16", "utf16le" -> 2;
      default -> 1;
    };
  }

  static boolean isUtf8(String charset) {
    return charset.startsWith("utf8");
  }

  static boolean isAscii(String text) {
    return text.chars().allMatch(c -> c < 0x7F);
  }

  /** Whether the text surely comes back as it is. In {@code binary}, only ASCII counts. */
  public static boolean holds(String charset, String text) {
    if (ALL_OF_UNICODE.contains(charset)) {
      return true;
    }
    if (BASIC_PLANE.contains(charset)) {
      return text.codePoints().allMatch(Character::isBmpCodePoint);
    }
    return switch (charset) {
      case "latin1" -> LATIN1.newEncoder().canEncode(text);
      // It has Swedish letters in the place of these.
      case "swe7" -> isAscii(text) && text.chars().noneMatch(c -> "@[\\]^`{|}~".indexOf(c) >= 0);
      default -> isAscii(text);
    };
  }

  /** Whether any text of one set reads the same after MySQL has converted it to another. */
  static boolean converts(String from, String to) {
    if (from.equals(to) || from.isEmpty() || to.isEmpty()) {
      return from.equals(to);
    }
    return to.equals("utf8mb4") || (to.equals("utf8mb3") && width(from) < 4);
  }
}
