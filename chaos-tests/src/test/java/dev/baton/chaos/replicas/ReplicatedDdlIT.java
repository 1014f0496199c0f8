package dev.baton.chaos.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.stack.Stack;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The tables that Baton creates where current servers replicate. The native ClickHouse creates them
 * but keeps them read-only, so these tests end at the DDL.
 */
@ExtendWith(Servers.class)
class ReplicatedDdlIT {
  /** The native ClickHouse has the macros, but lacks the other sign: system.zookeeper. */
  @BeforeEach
  void pretendToReplicate(Cluster cluster) {
    cluster.links().traps().replace("system.zookeeper", "system.one");
  }

  @Test
  void targets(Stack stack, Cluster cluster) {
    stack.mysql().execute("CREATE TABLE " + cluster.name() + ".`a/{b}` (id INT PRIMARY KEY)");
    // Past the proxies the server doesn't seem to replicate, so there the history takes rows.
    cluster.set("schema.history.internal.jdbc.url", stack.clickhouse().server().address().url());

    cluster.node("n1").start();

    assertThat(awaitTables(stack, cluster.name(), 1))
        .containsExactly(
            List.of(
                "ReplicatedReplacingMergeTree(path, replica, _version, is_deleted)",
                "/clickhouse/baton/1/" + cluster.name() + "/a%2F%7Bb%7D-ID"));
  }

  @Test
  void aQueueThatNeverRunsTheStatementDoesNotKeepTheTableFromThisServer(
      Stack stack, Cluster cluster) {
    stack.mysql().execute("CREATE TABLE " + cluster.name() + ".t (id INT PRIMARY KEY)");
    String direct = stack.clickhouse().server().address().url();
    cluster.set("schema.history.internal.jdbc.url", direct).set("offset.storage.jdbc.url", direct);
    cluster.set("clickhouse.cluster", "main");
    Traps traps = cluster.links().traps();
    traps.replace("system.clusters", "(SELECT 1 AS shard_num, 'main' AS cluster)");
    // The server still checks the syntax and the settings.
    String database =
        "CREATE DATABASE IF NOT EXISTS `%s` ON CLUSTER `main`".formatted(cluster.name());
    String table =
        "CREATE TABLE IF NOT EXISTS `%s`.`t` ON CLUSTER `main`".formatted(cluster.name());
    Trap databases = traps.replace(database, "EXPLAIN AST " + database);
    Trap tables = traps.replace(table, "EXPLAIN AST " + table);

    cluster.node("n1").start();

    assertThat(awaitTables(stack, cluster.name(), 1)).hasSize(1);
    assertThat(databases.hits()).isPositive();
    assertThat(tables.await().parameters())
        .containsEntry("distributed_ddl_output_mode", "never_throw");
  }

  @Test
  void history(Stack stack, Cluster cluster) {
    cluster.set("schema.history.internal.jdbc.schema.history.table.name", cluster.name() + ".h");

    cluster.node("n1").start();

    assertThat(awaitTables(stack, cluster.name(), 3))
        .allMatch(table -> table.get(0).equals("ReplicatedReplacingMergeTree(path, replica)"))
        .anyMatch(table -> table.get(1).equals("/clickhouse/baton/1/" + cluster.name() + "/h"));
  }

  /** Each replicated table's engine, with its two strings named, and its path in Keeper. */
  private static List<List<String>> awaitTables(Stack stack, String database, int count) {
    String sql =
        """
        SELECT replaceRegexpOne(extract(engine_full, '^[^)]*[)]'), $$'.*', '{replica}'$$, 'path, replica'),
          replaceRegexpOne(zookeeper_path, '-[0-9a-f]{16}$', '-ID')
        FROM system.tables AS t JOIN system.replicas AS r ON t.database = r.database AND t.name = r.table
        WHERE t.database = '%s'
        """
            .formatted(database);
    Await.until(count + " replicated tables", () -> stack.clickhouse().rows(sql).size() >= count);
    return stack.clickhouse().rows(sql);
  }
}
