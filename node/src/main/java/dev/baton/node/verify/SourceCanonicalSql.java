package dev.baton.node.verify;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.codec.DateRange;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the MySQL expressions for values' canonical texts and their hashes. {@code
 * TargetCanonicalSql} does the same for ClickHouse.
 */
final class SourceCanonicalSql {
  private static final long DAYS_BEFORE_1970 = 719_528;
  private static final long MICROS = 1_000_000;
  private static final String TWO_TO_52 = "4503599627370496";

  private SourceCanonicalSql() {}

  /** The texts of some columns, with commas between them. */
  static String join(List<ComparedColumn> fields, DateRange dates) {
    return concat(fields.stream().map(field -> text(field, dates, false)));
  }

  /** 64 bits of a whole row. */
  static String rowHash(List<ComparedColumn> fields, DateRange dates) {
    return hash(concat(fields.stream().map(field -> text(field, dates, field.isLarge()))), 64);
  }

  /** The first bits of SHA-256, as a number. MD5 is missing from some builds, and CRC32 is weak. */
  static String hash(String text, int bits) {
    return "CAST(CONV(LEFT(SHA2(%s, 256), %d), 16, 10) AS UNSIGNED)".formatted(text, bits / 4);
  }

  static String divide(String number, long by) {
    return "(%s DIV %d)".formatted(number, by);
  }

  /** What a key's column equals, in a way that uses its index. Empty if it can't hold that. */
  static Optional<String> literal(ComparedColumn field, String canonical) {
    Column column = field.column();
    return switch (field.form()) {
      case NUMBER -> field.plain(canonical);
      case FLOAT -> field.plain(canonical).map("('%s' + 0e0)"::formatted);
      case DAY, INSTANT -> field.plain(canonical).map("'%s'"::formatted);
      case BYTES -> {
        if (!canonical.matches("\\p{XDigit}*")) {
          yield Optional.empty();
        }
        String text = "CONVERT(x'%s' USING utf8mb4)".formatted(canonical);
        if (column.type().equals("time")) {
          yield Optional.of("CAST(%s AS TIME(6))".formatted(text));
        }
        if (column.type().matches("uuid|inet.")) {
          yield Optional.of("CAST(%s AS %s)".formatted(text, column.type()));
        }
        yield Optional.of(
            field.isText()
                ? "CONVERT(%s USING %s) COLLATE %s"
                    .formatted(text, column.charset(), MySqlNames.quote(field.collation()))
                : "x'%s'".formatted(canonical));
      }
    };
  }

  private static String concat(Stream<String> texts) {
    return texts.collect(Collectors.joining(", ", "CONCAT_WS(',', ", ")"));
  }

  private static String text(ComparedColumn field, DateRange dates, boolean hashed) {
    Column column = field.column();
    Column date = field.date();
    String name = date == null ? narrowed(field, field.value()) : exact(date, field.value(), dates);
    String text =
        switch (field.form()) {
          case NUMBER -> number(column, name);
          case FLOAT -> bits("(" + name + " * 1e0)");
          case DAY, INSTANT ->
              date(column, name, field.encoding().dates(dates, field.targetType()));
          case BYTES -> (hashed ? "SHA2(%s, 256)" : "HEX(%s)").formatted(bytes(field, name));
        };
    return "IFNULL(%s, '%s')".formatted(text, ComparedColumn.NULL);
  }

  /** As much of a value as its target keeps. */
  private static String narrowed(ComparedColumn field, String name) {
    return switch (field.encoding().kind()) {
      case BOOL -> "(%s <> 0)".formatted(name);
      // MySQL 5.7 can't cast to FLOAT. It has 24 bits, and ROUND takes a tie to the even one too.
      case FLOAT32 ->
          "IF(%1$s = 0, 0, LEAST(GREATEST(ROUND(%1$s / %2$s) * %2$s, -%3$s), %3$s))"
              .formatted(
                  name,
                  "POW(2, LEAST(GREATEST(%s, -126), 128) - 23)".formatted(exponent(name)),
                  (double) Float.MAX_VALUE);
      case JSON -> "REPLACE(CONVERT(%s USING utf8mb4), ' ', '')".formatted(name);
      default -> field.cast().map(it -> it.comparedInSource(name)).orElse(name);
    };
  }

  /** Adding zero drops the padding of ZEROFILL. */
  private static String number(Column column, String name) {
    if (column.type().matches("bit|year")) {
      return "CAST(%s AS UNSIGNED)".formatted(name);
    }
    return column.scale() == 0
        ? name + " + 0"
        : "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %s + 0))".formatted(name);
  }

  /** The logarithm is only a guess, which a comparison corrects. */
  private static String exponent(String value) {
    String guess = "LEAST(GREATEST(ROUND(LOG2(ABS(%s))), -1021), 1023)".formatted(value);
    return "(%1$s - (ABS(%2$s) < POW(2, %1$s)))".formatted(guess, value);
  }

  /**
   * MySQL can't look at a double's bits, so they are worked out. Scaling by a power of two is
   * exact.
   */
  private static String bits(String value) {
    return ("IF(%1$s = 0, 0, SIGN(%1$s) * (CAST(%2$s + 1022 AS SIGNED) * %3$s"
            + " + CAST(ABS(%1$s) / POW(2, %2$s) * %3$se0 AS SIGNED)))")
        .formatted(value, exponent(value), TWO_TO_52);
  }

  /** Adjusted as the encoder adjusts it. */
  private static String date(Column column, String name, DateRange dates) {
    Span span = Span.of(column, name, dates);
    return "IF(%s, LEAST(GREATEST(%s, %d), %d), %s)"
        .formatted(
            isReal(name),
            span.value(),
            span.first(),
            span.last(),
            column.nullable() ? "NULL" : "0");
  }

  /** What the companion of a date holds. */
  private static String exact(Column column, String name, DateRange dates) {
    Span span = Span.of(column, name, dates);
    return "IFNULL(IF(%s AND %s BETWEEN %d AND %d, '', CAST(%s AS CHAR CHARACTER SET utf8mb4)), '')"
        .formatted(isReal(name), span.value(), span.first(), span.last(), name);
  }

  /** MySQL alone takes the year 0 for no leap year. */
  private static String isReal(String name) {
    return "(DAY(%1$s) BETWEEN 1 AND DAY(LAST_DAY(%1$s)) + (YEAR(%1$s) = 0 AND MONTH(%1$s) = 2))"
        .formatted(name);
  }

  /** A date as a number, and the first and the last that ClickHouse holds. */
  private record Span(String value, long first, long last) {
    static Span of(Column column, String name, DateRange dates) {
      return column.type().equals("date")
          ? new Span(
              "(TO_DAYS(%s) - %d)".formatted(name, DAYS_BEFORE_1970),
              dates.firstDay(),
              dates.lastDay())
          : new Span(
              "((TO_SECONDS(%1$s) - %2$d) * %3$d + MICROSECOND(%1$s))"
                  .formatted(name, DAYS_BEFORE_1970 * 86_400, MICROS),
              dates.firstSecond() * MICROS,
              (dates.lastSecond() + 1) * MICROS - Math.round(Math.pow(10, 6 - column.scale())));
    }
  }

  private static String bytes(ComparedColumn field, String name) {
    Column column = field.column();
    if (column.type().matches("geom.*|.*(point|linestring|polygon)")) {
      return "SUBSTRING(%s, 5)".formatted(name);
    }
    if (column.type().matches("enum|set") && !field.isText()) {
      return "CAST(%s AS BINARY)".formatted(name);
    }
    boolean verbatim = column.charset().startsWith("utf8") && !column.type().matches("enum|set");
    return field.isText() && !verbatim ? "CONVERT(%s USING utf8mb4)".formatted(name) : name;
  }
}
