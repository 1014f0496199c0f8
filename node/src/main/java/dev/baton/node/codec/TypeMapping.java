package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import java.math.BigInteger;
import java.util.Optional;

/** Which ClickHouse type a MySQL column gets, and which others would do. */
public final class TypeMapping {
  /** With more decimals, 64 bits no longer reach the year 9999. */
  private static final int MAX_DATETIME_SCALE = 7;

  /** Enough for 2155. */
  private static final int YEAR_BITS = 12;

  private TypeMapping() {}

  /** Why a column can't be carried. The other methods take only columns that can. */
  public static Optional<String> unsupported(Column column) {
    String subject = "column " + column.name();
    Optional<SourceType> type = SourceType.find(column);
    if (type.isEmpty()) {
      return Optional.of(subject + " has the type " + column.type() + ", which Baton can't carry");
    }
    String charset = column.charset();
    if (!CharacterSet.isVerbatim(charset) && CharacterSet.find(charset).isEmpty()) {
      return Optional.of(
          subject + " has the character set " + charset + ", which Baton can't convert exactly");
    }
    boolean labelled = type.get() == SourceType.ENUM || type.get() == SourceType.SET;
    if (labelled && column.labels().isEmpty()) {
      return Optional.of(subject + " has labels that can't be read exactly as text");
    }
    return Optional.empty();
  }

  /** The type whose RowBinary {@link RowEncoder} writes. */
  public static String clickHouseType(Column column) {
    SourceType type = SourceType.of(column);
    String plain =
        switch (type) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
              (column.unsigned() ? "UInt" : "Int") + (8 * type.targetBytes());
          case DECIMAL -> "Decimal(" + column.length() + ", " + column.scale() + ")";
          case FLOAT -> "Float32";
          case DOUBLE -> "Float64";
          case BIT -> "UInt64";
          case YEAR -> "UInt16";
          case DATE -> "Date32";
          case DATETIME, TIMESTAMP -> "DateTime64(" + column.scale() + ", 'UTC')";
          case TIME,
              CHAR,
              VARCHAR,
              TINYBLOB,
              BLOB,
              MEDIUMBLOB,
              LONGBLOB,
              ENUM,
              SET,
              JSON,
              GEOMETRY,
              VECTOR,
              UUID,
              INET4,
              INET6 ->
              "String";
        };
    String full = column.nullable() ? "Nullable(" + plain + ")" : plain;
    return type == SourceType.ENUM || type == SourceType.SET
        ? "LowCardinality(" + full + ")"
        : full;
  }

  /**
   * Whether a target's column keeps every value that is cast to it from {@link #clickHouseType}.
   */
  public static boolean holds(String targetType, Column column) {
    TargetType target = TargetType.parse(targetType);
    if (column.nullable() && !target.nullable()) {
      return false;
    }
    SourceType type = SourceType.of(column);
    boolean fineEnough = target.scale() >= column.scale();
    return switch (type) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          holdsIntegers(target, 8 * type.bytes() - (column.unsigned() ? 0 : 1), !column.unsigned());
      case BIT -> holdsIntegers(target, column.length(), false);
      case YEAR -> holdsIntegers(target, YEAR_BITS, false);
      case DECIMAL ->
          target.is("Decimal")
              && fineEnough
              && target.size() - target.scale() >= column.length() - column.scale();
      case FLOAT -> target.is("Float");
      case DOUBLE -> target.is("Float") && target.size() == 64;
      case DATE -> target.is("Date32");
      case DATETIME ->
          target.is("DateTime64") && fineEnough && target.scale() <= MAX_DATETIME_SCALE;
      case TIMESTAMP -> (target.is("DateTime64") || target.is("DateTime")) && fineEnough;
      case CHAR ->
          target.is("String")
              || (target.is("FixedString")
                  && column.type().equals("binary")
                  && target.size() == column.length());
      case TIME,
          VARCHAR,
          TINYBLOB,
          BLOB,
          MEDIUMBLOB,
          LONGBLOB,
          ENUM,
          SET,
          JSON,
          GEOMETRY,
          VECTOR,
          UUID,
          INET4,
          INET6 ->
          target.is("String");
    };
  }

  /** For whole numbers with so many bits besides any sign. */
  private static boolean holdsIntegers(TargetType target, int bits, boolean signed) {
    return switch (target.family()) {
      case "Int" -> bits < target.size();
      case "UInt" -> !signed && bits <= target.size();
      case "Bool" -> !signed && bits == 1;
      case "Float" -> bits <= (target.size() == 32 ? 24 : 53);
      case "Decimal" ->
          BigInteger.TWO.pow(bits).toString().length() <= target.size() - target.scale();
      default -> false;
    };
  }
}
