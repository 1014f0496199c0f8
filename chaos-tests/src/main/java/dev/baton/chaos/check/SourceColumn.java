package dev.baton.chaos.check;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import java.util.List;

/** A column as MySQL describes it, and what the documented type table makes of it. */
record SourceColumn(
    String name,
    String type,
    boolean unsigned,
    boolean nullable,
    boolean key,
    String precision,
    String scale) {

  /** How values of a type are read from both sides. */
  enum Kind {
    INTEGER,
    BIT,
    DECIMAL,
    FLOAT,
    DATE,
    DATETIME,
    TEXT,
    BYTES,
    SPATIAL
  }

  static List<SourceColumn> of(MySql mysql, String database, String table) {
    String sql =
        """
        SELECT column_name, data_type, column_type LIKE '%unsigned%', is_nullable = 'YES',
               column_key = 'PRI', COALESCE(datetime_precision, numeric_precision), numeric_scale
        FROM information_schema.columns WHERE table_schema = ? AND table_name = ?
        ORDER BY ordinal_position
        """;
    return mysql.rows(sql, database, table).stream()
        .map(
            row ->
                new SourceColumn(
                    row.get(0),
                    row.get(1),
                    row.get(2).equals("1"),
                    row.get(3).equals("1"),
                    row.get(4).equals("1"),
                    row.get(5),
                    row.get(6)))
        .toList();
  }

  Kind kind() {
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year" -> Kind.INTEGER;
      case "bit" -> Kind.BIT;
      case "decimal" -> Kind.DECIMAL;
      case "float", "double" -> Kind.FLOAT;
      case "date" -> Kind.DATE;
      case "datetime", "timestamp" -> Kind.DATETIME;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
      case "enum", "set", "time", "json", "uuid", "inet4", "inet6" -> Kind.TEXT;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" ->
          Kind.BYTES;
      case "geometry", "point", "linestring", "polygon", "geomcollection", "geometrycollection" ->
          Kind.SPATIAL;
      case "multipoint", "multilinestring", "multipolygon" -> Kind.SPATIAL;
      default -> throw new Failure("The type table has no " + type + ", the type of " + name);
    };
  }

  /** The ClickHouse type that Baton must give it, as {@code system.columns} prints it. */
  String targetType() {
    String integer = unsigned ? "UInt" : "Int";
    String plain =
        switch (type) {
          case "tinyint" -> integer + 8;
          case "smallint" -> integer + 16;
          case "mediumint", "int" -> integer + 32;
          case "bigint" -> integer + 64;
          case "bit" -> "UInt64";
          case "year" -> "UInt16";
          case "decimal" -> "Decimal(" + precision + ", " + scale + ")";
          case "float" -> "Float32";
          case "double" -> "Float64";
          case "date" -> "Date32";
          case "datetime", "timestamp" -> "DateTime64(" + precision + ", 'UTC')";
          default -> "String";
        };
    String full = nullable ? "Nullable(" + plain + ")" : plain;
    return type.equals("enum") || type.equals("set") ? "LowCardinality(" + full + ")" : full;
  }
}
