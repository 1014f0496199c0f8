package dev.baton.node.codec;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A ClickHouse type, reduced to what decides its values. LowCardinality and time zones don't.
 *
 * @param family the name without its size: {@code UInt}, {@code Decimal}, {@code DateTime64}
 * @param size bits of a number, digits of a Decimal, bytes of a FixedString; otherwise 0
 * @param scale decimals of a Decimal or DateTime64; otherwise 0
 */
record TargetType(String family, int size, int scale, boolean nullable) {
  private static final Pattern SIZED = Pattern.compile("(U?Int|Float)(\\d{1,3})");
  private static final Pattern DECIMAL = Pattern.compile("Decimal\\((\\d{1,2}),(\\d{1,2})\\)");
  private static final Pattern SIZED_DECIMAL =
      Pattern.compile("Decimal(32|64|128|256)\\((\\d{1,2})\\)");
  private static final Pattern DATE_TIME_64 = Pattern.compile("DateTime64\\((\\d)(,'.*')?\\)");
  private static final Pattern WITH_ARGUMENTS =
      Pattern.compile("(?s)(DateTime|JSON|Enum)(8|16)?\\(.*\\)");
  private static final Pattern FIXED_STRING = Pattern.compile("FixedString\\((\\d{1,9})\\)");

  /** Reads a type as {@code system.columns} spells it. Any other becomes a family of its own. */
  static TargetType parse(String spelling) {
    String outer = unwrap("LowCardinality", spelling.replace(" ", ""));
    String type = unwrap("Nullable", outer);
    boolean nullable = !type.equals(outer);
    Matcher match = SIZED.matcher(type);
    if (match.matches()) {
      return new TargetType(match.group(1), number(match, 2), 0, nullable);
    }
    if (match.usePattern(DECIMAL).matches()) {
      return new TargetType("Decimal", number(match, 1), number(match, 2), nullable);
    }
    if (match.usePattern(SIZED_DECIMAL).matches()) {
      int digits =
          switch (number(match, 1)) {
            case 32 -> 9;
            case 64 -> 18;
            case 128 -> 38;
            default -> 76;
          };
      return new TargetType("Decimal", digits, number(match, 2), nullable);
    }
    if (match.usePattern(DATE_TIME_64).matches()) {
      return new TargetType("DateTime64", 0, number(match, 1), nullable);
    }
    if (match.usePattern(FIXED_STRING).matches()) {
      return new TargetType("FixedString", number(match, 1), 0, nullable);
    }
    Matcher family = WITH_ARGUMENTS.matcher(type);
    return new TargetType(family.matches() ? family.group(1) : type, 0, 0, nullable);
  }

  boolean is(String name) {
    return family.equals(name);
  }

  private static String unwrap(String wrapper, String type) {
    return type.startsWith(wrapper + "(") && type.endsWith(")")
        ? type.substring(wrapper.length() + 1, type.length() - 1)
        : type;
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(match.group(group));
  }
}
