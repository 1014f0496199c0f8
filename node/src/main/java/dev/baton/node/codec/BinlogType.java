package dev.baton.node.codec;

import org.jspecify.annotations.Nullable;

/** The column types of a table map, by MySQL's number for each. */
enum BinlogType {
  TINYINT(1, 0),
  SMALLINT(2, 0),
  INT(3, 0),
  FLOAT(4, 1),
  DOUBLE(5, 1),
  OLD_TIMESTAMP(7, 0),
  BIGINT(8, 0),
  MEDIUMINT(9, 0),
  DATE(10, 0),
  OLD_TIME(11, 0),
  OLD_DATETIME(12, 0),
  YEAR(13, 0),
  VARCHAR(15, 2),
  BIT(16, 2),
  TIMESTAMP(17, 1),
  DATETIME(18, 1),
  TIME(19, 1),
  COMPRESSED_BLOB(140, 1),
  COMPRESSED_VARCHAR(141, 2),
  VECTOR(242, 1),
  JSON(245, 1),
  /** That of MySQL 5.7, which has the same number. It prints some values otherwise. */
  OLD_JSON(245, 1),
  DECIMAL(246, 2),
  ENUM(247, 2),
  SET(248, 2),
  BLOB(252, 1),
  CHAR(254, 2),
  GEOMETRY(255, 1);

  private static final @Nullable BinlogType[] BY_NUMBER = new BinlogType[256];

  static {
    for (BinlogType type : values()) {
      BY_NUMBER[type.number] = type == OLD_JSON ? JSON : type;
    }
  }

  private final int number;
  private final int metadataLength;

  BinlogType(int number, int metadataLength) {
    this.number = number;
    this.metadataLength = metadataLength;
  }

  static @Nullable BinlogType of(int number) {
    return BY_NUMBER[number];
  }

  /** The type that {@link PlainValues} turns this one into; for most, itself. */
  BinlogType plain() {
    return switch (this) {
      case OLD_TIMESTAMP -> TIMESTAMP;
      case OLD_TIME -> TIME;
      case OLD_DATETIME -> DATETIME;
      case OLD_JSON -> JSON;
      case COMPRESSED_BLOB -> BLOB;
      case COMPRESSED_VARCHAR -> VARCHAR;
      default -> this;
    };
  }

  int metadataLength() {
    return metadataLength;
  }
}
