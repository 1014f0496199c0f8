package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.baton.node.mysql.sql.Condition;
import dev.baton.node.mysql.sql.MySqlNames;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Compares a column's strings with constants as its collation does. Baton decides for plain ASCII
 * under the common collations, and asks MySQL about each other value that it has not lately seen.
 * For one thread.
 */
final class TextComparison {
  /** Under these, two texts of printable ASCII are equal only if they are so but for their case. */
  private static final Pattern CASELESS =
      Pattern.compile(
          "(utf8(mb[34])?_(general|unicode|unicode_520|0900_ai|0900_as|uca1400_ai|uca1400_as)|latin1_(swedish|general)|ascii_general)_ci");

  /** And under these, only if they are the same. */
  private static final Pattern EXACT =
      Pattern.compile("|.*_bin|utf8mb4_0900_as_cs|latin1_general_cs");

  private static final int REMEMBERED_CHARACTERS = 1 << 18;
  private static final int ENTRY_OVERHEAD = 64;

  /** In a pattern, beyond all bytes. */
  private static final int ANY_ONE = 256;

  private static final int ANY_MANY = 257;

  private final String charset;
  private final String collation;
  private final Condition.Operator operator;
  private final List<String> constants;
  private final Predicate<String> mysql;
  private final boolean caseless;
  private final boolean pads;
  private final boolean decidesAscii;
  private final Set<String> equal = new HashSet<>();
  private final int[] pattern;

  /** By values of one character for each byte. */
  private final Map<String, Boolean> answers = new HashMap<>();

  private int remembered;

  /** {@code charset} and {@code collation} are empty for bytes. */
  TextComparison(
      String charset, String collation, Condition.Comparison comparison, Predicate<String> mysql) {
    this.charset = charset;
    this.collation = collation;
    this.operator = comparison.operator();
    this.mysql = mysql;
    this.constants =
        comparison.operands().stream()
            .map(it -> new String(((Condition.Text) it).value().getBytes(UTF_8), ISO_8859_1))
            .toList();
    this.caseless = CASELESS.matcher(collation).matches();
    this.pads =
        !charset.isEmpty()
            && !collation.contains("_0900_")
            && !collation.contains("_nopad_")
            && operator != Condition.Operator.LIKE;
    this.decidesAscii =
        (caseless || EXACT.matcher(collation).matches())
            && (operator == Condition.Operator.IN || operator == Condition.Operator.LIKE)
            && constants.stream().allMatch(TextComparison::isPlain);
    constants.forEach(it -> equal.add(folded(it)));
    this.pattern =
        operator == Condition.Operator.LIKE ? pattern(folded(constants.get(0))) : new int[0];
  }

  /** Takes the value in UTF-8, or its bytes. */
  boolean holds(ByteBuffer bytes) {
    String value =
        new String(
            bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), ISO_8859_1);
    if (charset.isEmpty() || (decidesAscii && isPlain(value))) {
      return switch (operator) {
        case IN -> equal.contains(folded(value));
        case LIKE -> matches(folded(value));
        default -> operator.holds(value.compareTo(constants.get(0)));
      };
    }
    Boolean known = answers.get(value);
    if (known == null) {
      known = ask(value);
      remembered += value.length() + ENTRY_OVERHEAD;
      answers.put(value, known);
      if (remembered > REMEMBERED_CHARACTERS) {
        answers.clear();
        remembered = 0;
      }
    }
    return known;
  }

  private boolean ask(String value) {
    String column =
        "CONVERT(%s USING %s) COLLATE %s"
            .formatted(literal(value), charset, MySqlNames.quote(collation));
    return mysql.test(
        operator.sql(column, constants.stream().map(TextComparison::literal).toList()));
  }

  private String folded(String text) {
    String cased = caseless ? Ascii.toLowerCase(text) : text;
    return pads ? CharMatcher.is(' ').trimTrailingFrom(cased) : cased;
  }

  /** After a mismatch, the last % takes one more character. */
  private boolean matches(String value) {
    int at = 0;
    int lastMany = -1;
    int resume = 0;
    for (int i = 0; i < value.length(); ) {
      if (at < pattern.length && pattern[at] == ANY_MANY) {
        lastMany = at++;
        resume = i;
      } else if (at < pattern.length
          && (pattern[at] == ANY_ONE || pattern[at] == value.charAt(i))) {
        at++;
        i++;
      } else if (lastMany < 0) {
        return false;
      } else {
        at = lastMany + 1;
        i = ++resume;
      }
    }
    while (at < pattern.length && pattern[at] == ANY_MANY) {
      at++;
    }
    return at == pattern.length;
  }

  private static int[] pattern(String text) {
    IntStream.Builder pattern = IntStream.builder();
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '\\' && i + 1 < text.length()) {
        pattern.add(text.charAt(++i));
      } else {
        pattern.add(next == '%' ? ANY_MANY : next == '_' ? ANY_ONE : next);
      }
    }
    return pattern.build().toArray();
  }

  private static boolean isPlain(String text) {
    return CharMatcher.inRange(' ', '~').matchesAllOf(text);
  }

  private static String literal(String bytes) {
    return Filter.literal(bytes.getBytes(ISO_8859_1));
  }
}
