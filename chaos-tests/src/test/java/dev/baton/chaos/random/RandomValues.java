package dev.baton.chaos.random;

import dev.baton.chaos.stack.SourceKind;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;

/** SQL for a value of any type, often at an extreme. MySQL, outside strict mode, makes it fit. */
record RandomValues(Dice dice) {
  private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int");
  private static final String POINTS = "(0 0, 4 0, 4 4.5, 0 0)";

  String of(Field field) {
    if (field.nullable() && dice.oneIn(8)) {
      return "NULL";
    }
    return switch (field.type()) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" -> integer(field);
      case "decimal" -> decimal((int) field.length(), field.scale());
      case "float" ->
          dice.pick(
              "3.402823466e38", "-1.17549435e-38", "1.4e-45", "-0e0", "0.1", "16777217", real(38));
      case "double" -> real(308);
      case "bit" ->
          "0x"
              + dice.pick("00", "01", "ffffffffffffffff", dice.hex((int) (field.length() + 7) / 8));
      case "year" -> dice.oneIn(5) ? "0" : Integer.toString(dice.extreme(1901, 2155));
      case "date" -> "'" + date() + "'";
      case "datetime" -> "'" + date() + " " + clock(23) + "'";
      case "timestamp" -> timestamp();
      case "time" -> "'" + dice.maybe(2, "-") + clock(dice.oneIn(3) ? 0 : 838) + "'";
      case "enum" -> Integer.toString(dice.extreme(0, field.fullType().split("','", -1).length));
      case "set" -> dice.pick("0", "1", "~0", Long.toUnsignedString(dice.random().nextLong()));
      case "uuid" ->
          "'"
              + new UUID(
                  dice.random().nextLong() & ~0x8000L,
                  dice.oneIn(3) ? Long.MIN_VALUE : dice.random().nextLong())
              + "'";
      case "inet4" -> "x'" + Dice.repeat(4, "", () -> dice.pick("00", "20", dice.hex(1))) + "'";
      case "inet6" ->
          "x'"
              + dice.pick("0".repeat(20), dice.hex(10), Dice.repeat(5, "", this::group))
              + Dice.repeat(3, "", this::group)
              + "'";
      case "json" -> "CAST(" + json(0) + " AS JSON)";
      case "vector" -> "x'" + dice.hex(4 * dice.extreme(1, (int) field.length() / 4)) + "'";
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> text(field.charset());
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> bytes();
      default -> "ST_GeomFromText('%s', %s)".formatted(shape(field.type()), dice.pick("0", "4326"));
    };
  }

  private String group() {
    return dice.pick("0000", "0000", "ffff", dice.hex(2));
  }

  private String integer(Field field) {
    int bytes = INTEGERS.indexOf(field.type()) + 1;
    int bits = bytes == 0 ? 64 : 8 * bytes;
    BigInteger above =
        dice.oneIn(2)
            ? new BigInteger(bits, dice.random())
            : BigInteger.ONE
                .shiftLeft(dice.pick(List.of(0, bits - 1, bits)))
                .subtract(BigInteger.valueOf(dice.between(0, 1)));
    boolean unsigned = field.fullType().contains("unsigned");
    return (unsigned ? above : above.subtract(BigInteger.ONE.shiftLeft(bits - 1))).toString();
  }

  private String decimal(int precision, int scale) {
    String digits =
        dice.pick(
            "9".repeat(precision),
            "0".repeat(precision),
            "0".repeat(precision - 1) + "1",
            Dice.repeat(precision, "", () -> Integer.toString(dice.extreme(0, 9))));
    int point = precision - scale;
    return "'%s0%s.%s0'"
        .formatted(dice.maybe(2, "-"), digits.substring(0, point), digits.substring(point));
  }

  private String real(int exponent) {
    return dice.maybe(2, "-")
        + (exponent > 38 && dice.oneIn(3)
            ? dice.pick(
                "1.7976931348623157e308", "4.9e-324", "2.2250738585072014e-308", "0e0", "1e15")
            : dice.random().nextDouble(0.1, 1)
                + "e"
                + dice.between(-exponent, exponent) / dice.pick(List.of(1, 15)));
  }

  private String date() {
    return dice.oneIn(2)
        ? "%04d-%02d-%02d"
            .formatted(dice.between(1890, 2310), dice.between(1, 12), dice.between(1, 28))
        : dice.pick(
            "0000-00-00",
            "0000-02-28",
            "0001-01-01",
            "0099-12-31",
            "1582-10-10",
            "1899-12-31",
            "1900-01-01",
            "1900-02-29",
            "1969-12-31",
            "1970-01-01",
            "2000-02-29",
            "2023-02-31",
            "2024-00-10",
            "2024-02-00",
            "2024-03-31",
            "2299-12-31",
            "2300-01-01",
            "9999-12-31");
  }

  private String clock(int hours) {
    return "%02d:%02d:%02d.%06d"
        .formatted(
            dice.extreme(0, hours),
            dice.extreme(0, 59),
            dice.extreme(0, 59),
            dice.extreme(0, 999_999));
  }

  /** The hours at which clocks changed in 2024 in Europe, on Lord Howe Island and in Chatham. */
  private String timestamp() {
    int change = dice.pick(List.of(1_729_990_800, 1_712_415_600, 1_727_532_000));
    int second =
        dice.oneIn(3) ? change + dice.between(-3600, 3600) : dice.extreme(1, Integer.MAX_VALUE);
    return dice.oneIn(12)
        ? "0"
        : "FROM_UNIXTIME(%d.%06d)".formatted(second, dice.extreme(0, 999_999));
  }

  /** Codes drawn blindly reach those that no Unicode character maps to. Invalid ones drop out. */
  private String text(String charset) {
    // These take a lone surrogate, at which the checker's CONVERT would stop reading.
    // MySQL 5.7 stores any bytes that CONVERT is given, and heeds no CHECK on a key.
    boolean blind =
        !charset.equals("ucs2") && !charset.equals("utf32") && !SourceKind.usual().isMySql57();
    String characters =
        Dice.repeat(
            dice.extreme(1, 12),
            ", ",
            () ->
                "CONVERT(%s USING %s)"
                    .formatted(blind && !dice.oneIn(3) ? code() : unicode(), charset));
    return dice.oneIn(10) ? "''" : sometimesLong("CONCAT_WS('', " + characters + ")");
  }

  private String code() {
    return switch (dice.between(0, 5)) {
      case 0, 1 -> "x'%s'".formatted(dice.hex(1));
      case 2, 3 -> "x'%02x%02x'".formatted(dice.between(0x81, 0xFE), dice.between(0x40, 0xFE));
      case 4 -> "x'8f%02x%02x'".formatted(dice.between(0xA1, 0xFE), dice.between(0xA1, 0xFE));
      default ->
          "x'%02x3%d%02x3%d'"
              .formatted(
                  dice.between(0x81, 0x98),
                  dice.between(0, 9),
                  dice.between(0x81, 0xFE),
                  dice.between(0, 9));
    };
  }

  private String unicode() {
    int character =
        dice.pick(
            List.of(
                (int) " \0\t\n'\"\\\u007f€\uffff".charAt(dice.between(0, 9)),
                dice.between(0x20, 0x7E),
                dice.between(0xA0, 0x5FF),
                dice.between(0x3000, 0x9FFF),
                dice.extreme(0x10000, 0x10FFFF)));
    return "_utf32 x'%08x'".formatted(character);
  }

  private String bytes() {
    return sometimesLong(
        "x'" + dice.hex(dice.extreme(0, 9)) + dice.pick("", "", "00", "0000", "20", "5c") + "'");
  }

  /** Past the lengths at which the binlog's and RowBinary's prefixes grow. */
  private String sometimesLong(String value) {
    return dice.oneIn(6)
        ? "REPEAT(%s, %s)".formatted(value, dice.pick("20", "130", "300", "9000"))
        : value;
  }

  private String json(int depth) {
    int kind = dice.between(depth > 2 ? 2 : 0, 7);
    int size = dice.between(0, 4);
    return switch (kind) {
      case 0 -> "JSON_ARRAY(" + Dice.repeat(size, ", ", () -> json(depth + 1)) + ")";
      case 1 ->
          "JSON_OBJECT(%s)"
              .formatted(
                  Dice.repeat(
                      size,
                      ", ",
                      () -> "CONVERT(%s USING utf8mb4), %s".formatted(unicode(), json(depth + 1))));
      case 2 -> "CAST(JSON_QUOTE(CONVERT(" + text("utf32") + " USING utf8mb4)) AS JSON)";
      case 3 -> real(308);
      case 4 -> Long.toString(dice.random().nextLong() >> dice.between(0, 63));
      case 5 -> "CAST(%s AS DECIMAL(40, 12))".formatted(decimal(40, 12));
      case 6 -> dice.pick("TRUE", "FALSE", "CAST('null' AS JSON)", "~0", bytes());
      default ->
          dice.pick(
              "CAST('%s' AS TIME(6))".formatted(dice.maybe(2, "-") + clock(837)),
              "CAST('2024-02-29 %s' AS DATETIME(6))".formatted(clock(23)),
              "DATE '0001-01-01'");
    };
  }

  private String shape(String type) {
    return switch (type) {
      case "point" -> "POINT(%d -1e-300)".formatted(dice.between(-90, 90));
      case "linestring", "multipoint" -> type + POINTS;
      case "polygon", "multilinestring" -> type + "(" + POINTS + ")";
      case "multipolygon" -> type + "((" + POINTS + "))";
      case "geomcollection" -> "GEOMETRYCOLLECTION" + dice.pick("()", "(POINT(1 2))");
      default -> shape(dice.pick("point", "polygon", "geomcollection"));
    };
  }
}
