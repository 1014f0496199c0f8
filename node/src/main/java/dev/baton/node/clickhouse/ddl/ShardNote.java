package dev.baton.node.clickhouse.ddl;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.config.Shards;
import dev.baton.node.targets.Sharding;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a local table notes of how its rows lie. Two shardings have the same note only if they put
 * each row on the same shard.
 */
final class ShardNote {
  private static final String WEIGHTS = "weights";

  private ShardNote() {}

  static String of(Sharding sharding) {
    Map<String, String> values = new TreeMap<>();
    values.put(WEIGHTS, Joiner.on(' ').join(Shards.inUse(sharding.weights())));
    for (int at = 0; at < sharding.columns().size(); at++) {
      values.put(key("column", at), sharding.columns().get(at));
      values.put(key("type", at), standIn(sharding.types().get(at)));
    }
    return RowNotes.text(values);
  }

  /** From a CREATE statement. Its types stand for the columns' own. */
  static Optional<Sharding> in(String statement) {
    return TargetNote.SHARDS
        .in(statement)
        .map(RowNotes::parse)
        .map(
            values ->
                new Sharding(
                    Splitter.on(' ')
                        .splitToStream(values.getOrDefault(WEIGHTS, "1"))
                        .map(Integer::valueOf)
                        .toList(),
                    all(values, "column"),
                    all(values, "type")));
  }

  private static String standIn(String type) {
    return switch (Sharding.Form.of(type)) {
      case NUMBER -> "Int64";
      case TEXT -> "String";
      case DAY -> "Date32";
      case INSTANT -> "DateTime64";
      case OTHER -> Sharding.plain(type);
    };
  }

  private static List<String> all(Map<String, String> sorted, String kind) {
    return List.copyOf(Maps.filterKeys(sorted, key -> key.startsWith(kind)).values());
  }

  private static String key(String kind, int at) {
    return String.format(Locale.ROOT, "%s%04d", kind, at);
  }
}
