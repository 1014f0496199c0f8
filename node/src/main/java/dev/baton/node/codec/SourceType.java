package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import java.util.Optional;

/** The MySQL types that Baton carries. Text and its binary twin are one type. */
enum SourceType {
  TINYINT(BinlogType.TINYINT, 1),
  SMALLINT(BinlogType.SMALLINT, 2),
  MEDIUMINT(BinlogType.MEDIUMINT, 3),
  INT(BinlogType.INT, 4),
  BIGINT(BinlogType.BIGINT, 8),
  DECIMAL(BinlogType.DECIMAL, 0),
  FLOAT(BinlogType.FLOAT, 0),
  DOUBLE(BinlogType.DOUBLE, 0),
  BIT(BinlogType.BIT, 0),
  YEAR(BinlogType.YEAR, 0),
  DATE(BinlogType.DATE, 0),
  DATETIME(BinlogType.DATETIME, 0),
  TIMESTAMP(BinlogType.TIMESTAMP, 0),
  TIME(BinlogType.TIME, 0),
  CHAR(BinlogType.CHAR, 0),
  VARCHAR(BinlogType.VARCHAR, 0),
  TINYBLOB(BinlogType.BLOB, 1),
  BLOB(BinlogType.BLOB, 2),
  MEDIUMBLOB(BinlogType.BLOB, 3),
  LONGBLOB(BinlogType.BLOB, 4),
  ENUM(BinlogType.ENUM, 0),
  SET(BinlogType.SET, 0),
  JSON(BinlogType.JSON, 0),
  GEOMETRY(BinlogType.GEOMETRY, 0),
  VECTOR(BinlogType.VECTOR, 0),
  UUID(BinlogType.CHAR, 16),
  INET4(BinlogType.CHAR, 4),
  INET6(BinlogType.CHAR, 16);

  private final BinlogType binlogType;
  private final int bytes;

  SourceType(BinlogType binlogType, int bytes) {
    this.binlogType = binlogType;
    this.bytes = bytes;
  }

  static Optional<SourceType> find(Column column) {
    return Optional.ofNullable(
        switch (column.type()) {
          case "tinyint" -> TINYINT;
          case "smallint" -> SMALLINT;
          case "mediumint" -> MEDIUMINT;
          case "int" -> INT;
          case "bigint" -> BIGINT;
          case "decimal" -> DECIMAL;
          case "float" -> FLOAT;
          case "double" -> DOUBLE;
          case "bit" -> BIT;
          case "year" -> YEAR;
          case "date" -> DATE;
          case "datetime" -> DATETIME;
          case "timestamp" -> TIMESTAMP;
          case "time" -> TIME;
          case "char", "binary" -> CHAR;
          case "varchar", "varbinary" -> VARCHAR;
          case "tinytext", "tinyblob" -> TINYBLOB;
          case "text", "blob" -> BLOB;
          case "mediumtext", "mediumblob" -> MEDIUMBLOB;
          case "longtext", "longblob" -> LONGBLOB;
          case "enum" -> ENUM;
          case "set" -> SET;
          case "json" -> JSON;
          case "vector" -> VECTOR;
          case "uuid" -> UUID;
          case "inet4" -> INET4;
          case "inet6" -> INET6;
          case "geometry",
              "point",
              "linestring",
              "polygon",
              "multipoint",
              "multilinestring",
              "multipolygon",
              "geomcollection",
              "geometrycollection" ->
              GEOMETRY;
          default -> null;
        });
  }

  /** For a column that {@link TypeMapping#unsupported} has passed. */
  static SourceType of(Column column) {
    return find(column)
        .orElseThrow(() -> new IllegalArgumentException("Unsupported type: " + column));
  }

  BinlogType binlogType() {
    return binlogType;
  }

  /** The bytes of an integer, a UUID or an address, or of a BLOB's length. */
  int bytes() {
    return bytes;
  }

  /** The bytes of the ClickHouse integer that takes this one. */
  int targetBytes() {
    return bytes == 3 ? 4 : bytes;
  }
}
