package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes rows whose image lacks columns. A column that is sent and lacking gets a placeholder, so
 * such a row must be a tombstone, of which only the key counts.
 */
public final class PartialEncoder {
  /** 2100-01-01. With an early date, a TTL would remove the tombstone before the row it hides. */
  private static final int PLACEHOLDER_DAY = 47_482;

  private record Field(int index, RowEncoder encoder, TargetType type) {}

  private final List<Field> fields = new ArrayList<>();

  public PartialEncoder(
      TableDefinition table, List<String> columns, DateRange range, Masking masking) {
    List<String> names = table.columns().stream().map(Column::name).toList();
    for (String name : columns) {
      Column date = ExactDates.dateOf(table, name).orElse(null);
      int index = names.indexOf(date == null ? name : date.name());
      Column own = date == null ? table.columns().get(index) : ExactDates.companion(name);
      fields.add(
          new Field(
              index,
              new RowEncoder(
                  table, List.of(name), range, masking, ExactDates.datesOf(table, columns)),
              TargetType.parse(
                  TypeMapping.clickHouseType(
                      masking.columns().contains(name) ? Masking.masked(own) : own))));
    }
  }

  public void encode(RowImage row, RowBuffer out) {
    for (Field field : fields) {
      if (row.has(field.index())) {
        field.encoder().encode(row, out);
      } else {
        placeholder(field.type(), out);
      }
    }
  }

  /** How many dates were adjusted since the last call. */
  public long takeAdjusted() {
    return fields.stream().mapToLong(field -> field.encoder().takeAdjusted()).sum();
  }

  private static void placeholder(TargetType type, RowBuffer out) {
    if (type.nullable()) {
      out.writeByte(1);
      return;
    }
    switch (type.family()) {
      case "Date32" -> out.writeInt(PLACEHOLDER_DAY);
      case "DateTime64" ->
          out.writeLong(PLACEHOLDER_DAY * 86_400L * (long) Math.pow(10, type.scale()));
      case "Decimal" -> zeros(DecimalEncoder.width(type.size()), out);
      case "Int", "UInt", "Float" -> zeros(type.size() / 8, out);
      case "String" -> out.writeLength(0);
      default -> throw new IllegalStateException("no placeholder for " + type);
    }
  }

  private static void zeros(int count, RowBuffer out) {
    out.write(new byte[count], 0, count);
  }
}
