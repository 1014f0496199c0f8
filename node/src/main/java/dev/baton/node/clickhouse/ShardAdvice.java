package dev.baton.node.clickhouse;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Shards;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The next step from the shards that a cluster writes to, towards those that its servers have.
 *
 * @param obstacle what a person must do before a further step
 */
public record ShardAdvice(Shards next, Optional<Problem> obstacle) {
  /** For a cluster that has no targets yet. */
  public static Shards first(ServerGroup group) {
    return group.knownOnAllShards().stream()
        .map(it -> it.topology().weights())
        .filter(weights -> weights.size() > 1)
        .findFirst()
        .map(
            weights ->
                Shards.NONE.then(
                    Shards.inUse(weights).isEmpty()
                        ? Collections.nCopies(weights.size(), 1)
                        : weights))
        .orElse(Shards.NONE);
  }

  /**
   * A new shard first gets empty tables, as soon as one server has it, since Distributed tables
   * read it from then on. Rows move once all servers agree, and all answer.
   *
   * @param targets those that take rows
   */
  public static ShardAdvice of(ServerGroup group, Shards now, Supplier<Set<TableId>> targets) {
    if (now.weights().isEmpty() && !group.isSharded()) {
      return new ShardAdvice(now, Optional.empty());
    } else if (group.cluster().isEmpty()) {
      return staying(
          now,
          "the targets are local tables of shards, and clickhouse.cluster is not set",
          "Set it again.");
    }
    List<Server> alive = group.knownOnAllShards().stream().filter(it -> !it.isLost()).toList();
    Set<List<Integer>> said =
        alive.stream().map(it -> it.topology().weights()).collect(Collectors.toSet());
    int count = said.stream().mapToInt(List::size).max().orElse(0);
    if (count > now.count()) {
      return grown(group, now, count, targets);
    } else if (said.size() > 1) {
      return staying(
          now,
          "the servers differ in the shards of clickhouse.cluster, or their weights: " + said,
          "Give all the same remote_servers. Rows stay where they are until then.");
    }
    List<Integer> weights =
        said.stream().findFirst().filter(it -> !now.weights().isEmpty()).orElse(now.weights());
    if (weights.size() < Shards.inUse(now.weights()).size()) {
      return staying(
          now,
          "shard %d has left clickhouse.cluster with its rows".formatted(weights.size() + 1),
          "Put it back with the weight 0, and remove it once \"baton wait\" returns. If it is lost, put empty servers in its place and run \"baton resync --all\".");
    } else if (!weights.equals(now.weights()) && Shards.inUse(weights).isEmpty()) {
      return staying(
          now, "all shards of clickhouse.cluster have the weight 0", "Give one a higher weight.");
    } else if (!weights.equals(now.weights())
        && !IntStream.rangeClosed(1, weights.size())
            .allMatch(shard -> isWhole(group.shard(shard)))) {
      return staying(
          now,
          "the shards have the new weights %s, and rows move only while all their hosts answer"
              .formatted(weights),
          "Bring back any that is down, and list each in clickhouse.server.urls.");
    }
    return new ShardAdvice(now.then(weights), unlisted(group, weights.size()));
  }

  private static ShardAdvice grown(
      ServerGroup group, Shards now, int count, Supplier<Set<TableId>> targets) {
    for (int shard = 1; shard <= count; shard++) {
      if (group.shard(shard).fit().isEmpty()) {
        return staying(
            now,
            "clickhouse.cluster has grown to %d shards, and no replica of shard %d answers"
                .formatted(count, shard),
            "Add its servers to clickhouse.server.urls, and run \"baton reload\".");
      }
    }
    List<Integer> weights = new ArrayList<>(now.weights().isEmpty() ? List.of(1) : now.weights());
    weights.addAll(Collections.nCopies(count - weights.size(), 0));
    return (now.weights().isEmpty() ? targets.get() : Set.<TableId>of())
        .stream()
            .filter(target -> group.known().stream().anyMatch(it -> it.views().readers(target) > 0))
            .findFirst()
            .map(
                target ->
                    staying(
                        now,
                        "clickhouse.cluster has several shards now, and the materialized views on %s would see no more rows once that is a Distributed table"
                            .formatted(target),
                        "Drop the views. Once the rows have moved, create them on each server on %s%s, or with \"baton view create\"."
                            .formatted(target, Shards.LOCAL)))
            .orElse(new ShardAdvice(now.then(weights), Optional.empty()));
  }

  /** More hosts than addresses can't be a passing outage. */
  private static Optional<Problem> unlisted(ServerGroup group, int count) {
    int hosts = IntStream.rangeClosed(1, count).map(shard -> group.shard(shard).size()).sum();
    return group.isBalanced() || hosts <= group.replicas().all().size()
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                Code.SHARDS_DIFFER,
                "clickhouse.cluster has %d hosts, and those that no address leads to get no tables"
                    .formatted(hosts),
                "List each in clickhouse.server.urls."));
  }

  private static boolean isWhole(ServerGroup shard) {
    return !shard.fit().isEmpty() && shard.allAnswer();
  }

  private static ShardAdvice staying(Shards now, String why, String fix) {
    return new ShardAdvice(now, Optional.of(Problem.of(Code.SHARDS_DIFFER, why, fix)));
  }
}
