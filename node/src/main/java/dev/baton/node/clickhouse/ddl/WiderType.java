package dev.baton.node.clickhouse.ddl;

import dev.baton.node.codec.TypeMapping;
import dev.baton.node.schema.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a type for a column that must go on holding the values of an earlier one. */
final class WiderType {
  private static final Pattern INTEGER = Pattern.compile("U?Int(\\d+)");
  private static final Pattern DECIMAL = Pattern.compile("Decimal\\((\\d+), (\\d+)\\)");
  private static final int MOST_DIGITS = 76;

  /** Types that differ from others of their family only in how precise they are. */
  private static final Pattern PRECISE =
      Pattern.compile("(Nullable\\()?(Float\\d+|DateTime64\\([0-6], 'UTC'\\))\\)?");

  private record Digits(int whole, int scale) {}

  private WiderType() {}

  /**
   * A type that keeps every value of {@code now} and of the column, as near to the former as may
   * be.
   */
  static Optional<String> forBoth(String now, Column column) {
    String standard = TypeMapping.clickHouseType(column);
    List<String> candidates = new ArrayList<>(List.of(now));
    Digits one = digits(now);
    Digits other = digits(standard);
    if (one != null && other != null) {
      int whole = Math.max(one.whole(), other.whole());
      int scale = Math.max(one.scale(), other.scale());
      String wider = "Decimal(%d, %d)".formatted(whole + scale, scale);
      if (INTEGER.matcher(now).find() && INTEGER.matcher(standard).find() && whole <= 20) {
        boolean grows = other.whole() > one.whole() && (now.contains("UInt") || !column.unsigned());
        wider = grows ? standard : whole <= 10 ? "Int64" : "Int128";
      }
      if (whole + scale <= MOST_DIGITS) {
        candidates.add(now.contains("Nullable(") ? nullable(wider) : wider);
      }
    }
    if (PRECISE.matcher(now).matches()
        && PRECISE.matcher(standard).matches()
        && now.contains("Float") == standard.contains("Float")) {
      candidates.add(now.contains("Nullable(") ? nullable(standard) : standard);
    }
    return candidates.stream()
        .flatMap(type -> Stream.of(type, nullable(type)))
        .filter(type -> TypeMapping.holds(type, column))
        .findFirst();
  }

  private static @Nullable Digits digits(String type) {
    Matcher found = INTEGER.matcher(type);
    if (found.find()) {
      return new Digits(
          BigInteger.TWO.pow(Integer.parseInt(found.group(1))).toString().length(), 0);
    }
    if (found.reset().usePattern(DECIMAL).find()) {
      int scale = Integer.parseInt(found.group(2));
      return new Digits(Integer.parseInt(found.group(1)) - scale, scale);
    }
    return null;
  }

  static String nullable(String type) {
    if (type.contains("Nullable(")) {
      return type;
    }
    return type.startsWith("LowCardinality(")
        ? type.replaceFirst("\\(", "(Nullable(") + ")"
        : "Nullable(" + type + ")";
  }
}
