package dev.baton.node.codec;

/**
 * A column as a table map describes it.
 *
 * @param length digits of a DECIMAL; bits of a BIT; most bytes of a CHAR or VARCHAR; bytes of an
 *     ENUM or SET; bytes of the length prefix of a BLOB, JSON or spatial value; otherwise 0
 * @param scale decimals of a DECIMAL or a time; otherwise 0
 */
record TableMapColumn(BinlogType type, int length, int scale, boolean nullable) {

  static TableMapColumn of(BinlogType type, int metadata, boolean nullable) {
    int first = metadata & 0xFF;
    int second = metadata >> 8;
    return switch (type) {
      case DECIMAL -> new TableMapColumn(type, first, second, nullable);
      case BIT -> new TableMapColumn(type, second * 8 + first, 0, nullable);
      case TIMESTAMP, DATETIME, TIME -> new TableMapColumn(type, 0, first, nullable);
      case VARCHAR, BLOB, JSON, OLD_JSON, GEOMETRY, VECTOR, COMPRESSED_BLOB, COMPRESSED_VARCHAR ->
          new TableMapColumn(type, metadata, 0, nullable);
      case CHAR, ENUM, SET -> {
        // The first byte is the real type, with bits 8 and 9 of the length folded into it.
        BinlogType real = BinlogType.of(first | 0x30);
        yield new TableMapColumn(
            real == null ? type : real, second | ((~first & 0x30) << 4), 0, nullable);
      }
      default -> new TableMapColumn(type, 0, 0, nullable);
    };
  }

  /** The bytes of each value; or, negated, those of the length that precedes each. */
  int width() {
    int fraction = (scale + 1) / 2;
    return switch (type) {
      case TINYINT, YEAR -> 1;
      case SMALLINT -> 2;
      case MEDIUMINT, DATE, OLD_TIME -> 3;
      case INT, FLOAT, OLD_TIMESTAMP -> 4;
      case BIGINT, DOUBLE, OLD_DATETIME -> 8;
      case TIME -> 3 + fraction;
      case TIMESTAMP -> 4 + fraction;
      case DATETIME -> 5 + fraction;
      case DECIMAL -> PackedDecimal.width(length - scale) + PackedDecimal.width(scale);
      case BIT -> Bytes.bitmapLength(length);
      case ENUM, SET -> length;
      case CHAR, VARCHAR, COMPRESSED_VARCHAR -> length > 255 ? -2 : -1;
      case BLOB, COMPRESSED_BLOB, JSON, OLD_JSON, GEOMETRY, VECTOR -> -length;
    };
  }
}
