package dev.baton.node.mysql.sql;

import java.util.List;
import java.util.Locale;

/** Reads a type in any of its spellings. */
final class DataTypes {
  private static final int FLOAT_BITS = 24;

  private final Tokens tokens;
  private long length = -1;
  private int scale = -1;

  private DataTypes(Tokens tokens) {
    this.tokens = tokens;
  }

  static DataType read(Tokens tokens) {
    return new DataTypes(tokens).read();
  }

  /** Passes over what may follow MariaDB's COMPRESSED. */
  static void skipMethod(Tokens tokens) {
    if (tokens.take("=")) {
      tokens.next();
    }
  }

  private DataType read() {
    String word = tokens.keyword();
    String lower = word.toLowerCase(Locale.ROOT);
    return switch (word) {
      case "TINYINT", "INT1", "BOOL", "BOOLEAN" -> integer("tinyint");
      case "SMALLINT", "INT2" -> integer("smallint");
      case "MEDIUMINT", "INT3", "MIDDLEINT" -> integer("mediumint");
      case "INT", "INT4", "INTEGER" -> integer("int");
      case "BIGINT", "INT8" -> integer("bigint");
      case "SERIAL" -> plain("bigint", true, 0, 0);
      case "DECIMAL", "DEC", "NUMERIC", "FIXED" -> {
        size();
        yield plain("decimal", unsigned(), length > 0 ? length : 10, Math.max(scale, 0));
      }
      case "FLOAT", "FLOAT4" -> floating("float");
      case "DOUBLE", "FLOAT8" -> floating("double");
      case "REAL" -> floating(tokens.session().realIsFloat() ? "float" : "double");
      case "BIT" -> plain(lower, false, sizeOr(1), 0);
      case "VECTOR" -> plain(lower, false, sizeOr(2048) * Float.BYTES, 0);
      case "YEAR", "SQL_TSI_YEAR" -> {
        size();
        unsigned();
        yield plain("year", false, 0, 0);
      }
      case "DATETIME", "TIMESTAMP", "TIME" -> plain(lower, false, 0, (int) sizeOr(0));
      case "JSON" ->
          tokens.session().mariaDb()
              ? new DataType("longtext", false, 0, 0, "utf8mb4", List.of())
              : plain(lower, false, 0, 0);
      case "DATE",
          "UUID",
          "INET4",
          "INET6",
          "GEOMETRY",
          "POINT",
          "LINESTRING",
          "POLYGON",
          "MULTIPOINT",
          "MULTILINESTRING",
          "MULTIPOLYGON" ->
          plain(lower, false, 0, 0);
      case "GEOMCOLLECTION", "GEOMETRYCOLLECTION" -> plain("geomcollection", false, 0, 0);
      default -> string(word);
    };
  }

  private DataType string(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    return switch (word) {
      case "CHAR", "CHARACTER" -> text(tokens.take("VARYING") ? "varchar" : "char", 1, "");
      case "VARCHAR", "VARCHARACTER" -> text("varchar", 0, "");
      case "NATIONAL" -> string(tokens.keyword()).in("utf8mb3");
      case "NCHAR" ->
          text(
              tokens.takeAny("VARYING", "VARCHAR", "VARCHARACTER") ? "varchar" : "char",
              1,
              "utf8mb3");
      case "NVARCHAR" -> text("varchar", 0, "utf8mb3");
      case "BINARY" -> text("char", 1, Charsets.BINARY);
      case "VARBINARY" -> text("varchar", 0, Charsets.BINARY);
      case "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT" -> text(lower, 0, "");
      case "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" ->
          text(lower.replace("blob", "text"), 0, Charsets.BINARY);
      case "LONG" -> {
        boolean binary = tokens.take("VARBINARY");
        if (!tokens.take("CHAR", "VARYING") && !tokens.take("CHARACTER", "VARYING")) {
          tokens.takeAny("VARCHAR", "VARCHARACTER");
        }
        yield text("mediumtext", 0, binary ? Charsets.BINARY : "");
      }
      case "ENUM", "SET" -> {
        List<Literal> labels = tokens.list(() -> Literals.read(tokens));
        yield new DataType(lower, false, 0, 0, charset(""), labels);
      }
      default -> throw new Unreadable("a type is unknown");
    };
  }

  private DataType integer(String name) {
    size();
    return plain(name, unsigned(), 0, 0);
  }

  /** One number is a precision in bits, which picks the type. Two are digits, which round. */
  private DataType floating(String name) {
    tokens.take("PRECISION");
    size();
    return scale < 0
        ? plain(length > FLOAT_BITS ? "double" : name, unsigned(), 0, 0)
        : plain(name, unsigned(), length, scale);
  }

  private DataType text(String name, int usualLength, String charset) {
    long size = sizeOr(usualLength);
    // TEXT(0) is the smallest type, and a TEXT without a size is not.
    boolean tiny = length == 0 && name.equals("text");
    return new DataType(tiny ? "tinytext" : name, false, size, 0, charset(charset), List.of());
  }

  private static DataType plain(String name, boolean unsigned, long length, int scale) {
    return new DataType(name, unsigned, length, scale, "", List.of());
  }

  /** BINARY here only picks a collation. */
  private String charset(String implied) {
    if (tokens.take("COMPRESSED")) {
      skipMethod(tokens);
    }
    tokens.take("BINARY");
    String charset = implied;
    if (tokens.takeCharset()) {
      charset = Charsets.named(tokens.nameOrString());
    } else if (tokens.take("ASCII")) {
      charset = "latin1";
    } else if (tokens.take("UNICODE")) {
      charset = "ucs2";
    } else if (tokens.take("BYTE")) {
      charset = Charsets.BINARY;
    }
    tokens.take("BINARY");
    return charset;
  }

  private boolean unsigned() {
    boolean unsigned = false;
    while (tokens.peek().isAny("SIGNED", "UNSIGNED", "ZEROFILL")) {
      unsigned |= !tokens.next().is("SIGNED");
    }
    return unsigned;
  }

  private long sizeOr(long usual) {
    size();
    return length < 0 ? usual : length;
  }

  private void size() {
    if (tokens.peek().is("(")) {
      List<Long> numbers = tokens.list(this::whole);
      length = numbers.get(0);
      scale = numbers.size() > 1 ? numbers.get(1).intValue() : -1;
    }
  }

  private long whole() {
    return tokens.number().orElseThrow(() -> new Unreadable("a size is missing")).longValue();
  }
}
