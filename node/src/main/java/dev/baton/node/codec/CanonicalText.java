package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Gives the values of some columns of a row image as the text by which verification names rows on
 * both servers, with commas between them. For one thread.
 */
public final class CanonicalText {
  private final int[] indexes;
  private final List<TargetType> types;
  private final RowEncoder encoder;
  private final RowBuffer buffer = new RowBuffer(64);

  private CanonicalText(TableDefinition table, List<Column> columns, DateRange range) {
    this.indexes = columns.stream().mapToInt(table.columns()::indexOf).toArray();
    this.types = columns.stream().map(TypeMapping::clickHouseType).map(TargetType::parse).toList();
    this.encoder = new RowEncoder(table, columns.stream().map(Column::name).toList(), range);
  }

  /**
   * Empty if the map's rows can't be read by this definition, or it lacks one of the columns, or
   * has one without such a text.
   */
  public static Optional<CanonicalText> of(
      TableDefinition table, List<String> names, TableMap map, DateRange range) {
    List<Column> columns =
        names.stream()
            .flatMap(
                name ->
                    table.columns().stream().filter(column -> column.name().equalsIgnoreCase(name)))
            .filter(
                column ->
                    TypeMapping.unsupported(column).isEmpty()
                        && !column.type().matches("float|double"))
            .toList();
    return columns.size() == names.size() && TableMapCheck.disagreement(table, map).isEmpty()
        ? Optional.of(new CanonicalText(table, columns, range))
        : Optional.empty();
  }

  /** The places of its columns in a row. */
  public int[] indexes() {
    return indexes;
  }

  /**
   * Empty if one of them is NULL. The image must have them all.
   *
   * @throws ProblemException for a value that no target could hold as it is
   */
  public Optional<String> of(RowImage row) {
    if (Arrays.stream(indexes).anyMatch(row::isNull)) {
      return Optional.empty();
    }
    buffer.truncate(0);
    encoder.encode(row, buffer);
    ByteBuffer values = ByteBuffer.wrap(buffer.array(), 0, buffer.size());
    StringJoiner text = new StringJoiner(",");
    for (TargetType type : types) {
      values.position(values.position() + (type.nullable() ? 1 : 0));
      text.add(
          switch (type.family()) {
            case "Int" -> number(values, type.size() / 8, true).toString();
            case "UInt" -> number(values, type.size() / 8, false).toString();
            case "Date32" -> number(values, 4, true).toString();
            case "DateTime64" ->
                number(values, 8, true).multiply(BigInteger.TEN.pow(6 - type.scale())).toString();
            case "Decimal" ->
                new BigDecimal(
                        number(values, DecimalEncoder.width(type.size()), true), type.scale())
                    .stripTrailingZeros()
                    .toPlainString();
            default -> HexFormat.of().withUpperCase().formatHex(take(values, length(values)));
          });
    }
    return Optional.of(text.toString());
  }

  private static BigInteger number(ByteBuffer values, int width, boolean signed) {
    byte[] bytes = take(values, width);
    com.google.common.primitives.Bytes.reverse(bytes);
    return signed ? new BigInteger(bytes) : new BigInteger(1, bytes);
  }

  private static int length(ByteBuffer values) {
    int length = 0;
    for (int shift = 0, next = -1; next < 0; shift += 7) {
      next = values.get();
      length |= (next & 0x7F) << shift;
    }
    return length;
  }

  private static byte[] take(ByteBuffer values, int count) {
    byte[] bytes = new byte[count];
    values.get(bytes);
    return bytes;
  }
}
