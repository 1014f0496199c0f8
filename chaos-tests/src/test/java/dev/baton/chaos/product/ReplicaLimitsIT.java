package dev.baton.chaos.product;

import static dev.baton.chaos.proxy.Request.containing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.Balancer;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Versions, proxies, profiles and set-ups on which Baton refuses to run, or says what stops it. */
@ExtendWith(Servers.class)
class ReplicaLimitsIT {
  private static final int UNKNOWN_TO_BATON = 1001;

  @Test
  void anOldVersionIsRefused(NativeStack stack) {
    try (Scene scene = new Scene(stack, "old_version", 1)) {
      scene.traps().replace("SELECT version()", "SELECT '24.3.18.7'");

      assertThat(scene.refusal())
          .contains("version 24.3.18.7", "needs 24.8 or later", "materialized view");
    }
  }

  /** As chproxy does. */
  @Test
  void aProxyThatDropsParametersIsRefused(NativeStack stack) {
    try (Scene scene = new Scene(stack, "stripped", 1)) {
      behind(
          scene,
          stack,
          text ->
              text.replace(
                  "proxy_pass http://clickhouse;",
                  "set $packed 0; if ($arg_decompress) { set $packed 1; }"
                      + " set $args query=$arg_query&decompress=$packed; proxy_pass http://clickhouse;"));

      assertThat(scene.refusal())
          .contains("drops or replaces", "keeper_map_strict_mode", "session_check");
      assertThat(Checked.by(scene.cluster, 1).lines())
          .anyMatch(line -> line.contains("drops or replaces"));
    }
  }

  @Tag("long")
  @Test
  void stockNginxCarriesAWideTableAndItsLimitOnRowsIsNamed(NativeStack stack) {
    try (Scene scene = new Scene(stack, "stock_nginx", 1)) {
      behind(scene, stack, text -> text.replace("client_max_body_size 0;", ""));
      scene.mysql(
          IntStream.range(0, 300)
              .mapToObj(i -> "a_column_with_a_long_name_" + i + " INT")
              .collect(
                  Collectors.joining(
                      ", ", "CREATE TABLE wide (id INT PRIMARY KEY, body LONGBLOB, ", ")")));

      assertThat(Checked.by(scene.cluster, 1).problems())
          .singleElement()
          .satisfies(it -> assertThat(it.fix()).contains("client_max_body_size"));
      scene.cluster.start();
      scene.mysql("INSERT INTO wide (id) VALUES (1)");
      scene.requireEqual("wide");

      scene.mysql(
          "SET group_concat_max_len = 1 << 23",
          "INSERT INTO wide (id, body) SELECT 2, GROUP_CONCAT(RANDOM_BYTES(1000)) FROM information_schema.columns LIMIT 1");
      scene.cluster.await(
          "the limit", now -> now.getProblemsList().toString().contains("client_max_body_size"));
    }
  }

  @Tag("long")
  @Test
  void aProxyThatClosesItsConnectionsIsNamedAndLosesNothing(NativeStack stack) {
    try (Scene scene = new Scene(stack, "closing", 1)) {
      behind(scene, stack, text -> text.replace("proxy_set_header Connection \"\";", ""));
      scene.mysql("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, body LONGBLOB)");

      assertThat(Checked.by(scene.cluster, 0).problems())
          .singleElement()
          .satisfies(it -> assertThat(it.fix()).contains("proxy_http_version 1.1"));
      scene.cluster.start();
      stack.replicas().get(2).server().kill();
      for (int i = 0; i < 5; i++) {
        scene.mysql(
            "SET group_concat_max_len = 1 << 23",
            "INSERT INTO t (body) SELECT GROUP_CONCAT(RANDOM_BYTES(1000)) FROM information_schema.columns");
        scene.cluster.awaitCaughtUp();
      }
      stack.heal();

      scene.requireEqualEverywhere("t");
    }
  }

  @Test
  void anErrorThatEveryReplicaRepeatsIsNamedAndLosesNothing(NativeStack stack) {
    try (Scene scene = new Scene(stack, "repeated_error", 1)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)");
      scene.cluster.start();

      try (Trap unused = scene.traps().fail(Wire.STREAMED, UNKNOWN_TO_BATON, "Something new")) {
        scene.mysql("INSERT INTO t VALUES (1)");
        assertThat(scene.awaitHalted("t", "TARGET_REJECTS").getMessage()).contains("Something new");
      }

      scene.requireEqual("t");
    }
  }

  @Tag("long")
  @Test
  void aProfileThatFixesASettingIsNamed(NativeStack stack) {
    String fixed =
        "<profiles><default><max_threads>2</max_threads><constraints><max_threads><const/></max_threads></constraints></default></profiles>";
    try (Scene scene = new Scene(stack, "constrained", 1)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)");
      scene.cluster.start();
      stack
          .replicaSet()
          .reconfigure(text -> text.replace("<profiles><default/></profiles>", fixed));
      scene.mysql("INSERT INTO t VALUES (1)");

      scene.cluster.await(
          "the setting",
          now ->
              Scene.problem(now, "CLICKHOUSE_MISCONFIGURED")
                  .filter(it -> it.getMessage().contains("max_threads"))
                  .isPresent());
      assertThat(Checked.by(scene.cluster, 1).lines())
          .isNotEmpty()
          .allMatch(line -> line.matches("ERROR CLICKHOUSE_MISCONFIGURED .*max_threads.*"));

      stack.replicaSet().reconfigure(UnaryOperator.identity());
      scene.requireEqual("t");
    } catch (AssertionError | Failure e) {
      stack.renew(Layout.URLS);
      throw e;
    }
  }

  @Tag("long")
  @Test
  void anInterruptedRebuildIsNotStoppedByTheLimitOnDrops(NativeStack stack) {
    stack
        .replicaSet()
        .reconfigure(
            text ->
                text.replace(
                    "<timezone>", "<max_table_size_to_drop>1</max_table_size_to_drop><timezone>"));
    try (Scene scene = new Scene(stack, "large_draft", 1)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
      scene.cluster.start();
      try (Hold fill = scene.traps().holdAnswer(containing("INSERT INTO `baton`.`draft_"))) {
        scene.mysql("ALTER TABLE t MODIFY id BIGINT");
        fill.await();
        scene.cluster.leader().kill();
      }
      scene.cluster.launch();

      scene.requireEqualEverywhere("t");
    } finally {
      stack.replicaSet().reconfigure(UnaryOperator.identity());
    }
  }

  @Tag("long")
  @Test
  void plainTargetsOnTheOneListedReplicaAreRebuiltAndCopied(NativeStack stack) {
    try (Scene scene = new Scene(stack, "plain", 1)) {
      ClickHouse only = stack.clickhouse();
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
      only.execute("CREATE DATABASE plain");
      only.execute(
          "CREATE TABLE plain.t (id Int32, _version UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY id");
      only.execute(
          "CREATE TABLE plain.t__changes (id Int32, _version UInt64, _sign Int8) ENGINE = MergeTree ORDER BY id");
      scene
          .cluster
          .set("clickhouse.server.urls", only.server().address().url())
          .set("schema.history.internal.jdbc.schema.history.table.name", "plain.history")
          .set("table.changelog.list", "plain.t")
          .start();

      scene.mysql("ALTER TABLE t MODIFY id BIGINT");
      scene.cluster.awaitCaughtUp();

      new Checker(stack.mysql(), List.of(only)).requireEqual("plain");
      assertThat(scene.select("SELECT sum(_sign * id) FROM $db.t__changes")).containsExactly("3");
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "<shard>1</shard>, <shard>2</shard>, belong to different shards",
    "<replica>r3</replica>, <replica>r1</replica>, have the same macro {replica}"
  })
  void serversThatAreNoReplicasOfEachOtherAreRefused(
      String from, String to, String why, NativeStack stack) {
    stack.renew(Layout.URLS);
    stack.replicaSet().reconfigure(stack.replicas().get(2), text -> text.replace(from, to));
    try (Scene scene = new Scene(stack, "unrelated", 1)) {
      assertThat(scene.refusal()).contains(why);
    } finally {
      stack.renew(Layout.URLS);
    }
  }

  @Test
  void aClusterThatTheServersLackIsRefused(NativeStack stack) {
    try (Scene scene = new Scene(stack, "unknown", 1)) {
      scene.cluster.set("clickhouse.cluster", "elsewhere");

      assertThat(scene.refusal()).contains("knows no cluster elsewhere", "clickhouse.cluster");
    }
  }

  @Test
  void targetsThatDoNotReplicateAreRefused(NativeStack stack) {
    try (Scene scene = new Scene(stack, "apart", 1)) {
      scene.mysql("CREATE TABLE paths (id INT PRIMARY KEY)", "CREATE TABLE plain LIKE paths");
      String create =
          "CREATE TABLE apart.%s (id Int32, _version UInt64, is_deleted UInt8) ENGINE = %s_version, is_deleted) ORDER BY id";
      stack.onEveryReplica("CREATE DATABASE apart");
      stack.onEveryReplica(
          create.formatted(
              "paths", "ReplicatedReplacingMergeTree('/apart/{replica}', '{replica}', "));
      stack.onEveryReplica(create.formatted("plain", "ReplacingMergeTree("));
      scene.cluster.launch();

      assertThat(scene.awaitHalted("paths", "TARGET_UNSUITABLE").getMessage())
          .contains("different paths");
      assertThat(scene.awaitHalted("plain", "TARGET_UNSUITABLE").getMessage())
          .contains("not replicated");
    }
  }

  private static void behind(Scene scene, NativeStack stack, UnaryOperator<String> edit) {
    Servers.require(Balancer.NGINX.isAvailable(), "nginx is not on the PATH.");
    scene.cluster.set(
        "clickhouse.server.urls", stack.addBalancer(Balancer.NGINX, edit).address().url());
  }
}
