package dev.baton.node.clickhouse.verify;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.clickhouse.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lists a target's keys page by page, in ClickHouse's own order. */
public record TargetKeys(TargetRows rows) {
  /**
   * Some keys, as canonical texts.
   *
   * @param last what the next page follows; empty if there is none
   */
  public record Page(List<String> keys, List<String> last) {}

  /** The keys of up to {@code limit} stored rows, which later versions may have deleted. */
  public Page after(List<String> bound, int limit) throws SQLException, InterruptedException {
    List<String> order = rows.key.stream().map(TargetKeys::ordered).toList();
    List<String> constants =
        IntStream.range(0, bound.size())
            .mapToObj(i -> constant(rows.key.get(i), bound.get(i)))
            .toList();
    List<String[]> found = new ArrayList<>();
    rows.reader.select(
        "SELECT %s, %s FROM %s WHERE %s = 0 AND %s ORDER BY %s LIMIT %d"
            .formatted(
                TargetCanonicalSql.join(rows.key),
                order.stream()
                    .map("hex(toString(%s))"::formatted)
                    .collect(Collectors.joining(", ")),
                Sql.name(rows.reader.layout.whole()),
                Sql.name(rows.reader.layout.flagColumn()),
                rows.reader.ownRows()
                    + (bound.isEmpty() ? "" : " AND " + KeySlice.after(order, constants)),
                String.join(", ", order),
                limit),
        found::add);
    return new Page(
        found.stream().map(row -> row[0]).distinct().toList(),
        found.size() < limit ? List.of() : Arrays.stream(found.get(limit - 1)).skip(1).toList());
  }

  /** A date's text would not do as a bound: some don't parse, and some name two instants. */
  private static String ordered(ComparedColumn field) {
    String type = field.targetType();
    String name = Sql.name(field.name());
    String value = type.contains("Nullable(") ? "assumeNotNull(%s)".formatted(name) : name;
    if (!isDate(field)) {
      return value;
    }
    return (type.contains("DateTime64") ? "toUnixTimestamp64Micro(%s)" : "toInt64(%s)")
        .formatted(value);
  }

  private static String constant(ComparedColumn field, String hex) {
    return "CAST(unhex(%s), %s)"
        .formatted(Sql.text(hex), Sql.text(isDate(field) ? "Int64" : field.targetType()));
  }

  private static boolean isDate(ComparedColumn field) {
    return field.targetType().matches("(\\w+\\()*Date.*");
  }
}
