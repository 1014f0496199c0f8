package dev.baton.node.checksum;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.codec.CheckedCast;
import dev.baton.node.codec.Encoding;
import dev.baton.node.schema.Column;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column on both sides. Each server turns its value into the same canonical text, which holds
 * only digits, letters, signs and points, and so needs no quoting anywhere.
 *
 * @param targetType as the target has it, which a user may have tuned
 * @param collation of text in MySQL, if the column is in the key; otherwise empty
 * @param encoding how the target holds it
 * @param value MySQL's expression for it, or for its date if it is a companion
 * @param date the column whose companion it is, if any
 */
public record ComparedColumn(
    Column column,
    String targetType,
    String collation,
    Encoding encoding,
    String value,
    @Nullable Column date) {
  /** The canonical text of NULL. */
  public static final String NULL = "N";

  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  /** What the canonical text is. */
  public enum Form {
    /** Decimal digits, with no zero that is not needed. */
    NUMBER,
    /**
     * The bits of the magnitude as a double, with the sign in front: servers print floats apart.
     */
    FLOAT,
    /** Days since 1970. */
    DAY,
    /** Microseconds since 1970. */
    INSTANT,
    /** The bytes in the target, in hex. */
    BYTES
  }

  public ComparedColumn collated(String as) {
    return new ComparedColumn(column, targetType, as, encoding, value, date);
  }

  public String name() {
    return column.name();
  }

  /** ClickHouse's SQL for what the target holds for a value. */
  public String encoded(String value) {
    return encoding.write(value, column, targetType);
  }

  /** How the target holds it, if its type has room for only some values. */
  public Optional<CheckedCast> cast() {
    return Optional.of(encoding)
        .filter(Encoding.CHECKED::equals)
        .map(it -> new CheckedCast(column, targetType));
  }

  /** Whether the target holds it as ClickHouse's JSON, which has no canonical text. */
  public boolean isJson() {
    return cast().filter(CheckedCast::isJson).isPresent();
  }

  public Form form() {
    return switch (column.type()) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "bit", "year", "decimal" ->
          Form.NUMBER;
      case "float", "double" -> Form.FLOAT;
      case "date" -> Form.DAY;
      case "datetime", "timestamp" -> Form.INSTANT;
      default -> Form.BYTES;
    };
  }

  /** Whether a value can be too long to join with others, so that it is hashed alone first. */
  public boolean isLarge() {
    return form() == Form.BYTES
        && !column.type().matches("(var)?(char|binary)|enum|set|time|uuid|inet.");
  }

  /** Whether the bytes are text in MySQL. */
  public boolean isText() {
    return column.type().matches("time|json|uuid|inet.")
        || !(column.charset().isEmpty() || column.charset().equals("binary"));
  }

  /**
   * A number, date or time as both servers read it. Empty for bytes, and for what no MySQL column
   * can hold, as a row that only the target has may.
   */
  public Optional<String> plain(String canonical) {
    if (form() == Form.BYTES || !canonical.matches("-?\\d+(\\.\\d+)?")) {
      return Optional.empty();
    }
    try {
      return switch (form()) {
        case FLOAT -> floating(Long.parseLong(canonical));
        case DAY -> inCalendar(LocalDate.ofEpochDay(Long.parseLong(canonical)).toString());
        case INSTANT ->
            inCalendar(
                LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC)
                    .plus(Long.parseLong(canonical), ChronoUnit.MICROS)
                    .format(INSTANT));
        default -> Optional.of(canonical);
      };
    } catch (DateTimeException | NumberFormatException impossible) {
      return Optional.empty();
    }
  }

  /** A value for people, much as they would write it in MySQL. */
  public String show(String canonical) {
    if (canonical.equals(NULL)) {
      return "NULL";
    }
    return switch (form()) {
      case NUMBER, FLOAT -> plain(canonical).orElse(canonical);
      case DAY, INSTANT ->
          plain(canonical)
              .map(text -> "'" + text.replaceFirst("\\.0+$", "") + "'")
              .orElse(canonical);
      case BYTES ->
          isText()
              ? "'" + new String(HexFormat.of().parseHex(canonical), UTF_8).replace("'", "''") + "'"
              : "x'" + canonical + "'";
    };
  }

  private static Optional<String> floating(long signedBits) {
    double value =
        Math.copySign(Double.longBitsToDouble(Math.abs(signedBits)), (double) signedBits);
    return Double.isFinite(value) ? Optional.of(Double.toString(value)) : Optional.empty();
  }

  private static Optional<String> inCalendar(String text) {
    return Optional.of(text).filter(it -> it.matches("\\d{4}-.*"));
  }
}
