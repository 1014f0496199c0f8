package dev.baton.chaos.random;

import dev.baton.chaos.stack.MySql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Random CREATE and ALTER statements, in MySQL's many spellings. MySQL refuses a good share. */
record RandomDdl(Dice dice) {
  /** Few, so that one statement often swaps or reuses them. */
  private static final List<String> NAMES =
      List.of("a", "b", "c", "d", "e", "f", "1", "engine", "Größe", "x y", "it's`", "is_deleted");

  private static final List<String> CHARSETS =
      List.of("utf8mb4", "utf8mb4", "utf8", "latin1", "ascii", "binary", "utf16", "gbk");

  /** Settings of a session that change what a statement means. */
  String session() {
    return "SET sql_mode = '%s', explicit_defaults_for_timestamp = %s"
        .formatted(
            dice.pick(
                "", "", "TRADITIONAL", "ANSI", "NO_BACKSLASH_ESCAPES", "PAD_CHAR_TO_FULL_LENGTH"),
            dice.oneIn(4) ? "OFF" : "ON");
  }

  String create(String table) {
    List<String> names = new ArrayList<>(NAMES);
    Collections.shuffle(names, dice.random());
    List<String> own = names.subList(0, dice.between(2, 6));
    List<String> elements = new ArrayList<>();
    own.forEach(name -> elements.add(column(name, own)));
    if (dice.oneIn(2)) {
      elements.add(0, "id INT PRIMARY KEY");
    }
    for (int i = dice.between(0, 2); i > 0; i--) {
      elements.add(dice.between(0, elements.size()), index(own));
    }
    return "CREATE TABLE %s (%s) %s"
        .formatted(MySql.quote(table), String.join(", ", elements), dice.maybe(2, option()));
  }

  String alter(String table, List<Field> fields, List<String> indexes) {
    List<String> names = fields.stream().map(Field::name).toList();
    String quoted = MySql.quote(table);
    return switch (dice.between(0, 24)) {
      case 0 ->
          "CREATE %sINDEX %s ON %s %s"
              .formatted(dice.maybe(2, "UNIQUE "), name(NAMES), quoted, parts(names));
      case 1 -> "DROP INDEX %s ON %s".formatted(name(indexes), quoted);
      default ->
          "ALTER TABLE %s %s"
              .formatted(
                  quoted,
                  Dice.repeat(
                      dice.pick(List.of(1, 1, 2, 2, 3, 4)), ", ", () -> clause(fields, indexes)));
    };
  }

  private String clause(List<Field> fields, List<String> indexes) {
    List<String> names = fields.stream().map(Field::name).toList();
    Field field = dice.pick(fields);
    String old = spelled(field.name());
    String other = dice.pick(names);
    String column = dice.maybe(2, "COLUMN ");
    return switch (dice.between(0, 19)) {
      case 0, 1, 2, 3 -> "ADD " + column + column(fresh(names), names) + place(names);
      case 4 -> "ADD (%s, %s)".formatted(column(fresh(names), names), column(fresh(names), names));
      case 5, 6 -> "DROP " + column + old;
      case 7 -> "DROP %s, ADD %s".formatted(old, column(field.name(), names));
      case 8 -> "RENAME COLUMN %s TO %s".formatted(old, spelled(fresh(names)));
      case 9 ->
          "RENAME COLUMN %s TO %s, CHANGE %2$s %s %s"
              .formatted(
                  spelled(other), old, spelled(dice.oneIn(2) ? other : fresh(names)), near(field));
      case 10, 11, 12 -> "MODIFY " + column + old + " " + near(field) + place(names);
      case 13 ->
          "CHANGE "
              + column
              + old
              + " "
              + column(dice.oneIn(2) ? field.name() : fresh(names), names)
              + place(names);
      case 14, 15 -> "ADD " + index(names);
      case 16 -> "DROP PRIMARY KEY" + dice.maybe(2, ", ADD PRIMARY KEY " + parts(names));
      case 17 ->
          dice.pick(
              "DROP INDEX " + name(indexes),
              "DROP CONSTRAINT " + name(indexes),
              "RENAME KEY %s TO %s".formatted(name(indexes), name(NAMES)));
      case 18 -> "CONVERT TO CHARACTER SET " + dice.pick(CHARSETS);
      default ->
          dice.pick(option(), "ALTER " + old + " SET INVISIBLE", "FORCE", "ALGORITHM = COPY");
    };
  }

  private String option() {
    return dice.pick(
        "DEFAULT CHARSET = " + dice.pick(CHARSETS),
        "COLLATE latin1_bin",
        "ENGINE = InnoDB COMMENT 'a, DROP b'",
        "ROW_FORMAT = COMPACT");
  }

  private String place(List<String> names) {
    return dice.maybe(3, dice.oneIn(3) ? " FIRST" : " AFTER " + name(names));
  }

  private String index(List<String> names) {
    return dice.pick(
            "PRIMARY KEY ",
            "UNIQUE ",
            "UNIQUE ",
            "KEY ",
            "UNIQUE KEY %s USING BTREE ".formatted(name(NAMES)),
            "CONSTRAINT %s UNIQUE INDEX ".formatted(name(NAMES)))
        + parts(names);
  }

  private String parts(List<String> names) {
    return "(%s)"
        .formatted(
            Dice.repeat(
                dice.pick(List.of(1, 1, 2)),
                ", ",
                () ->
                    dice.oneIn(12)
                        ? "(%s IS NULL)".formatted(name(names))
                        : name(names) + dice.pick("", "", "", "", "", "(2)", " DESC")));
  }

  /** A column's definition, with a default that mostly suits its type. */
  private String column(String name, List<String> names) {
    if (dice.oneIn(15)) {
      return "%s VARCHAR(40) AS (LEFT(HEX(RTRIM(%s)), 40)) %s"
          .formatted(spelled(name), name(names), dice.pick("STORED", "VIRTUAL"));
    }
    List<String> kind = dice.pick(kinds());
    return spelled(name)
        + " "
        + dice.pick(kind.get(0).split("\\|", -1))
        + dice.pick("", " NULL", " NOT NULL", " NOT NULL")
        + dice.maybe(2, " DEFAULT " + dice.pick(kind.get(1).split("\\|", -1)))
        + dice.maybe(
            6,
            dice.pick(" UNIQUE", " KEY", " COMMENT 'x'", " INVISIBLE", " AUTO_INCREMENT UNIQUE"));
  }

  /** Pairs of types and their defaults, each a list with bars between. */
  private List<List<String>> kinds() {
    String charset =
        dice.maybe(
            2,
            dice.pick(
                " CHARSET " + dice.pick(CHARSETS),
                " COLLATE utf8mb4_bin",
                " BINARY",
                " ASCII",
                " BYTE"));
    return List.of(
        List.of(
            "TINYINT|BOOLEAN|SMALLINT UNSIGNED|INT3|INT(5) ZEROFILL|INTEGER|BIGINT|SERIAL",
            "0|7|-1|'12'|TRUE|1.5|1e2|0x10|NULL|(1 + 1)"),
        List.of("INT|INT UNSIGNED|BIGINT UNSIGNED", "0|1|'007'|+4294967"),
        List.of(
            "DECIMAL|NUMERIC(5)|DEC(10,2)|FIXED(30,9) UNSIGNED|DECIMAL(65,30)",
            "0|4.95|'-1.50'|.5|1.005|12e1"),
        List.of(
            "FLOAT|FLOAT(25)|FLOAT(7,2)|REAL|DOUBLE PRECISION|DOUBLE(12,1)",
            "0|0.5|-1.25|0.1|'3'|1e10|-0e0|1234.375"),
        List.of("BIT|BIT(9)|BIT(64)|YEAR", "0|1|b'101'|0x01|'0'|2024|69"),
        List.of(
            "DATE|DATETIME|DATETIME(3)|TIMESTAMP|TIMESTAMP(6)",
            "'2024-02-29'|'2024-02-29 01:02:03'|'1999-12-31 23:59:59.5'|'1000-01-01'|0|NOW()"),
        List.of("TIME|TIME(2)", "'01:02:03'|'-01:02:03'|'100:00:00.25'|'1:2'|0"),
        List.of(
            "CHAR|CHAR(6)|VARCHAR(6)|VARCHAR(300)|CHARACTER VARYING(20)|"
                    .replace("|", charset + "|")
                + "NCHAR(6)|NATIONAL VARCHAR(9)",
            "''|'a'|'b '|'it''s'|'a\\\\n'|'é'|'😀'|'a' 'b'|_utf8mb4'x'|N'é'|12|1.50|0x41|\"q\""),
        List.of(
            "TINYTEXT|TEXT|TEXT(70)|TEXT(20000)|MEDIUMTEXT|LONG VARCHAR|"
                    .replace("|", charset + "|")
                + "LONGTEXT",
            "NULL|''|('x')"),
        List.of("BINARY(3)|VARBINARY(9)|BLOB|BLOB(9)|LONG VARBINARY", "''|'a'|x'00ff'|'é'|7|b'1'"),
        List.of(
            "ENUM('a','b')|ENUM('b ','é','a','')|SET('a','b')|SET('b','a','c\\\\d')|"
                    .replace("|", charset + "|")
                + "ENUM('a','A','😀')",
            "'a'|'b'|'A'|'b,a'|''|2"),
        List.of("JSON|POINT|GEOMETRYCOLLECTION", "NULL|('{}')"));
  }

  /** A type like the column's own, as a migration would pick. */
  private String near(Field field) {
    String own = field.fullType();
    long length = Math.max(1, field.length() + dice.pick(List.of(-2, 0, 1, 20)));
    String type =
        switch (field.type()) {
          case "tinyint", "smallint", "mediumint", "int", "bigint" ->
              dice.pick("SMALLINT", "INT", "BIGINT", "DECIMAL(20,1)") + dice.maybe(3, " UNSIGNED");
          case "decimal" -> "DECIMAL(%d,%d)".formatted(length, field.scale() + dice.between(0, 1));
          case "float", "double" -> dice.pick("FLOAT", "DOUBLE", "DOUBLE(9,2)");
          case "bit" -> "BIT(" + length + ")";
          case "date", "datetime", "timestamp", "time" ->
              field.type() + dice.pick("", "(3)", "(6)");
          case "enum", "set" ->
              dice.pick(
                  own.replace(")", ",'n')"), own.replace("(", "('m',"), field.type() + "('b','a')");
          case "binary", "varbinary", "tinyblob", "blob", "mediumblob" ->
              dice.pick("BINARY(%d)", "VARBINARY(%d)", "TINYBLOB", "BLOB").formatted(length);
          case "char", "varchar", "tinytext", "text", "mediumtext" ->
              dice.pick("CHAR(%d)", "VARCHAR(%d)", "VARCHAR(%d)", "TINYTEXT", "TEXT", "LONGTEXT")
                  .formatted(length);
          default -> own;
        };
    String charset = dice.oneIn(3) ? dice.pick(CHARSETS) : field.charset();
    return (dice.oneIn(4) ? own : type)
        + (field.charset().isEmpty() ? "" : " CHARACTER SET " + charset)
        + (field.nullable() == dice.oneIn(5) ? " NOT NULL" : " NULL");
  }

  private String fresh(List<String> taken) {
    List<String> free = NAMES.stream().filter(name -> !taken.contains(name)).toList();
    return dice.pick(free.isEmpty() ? NAMES : free);
  }

  private String name(List<String> names) {
    return spelled(dice.pick(names.isEmpty() ? NAMES : names));
  }

  private String spelled(String name) {
    String cased = name.matches("\\w+") && dice.oneIn(12) ? name.toUpperCase(Locale.ROOT) : name;
    return cased.matches("[a-z]+") && dice.oneIn(2) ? cased : MySql.quote(cased);
  }
}
