package dev.baton.node.codec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.baton.node.schema.Column;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a column of a target holds its values, where that is not Baton's way. Rows are sent as ever,
 * and ClickHouse converts them, so stream, snapshot and repair can't differ. Its text is a stored
 * format, in the catalog and in the column's comment.
 *
 * @param zone in which the digits of a DATETIME are a local time
 */
public record Encoding(Kind kind, String zone) {
  private static final String UTC = "UTC";

  public static final Encoding PLAIN = of(Kind.PLAIN);

  public static final Encoding CHECKED = of(Kind.CHECKED);

  private static final Pattern TEXT = Pattern.compile("([a-z0-9]+)(?: ([\\w/+-]+))?");
  private static final Pattern TAG = Pattern.compile(" ?\\[baton: ?([^\\]]*)]");
  private static final long MICROS = 1_000_000;

  /** What is done to a value. */
  public enum Kind {
    PLAIN,
    /** Bytes as hex digits in lower case. */
    HEX,
    BASE64,
    BASE64URL,
    /** A TIME with six decimals. */
    MICROS,
    /** JSON, of which older rows may lack MySQL's spaces. */
    JSON,
    /** A DOUBLE, rounded. */
    FLOAT32,
    /** A TINYINT, true unless it is 0. */
    BOOL,
    /** An unsigned integer's bits in a signed one. */
    WRAPPED,
    /** A DATETIME as the instant of that local time. */
    ZONED,
    /** The same, or a DATE, first brought into the range that the type has always had. */
    CLAMPED,

    /** Any value that a {@link CheckedCast} leaves the same. */
    CHECKED
  }

  public static Encoding of(Kind kind) {
    return new Encoding(kind, UTC);
  }

  @JsonCreator
  static Encoding stored(String text) {
    return parse(text).orElseThrow(() -> new IllegalArgumentException("unknown encoding " + text));
  }

  /** The one that a column's definition or comment declares. */
  public static Optional<Encoding> taggedIn(String comment) {
    Matcher tag = TAG.matcher(comment);
    return tag.find() ? parse(tag.group(1)) : Optional.empty();
  }

  /** What a comment says besides its declarations. */
  public static String untagged(String comment) {
    return TAG.matcher(comment).replaceAll("").strip();
  }

  /** Another comment, with the declarations of the one that it replaces. */
  public static String withTagsOf(String replaced, String comment) {
    return (comment
            + TAG.matcher(replaced)
                .results()
                .map(tag -> " " + tag.group().strip())
                .collect(Collectors.joining()))
        .strip();
  }

  /** A comment that declares this one, and says what it said before. */
  public String tag(String comment) {
    return (untagged(comment) + " [baton:" + this + "]").strip();
  }

  /** Whether it carries a column into a type, NULL aside. */
  public boolean fits(Column column, String targetType) {
    TargetType target = TargetType.parse(targetType);
    SourceType type = SourceType.of(column);
    boolean text = target.is("String");
    boolean instant = type == SourceType.DATETIME && target.scale() >= column.scale();
    return switch (kind) {
      case PLAIN -> false;
      case CHECKED ->
          new CheckedCast(column, targetType).isPossible()
              && !TypeMapping.holds(targetType, column.as(column.name(), false));
      case HEX, BASE64, BASE64URL -> text && isBytes(column);
      case MICROS -> text && type == SourceType.TIME;
      case JSON -> text && type == SourceType.JSON;
      case FLOAT32 -> type == SourceType.DOUBLE && target.is("Float") && target.size() == 32;
      case BOOL -> type == SourceType.TINYINT && target.is("Bool");
      case WRAPPED ->
          type == SourceType.BIGINT && column.unsigned() && target.is("Int") && target.size() == 64;
      case ZONED -> instant && target.is("DateTime64") && target.scale() <= 6;
      case CLAMPED ->
          (instant && target.is("DateTime64") && target.scale() <= 6)
              || (zone.equals(UTC)
                  && ((instant && target.is("DateTime"))
                      || (type == SourceType.DATE && target.is("Date"))));
    };
  }

  /** Whether it makes values equal that were not, which a key can't bear. */
  public boolean merges() {
    return kind == Kind.FLOAT32
        || kind == Kind.BOOL
        || kind == Kind.CLAMPED
        || (kind == Kind.ZONED && movesItsClocks());
  }

  /** Then a time in a skipped hour becomes one that exists. Past daylight saving counts too. */
  private boolean movesItsClocks() {
    try {
      return ZoneId.of(zone).getRules().nextTransition(Instant.EPOCH) != null;
    } catch (DateTimeException unknownZone) {
      return true;
    }
  }

  /** ClickHouse's SQL for what the target holds, from a value of Baton's own type. */
  public String write(String value, Column column, String targetType) {
    return switch (kind) {
      case PLAIN, JSON -> value;
      case CHECKED -> new CheckedCast(column, targetType).write(value);
      case HEX -> "lower(hex(%s))".formatted(value);
      case BASE64 -> "base64Encode(%s)".formatted(value);
      case BASE64URL -> "translate(base64Encode(%s), '+/', '-_')".formatted(value);
      case MICROS -> "concat(%s, '%s')".formatted(value, padding(column));
      case FLOAT32 ->
          "toFloat32(if(abs(%1$s) > %2$s, sign(%1$s) * %2$s, %1$s))"
              .formatted(value, (double) Float.MAX_VALUE);
      case BOOL -> "(%s != 0)".formatted(value);
      case WRAPPED -> "toInt64(%s)".formatted(value);
      case ZONED -> inZone(value, column);
      case CLAMPED -> inZone(clamp(value, column, targetType), column);
    };
  }

  /** A condition that throws for a value which it can't write, if there are such. */
  public Optional<String> guard(String value, Column column, String targetType) {
    return kind == Kind.CHECKED
        ? Optional.of(new CheckedCast(column, targetType).guard(value))
        : Optional.empty();
  }

  /** The way back, as far as there is one, from a value that is not NULL. */
  public String read(String value, Column column, String targetType) {
    return switch (kind) {
      case CHECKED -> new CheckedCast(column, targetType).read(value);
      case PLAIN, JSON, FLOAT32, BOOL -> value;
      case HEX -> "unhex(%s)".formatted(value);
      case BASE64 -> "tryBase64Decode(%s)".formatted(value);
      case BASE64URL ->
          "tryBase64Decode(replaceAll(replaceAll(%s, '-', '+'), '_', '/'))".formatted(value);
      case MICROS ->
          "replaceRegexpOne(%s, '%s$', '')".formatted(value, padding(column).replace(".", "[.]"));
      case WRAPPED -> "toUInt64(%s)".formatted(value);
      case ZONED, CLAMPED ->
          zone.equals(UTC)
              ? value
              : "toDateTime64(toString(%s, '%s'), 6, 'UTC')".formatted(value, zone);
    };
  }

  /** The dates that it keeps, of those that the server does. */
  public DateRange dates(DateRange server, String targetType) {
    if (kind != Kind.CLAMPED) {
      return server;
    }
    DateRange own = rangeOf(targetType);
    return new DateRange(
        own.firstDay(),
        own.lastDay(),
        Math.max(own.firstSecond(), server.firstSecond()),
        Math.min(own.lastSecond(), server.lastSecond()));
  }

  @JsonValue
  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT) + (zone.equals(UTC) ? "" : " " + zone);
  }

  private static Optional<Encoding> parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    return Arrays.stream(Kind.values())
        .filter(kind -> parts.matches() && kind.name().equalsIgnoreCase(parts.group(1)))
        .map(kind -> new Encoding(kind, Objects.toString(parts.group(2), UTC)))
        .findFirst();
  }

  private static boolean isBytes(Column column) {
    return column.type().matches(".*(binary|blob)") || SourceType.of(column) == SourceType.GEOMETRY;
  }

  private static String padding(Column column) {
    return (column.scale() == 0 ? "." : "") + "0".repeat(6 - column.scale());
  }

  private String inZone(String value, Column column) {
    return zone.equals(UTC)
        ? value
        : "toDateTime64(toString(%s), %d, '%s')".formatted(value, column.scale(), zone);
  }

  /** Not by least and greatest, which turn NULL into the bound. */
  private static String clamp(String value, Column column, String targetType) {
    DateRange range = rangeOf(targetType);
    String bound =
        "toDateTime64(fromUnixTimestamp64Micro(toInt64(%d), 'UTC'), " + column.scale() + ", 'UTC')";
    boolean days = SourceType.of(column) == SourceType.DATE;
    return "if(%1$s < %2$s, %2$s, if(%1$s > %3$s, %3$s, %1$s))"
        .formatted(
            value,
            days ? "toDate32('1970-01-01')" : bound.formatted(range.firstSecond() * MICROS),
            days
                ? "toDate32('2149-06-06')"
                : bound.formatted((range.lastSecond() + 1) * MICROS - 1));
  }

  private static DateRange rangeOf(String targetType) {
    return TargetType.parse(targetType).is("DateTime64")
        ? DateRange.CLASSIC
        : new DateRange(0, 0xFFFF, 0, 0xFFFF_FFFFL);
  }
}
