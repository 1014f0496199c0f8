package dev.baton.node.check;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.Shards;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that a change of shards has left behind, as Baton moves only those that it
 * writes.
 */
final class ShardContents {
  private static final String TABLES =
      """
      SELECT database || '.' || name, total_rows > 0 FROM system.tables WHERE database IN (%s) AND endsWith(name, %s) \
      AND engine LIKE '%%MergeTree'""";

  private ShardContents() {}

  static List<Problem> problems(ServerGroup group, Collection<TableId> targets) {
    if (!group.isSharded() || targets.isEmpty()) {
      return List.of();
    }
    String sql =
        TABLES.formatted(
            Sql.texts(targets.stream().map(TableId::database).distinct().toList()),
            Sql.text(Shards.LOCAL));
    Set<String> onFirst = names(group.active().select(sql).stream());
    List<Problem> problems = new ArrayList<>();
    for (ServerGroup shard : group.reachableShards()) {
      Server server = shard.active();
      List<List<String>> tables = server.select(sql);
      Set<String> lacking = Sets.difference(onFirst, names(tables.stream()));
      if (!lacking.isEmpty()) {
        problems.add(
            Problem.of(
                Code.SHARDS_DIFFER,
                "shard %d lacks %s, so queries of all shards fail"
                    .formatted(shard.number(), String.join(", ", lacking)),
                "A running cluster brings the tables that it writes. Create the others on that shard, empty."));
      }
      Set<String> filled = names(tables.stream().filter(row -> row.get(1).equals("1")));
      if (server.topology().weights().get(server.topology().shard() - 1) == 0
          && !filled.isEmpty()) {
        problems.add(
            Problem.of(
                Code.SHARDS_DIFFER,
                "shard %d has the weight 0, and still holds rows of %s"
                    .formatted(shard.number(), String.join(", ", filled)),
                "Don't remove it yet. A running cluster moves the tables that it writes. Move the others, such as the results of views, to another shard."));
      }
    }
    return problems;
  }

  private static Set<String> names(Stream<List<String>> rows) {
    return rows.map(row -> row.get(0)).collect(Collectors.toCollection(TreeSet::new));
  }
}
