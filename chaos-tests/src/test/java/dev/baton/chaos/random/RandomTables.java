package dev.baton.chaos.random;

import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.SourceKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tables that together have every type and character set, as values and as keys. */
final class RandomTables {
  record Table(String name, String definition) {}

  private static final int WIDTH = 14;
  private static final int CHARSET_KEYS = 8;
  private static final String LETTERS = "ab Z09_$.,;:'\"`\\/%?{}()[]<>=*#@&|\t\n-éß名№";

  /** Keywords, and what ClickHouse calls its own virtual columns and subcolumns. */
  private static final List<String> WORDS =
      List.of(
          "select", "NULL", "final", "0", "1", "_part", "_table", "is_deleted", "k.null", "k.size");

  private final Dice dice;
  private final List<String> charsets;
  private final boolean vectors;
  private final SourceKind source;
  private final Set<String> tableNames = new HashSet<>();

  RandomTables(Dice dice, List<String> charsets, boolean vectors, SourceKind source) {
    this.source = source;
    this.dice = dice;
    this.charsets = charsets;
    this.vectors = vectors;
  }

  List<Table> next() {
    List<String> types = new ArrayList<>(keyTypes());
    types.addAll(
        List.of(
            "TINYBLOB BLOB MEDIUMBLOB LONGBLOB JSON JSON JSON GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION CHAR(0) BINARY(255) DECIMAL(65,30) DECIMAL(65,0) BIT(64)"
                .split(" ", -1)));
    for (int decimals = 0; decimals <= 6; decimals++) {
      for (String type : List.of("DATETIME", "TIMESTAMP", "TIME")) {
        types.add(type + "(" + decimals + ")");
      }
    }
    if (source.mariaDb()) {
      types.addAll(List.of("VARCHAR(200) COMPRESSED", "MEDIUMBLOB COMPRESSED", "INET6", "INET6"));
    }
    if (vectors) {
      types.add("VECTOR(" + dice.extreme(1, 2048) + ")");
    }
    for (String charset : charsets) {
      types.add(sized() + " CHARSET " + charset);
      types.add(
          dice.pick("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", labelled(charset))
              + " CHARSET "
              + charset);
    }
    Collections.shuffle(types, dice.random());

    List<Table> tables = new ArrayList<>();
    for (int from = 0; from < types.size(); from += WIDTH) {
      tables.add(
          table("BIGINT", "TRUE", types.subList(from, Math.min(types.size(), from + WIDTH))));
    }
    for (String type : keyTypes()) {
      tables.add(table(type, unambiguous(type), List.of("INT")));
    }
    for (int i = 0; i < CHARSET_KEYS; i++) {
      // MySQL 5.7 heeds no CHECK.
      String charset =
          source.isMySql57() ? dice.pick("utf8mb4", "latin1", "utf16") : dice.pick(charsets);
      String roundTrip = "HEX(CONVERT(CONVERT(k USING utf8mb4) USING %s)) = HEX(k)";
      tables.add(
          table(sized() + " CHARSET " + charset, roundTrip.formatted(charset), List.of("INT")));
    }
    return tables;
  }

  private List<String> keyTypes() {
    List<String> types = new ArrayList<>();
    for (String integer : List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT")) {
      types.add(integer);
      types.add(integer + dice.pick(" UNSIGNED", " ZEROFILL"));
    }
    int digits = dice.extreme(1, 65);
    types.add("DECIMAL(%d,%d)".formatted(digits, dice.extreme(0, Math.min(30, digits))));
    types.addAll(
        List.of("FLOAT", "DOUBLE", dice.pick("FLOAT(9,3)", "DOUBLE(20,4)"), "YEAR", "DATE"));
    for (String type : List.of("DATETIME", "TIMESTAMP", "TIME")) {
      types.add(type + "(" + dice.between(0, 6) + ")");
    }
    types.add("BIT(" + dice.extreme(1, 64) + ")");
    types.add("BINARY(" + dice.extreme(1, 20) + ")");
    types.add("VARBINARY(" + dice.extreme(1, 300) + ")");
    types.add(
        sized()
            + " COLLATE "
            + dice.pick(
                source.isMySql8()
                    ? "utf8mb4_0900_ai_ci"
                    : source.mariaDb() ? "utf8mb4_uca1400_nopad_ai_ci" : "utf8mb4_unicode_ci",
                "utf8mb4_general_ci"));
    types.add("ENUM" + labels(dice.pick(List.of(3, 255, 256))));
    types.add("SET" + labels(dice.pick(List.of(3, 9, 33, 64))));
    if (source.mariaDb()) {
      types.addAll(List.of("UUID", "INET4", "INET6"));
    }
    return types;
  }

  /** Keeps the dates out of a key that would halt its table. */
  private static String unambiguous(String type) {
    if (type.startsWith("TIMESTAMP")) {
      return "k > '1970-01-01 12:00:00'";
    }
    return type.startsWith("DATE")
        ? "YEAR(k) BETWEEN 1900 AND 2299 AND MONTH(k) > 0 AND DAY(k) BETWEEN 1 AND 28"
        : "TRUE";
  }

  private String sized() {
    return dice.pick("CHAR", "VARCHAR") + "(" + dice.pick("3", "20", "64", "86", "255") + ")";
  }

  /** What a character set lacks becomes a question mark. */
  private String labelled(String charset) {
    if (source.isMySql57() && charset.matches("utf(8mb4|16|16le|32)|gb18030|ascii")) {
      // It can't tell a question mark from an emoji, so that would halt the table.
      return dice.pick("ENUM", "SET") + "('a', 'it''s', ' x', '2', '1')";
    }
    return dice.pick("ENUM", "SET")
        + (charset.equals("binary")
            ? "('a ', 'é')"
            : "('a', 'it''s', 'c\\\\d', 'é', 'я', '名', '😀', 'why?', ' x', '2', '1')");
  }

  private static String labels(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "'%dé'".formatted(count - i))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private Table table(String keyType, String condition, List<String> types) {
    Set<String> taken = new HashSet<>(Set.of("k"));
    StringBuilder columns = new StringBuilder();
    for (String type : types) {
      columns.append(
          "%s %s%s, ".formatted(MySql.quote(name(taken)), type, dice.maybe(2, " NOT NULL")));
    }
    return new Table(
        name(tableNames),
        "(%sk %s PRIMARY KEY, CHECK (%s))".formatted(columns, keyType, condition));
  }

  private String name(Set<String> taken) {
    String name =
        dice.oneIn(5)
            ? dice.pick(WORDS)
            : Dice.repeat(
                    dice.between(1, 12),
                    "",
                    () -> String.valueOf(LETTERS.charAt(dice.between(0, LETTERS.length() - 1))))
                .stripTrailing();
    return !name.isEmpty() && taken.add(name.toLowerCase(Locale.ROOT)) ? name : name(taken);
  }
}
