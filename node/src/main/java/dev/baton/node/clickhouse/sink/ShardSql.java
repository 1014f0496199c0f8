package dev.baton.node.clickhouse.sink;

import com.google.common.collect.Streams;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.Sharding;
import java.util.List;
import java.util.stream.Collectors;

/** The SQL that tells a row's shard. {@link RowSplitter} computes the same. */
public final class ShardSql {
  private ShardSql() {}

  /**
   * The sharding key of a Distributed table: the CRC-32 of the columns' texts, with a comma after
   * each.
   */
  public static String hash(Sharding sharding) {
    return hash(sharding, sharding.columns().stream().map(Sql::name).toList());
  }

  /** The condition that a shard's rows meet. It counts from 1. */
  public static String isOn(Sharding sharding, int shard) {
    return isOn(sharding, sharding.columns().stream().map(Sql::name).toList(), shard);
  }

  /** {@code values} stand for the columns, in the target's types. */
  static String isOn(Sharding sharding, List<String> values, int shard) {
    List<Integer> bounds = sharding.bounds();
    int above = bounds.get(shard - 1);
    return "%s %% %d BETWEEN %d AND %d"
        .formatted(
            hash(sharding, values),
            bounds.get(bounds.size() - 1),
            above - sharding.weights().get(shard - 1),
            above - 1);
  }

  private static String hash(Sharding sharding, List<String> values) {
    return Streams.zip(values.stream(), sharding.types().stream(), ShardSql::text)
        .map("ifNull(%s, ''), ','"::formatted)
        .collect(Collectors.joining(", ", "CAST(CRC32(concat(", ")), 'UInt32')"));
  }

  private static String text(String value, String type) {
    return switch (Sharding.Form.of(type)) {
      case TEXT -> value;
      case DAY -> "toString(toInt32(%s))".formatted(value);
      case INSTANT -> "toString(toUnixTimestamp64Micro(toDateTime64(%s, 6)))".formatted(value);
      case NUMBER, OTHER -> "toString(%s)".formatted(value);
    };
  }
}
