package dev.baton.node.clickhouse;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What one server says of {@code clickhouse.cluster}.
 *
 * @param shard its own, which counts from 1
 * @param weights of all shards
 * @param hosts how many its own shard has; 0 without that setting
 */
public record Topology(int shard, List<Integer> weights, int hosts) {
  static final Topology NONE = new Topology(1, List.of(1), 0);

  /** Throws unless it knows the cluster, and where there are several shards, which is its own. */
  static Topology read(SqlClient client, String cluster, Duration timeout) {
    List<List<String>> shards =
        client.select(
            "SELECT any(shard_weight), count(), max(is_local) FROM system.clusters WHERE cluster = %s GROUP BY shard_num ORDER BY shard_num"
                .formatted(Sql.text(cluster)),
            timeout);
    if (shards.isEmpty()) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "ClickHouse at %s knows no cluster %s".formatted(client.replica(), cluster),
          "Set clickhouse.cluster to a cluster from system.clusters, or leave it out.");
    }
    int[] own =
        IntStream.range(0, shards.size())
            .filter(at -> shards.size() == 1 || shards.get(at).get(2).equals("1"))
            .toArray();
    if (own.length != 1) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "ClickHouse at %s is a host of %d of the %d shards of the cluster %s, by is_local in system.clusters"
              .formatted(client.replica(), own.length, shards.size(), cluster),
          "List only hosts of clickhouse.cluster in clickhouse.server.urls, and put each into one shard.");
    }
    // The weight of a single shard says nothing, and may be 0.
    return new Topology(
        own[0] + 1,
        shards.size() == 1
            ? List.of(1)
            : shards.stream().map(it -> Integer.valueOf(it.get(0))).toList(),
        Integer.parseInt(shards.get(own[0]).get(1)));
  }

  boolean isSharded() {
    return weights.size() > 1;
  }
}
