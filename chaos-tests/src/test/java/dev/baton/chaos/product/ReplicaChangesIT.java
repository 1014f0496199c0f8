package dev.baton.chaos.product;

import static dev.baton.chaos.proxy.Request.containing;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.baton.chaos.Servers;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.Table;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas that miss schema changes: they are down, unreachable, slow, wiped or new. */
@ExtendWith(Servers.class)
class ReplicaChangesIT {
  private static final String[] TABLES = {
    "CREATE TABLE a (id INT PRIMARY KEY, n INT NOT NULL)",
    "CREATE TABLE keyless (n INT NOT NULL)",
    "INSERT INTO a VALUES (1, 10), (2, 20)",
    "INSERT INTO keyless VALUES (1), (1)"
  };

  @AfterEach
  void heal(NativeStack stack) {
    stack.heal();
    stack.use(Layout.URLS);
  }

  @Test
  void aListedReplicaGetsWhatItMissed(NativeStack stack) {
    aReplicaThatWasDownGetsWhatItMissed(Layout.URLS, stack);
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = {"CLUSTER", "REPLICATED_DATABASE", "HAPROXY", "NGINX", "CLOUD"})
  void aReplicaThatWasDownGetsWhatItMissed(Layout layout, NativeStack stack) {
    try (Scene scene =
        start(
            stack,
            layout,
            "missed",
            "CREATE TABLE b LIKE a",
            "CREATE TABLE gone LIKE a",
            "CREATE TABLE old LIKE a")) {
      stack.replicas().get(0).server().kill();
      scene.mysql(
          "RENAME TABLE a TO t, b TO a, t TO b, old TO renamed",
          "DROP TABLE gone",
          "ALTER TABLE b DROP PRIMARY KEY, ADD PRIMARY KEY (n, id)",
          "ALTER TABLE keyless ADD m INT",
          "CREATE TABLE fresh (n INT)",
          "INSERT INTO fresh VALUES (3)",
          "INSERT INTO a VALUES (4, 40)");
      scene.cluster.awaitCaughtUp();

      stack.heal();

      scene.requireEqualEverywhere("a", "b", "renamed", "keyless", "fresh");
      assertThat(scene.select("EXISTS TABLE $db.gone")).containsExactly("0");
    }
  }

  @Tag("long")
  @Test
  void aReplicaThatIsCutOffAmongNewTablesHaltsNone(NativeStack stack) {
    try (Scene scene = new Scene(stack, "cut_off", 1)) {
      String[] tables = IntStream.range(0, 10).mapToObj(i -> "t" + i).toArray(String[]::new);
      for (String table : tables) {
        scene.mysql("CREATE TABLE " + table + " (id INT PRIMARY KEY) SELECT 1 AS id");
      }
      try (Hold second = scene.traps().holdAnswer(containing("CREATE TABLE", "`cut_off`.`t1`"))) {
        scene.cluster.launch();
        second.await();
        scene.cluster.links().replicas().get(0).refuse();
      }
      scene.cluster.awaitCaughtUp();
      scene.cluster.links().replicas().get(0).pass();

      scene.requireEqualEverywhere(tables);
    }
  }

  /** It has passed its guards, and no leader can see or stop it. */
  @Tag("long")
  @Test
  void aCopiedRowThatLandsOnAnUnreachableReplicaAfterATruncationIsRemoved(NativeStack stack) {
    try (Scene scene = new Scene(stack, "stalled", 1)) {
      scene.mysql(TABLES);
      scene.cluster.set("compression.type", "none").start();
      ClickHouse away = stack.replicas().get(0);
      try (Trap stall =
          scene.traps().replace(" WHERE NOT throwIf", " WHERE sleep(2) = 0 AND NOT throwIf")) {
        scene
            .cluster
            .leader()
            .call(api -> api.resync(ResyncRequest.newBuilder().addTables("stalled.a").build()));
        stall.await();
        Await.until(
            "the insert to stall",
            () ->
                away.number(
                        "SELECT count() FROM system.processes WHERE query LIKE 'INSERT%sleep(2)%'")
                    > 0);
        away.server().freeze();
      }
      scene.mysql("TRUNCATE a", "INSERT INTO a VALUES (3, 30)");
      scene.cluster.awaitCaughtUp();

      stack.heal();

      Await.until(
          "a verification", () -> scene.cluster.awaitCaughtUp().getVerification().hasTime());
      scene.requireEqualEverywhere("a");
    }
  }

  @Tag("long")
  @Test
  void aSlowQueueDelaysARenameAndHaltsNothing(NativeStack stack) {
    try (Scene scene = start(stack, Layout.CLUSTER, "slow_queue")) {
      stack
          .clickhouse()
          .execute(
              "CREATE TABLE slow_queue_cluster.slow ON CLUSTER main ENGINE = Memory AS SELECT sleepEachRow(0.5) AS n FROM numbers(12)"
                  + " SETTINGS max_block_size = 1, distributed_ddl_task_timeout = 0");
      scene.mysql("RENAME TABLE a TO b", "INSERT INTO b VALUES (3, 30)");

      scene.cluster.await(
          "the reason",
          status -> status.getProblemsList().toString().contains("ON CLUSTER statement"));
      scene.requireEqualEverywhere("b", "keyless");
    }
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = {"URLS", "CLUSTER", "NGINX"})
  void aWipedReplicaGetsEverything(Layout layout, NativeStack stack) {
    try (Scene scene = start(stack, layout, "wiped")) {
      stack.replicaSet().wipe(stack.replicas().get(0));
      scene.mysql("INSERT INTO a VALUES (3, 30)");
      stack.heal();
      scene.requireEqualEverywhere("a", "keyless");

      stack.replicas().get(1).server().kill();
      scene.mysql("RENAME TABLE a TO b", "INSERT INTO b VALUES (4, 40)");
      scene.cluster.awaitCaughtUp();
      stack.heal();
      scene.requireEqualEverywhere("b", "keyless");
    }
  }

  /** Each drain changes the catalog, and the replica is too slow to get a table between two. */
  @Tag("long")
  @Test
  void aWipedReplicaGetsItsTablesWhileAnotherKeepsCatchingUp(NativeStack stack) {
    try (Scene scene = start(stack, Layout.URLS, "behind");
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 10, 1)) {
      scene.cluster.awaitCaughtUp();
      ClickHouse wiped = stack.replicas().get(2);
      try (Trap slowTable = scene.traps().delay(Wire.into("orders"), Duration.ofSeconds(2));
          Trap slowGuard =
              scene.traps().delay(containing("CREATE TABLE", "`ddl_"), Duration.ofSeconds(5))) {
        writer.start();
        scene.cluster.await(
            "a table to fall behind",
            status ->
                status.getTablesList().stream()
                    .anyMatch(it -> it.getState() == Table.State.CATCHING_UP));
        stack.replicaSet().wipe(wiped);
        stack.heal();
        Await.until(
            "its targets",
            () ->
                wiped.number(
                        "SELECT count() FROM system.replicas WHERE database = '" + scene.name + "'")
                    == 4);
        assertThat(slowGuard.hits()).isPositive();
      }
      writer.stop();
      scene.requireEqualEverywhere("a", "keyless", "orders", "payments");
    }
  }

  @Tag("long")
  @Test
  void aWipedReplicaOfAReplicatedDatabaseIsMendedAsTheStatusSays(NativeStack stack) {
    try (Scene scene = start(stack, Layout.REPLICATED_DATABASE, "wiped")) {
      ClickHouse wiped = stack.replicas().get(0);
      stack.replicaSet().wipe(wiped);
      scene.mysql(
          "ALTER TABLE a ADD m INT", "CREATE TABLE b LIKE a", "INSERT INTO b VALUES (3, 30, 3)");
      scene.cluster.awaitCaughtUp();
      stack.heal();

      String code = "REPLICA_LACKS_TABLE";
      Matcher fix =
          Pattern.compile(".* run on \\S+: (.*); (.*)\\. Then run on it: (.*)")
              .matcher(
                  Scene.problem(scene.cluster.awaitProblem(code), code).orElseThrow().getFix());
      assertThat(fix.matches()).isTrue();
      stack.replicas().get(1).execute(fix.group(1));
      stack.replicas().get(1).execute(fix.group(2));
      wiped.execute(fix.group(3));

      scene.requireEqualEverywhere("a", "b", "keyless");
      scene.cluster.await("the notice to go", status -> Scene.problem(status, code).isEmpty());
    }
  }

  @Tag("long")
  @ParameterizedTest(name = "listed: {0}")
  @ValueSource(booleans = {true, false})
  void aNewHostOfTheClusterGetsEverything(boolean listed, NativeStack stack) {
    try (Scene scene = start(stack, Layout.CLUSTER, "grown")) {
      scene.mysql("RENAME TABLE a TO b");
      scene.cluster.awaitCaughtUp();

      ClickHouse added = stack.replicaSet().add();
      if (listed) {
        scene.cluster.stop();
        scene.cluster.set(
            "clickhouse.server.urls",
            Stream.concat(Stream.of(added), stack.replicas().stream())
                .distinct()
                .map(replica -> replica.server().address().url())
                .collect(Collectors.joining(",")));
        scene.cluster.start();
      }
      scene.requireEqualEverywhere("b", "keyless");
      scene.mysql(
          "RENAME TABLE b TO c",
          "ALTER TABLE c DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
          "INSERT INTO c VALUES (3, 30)");

      scene.requireEqualEverywhere("c", "keyless");
    } finally {
      stack.renew(Layout.URLS);
    }
  }

  @Tag("long")
  @Test
  void aDetachedTableIsNamedAndCanBeAttachedAgain(NativeStack stack) {
    try (Scene scene = start(stack, Layout.URLS, "detached")) {
      String code = "REPLICA_LACKS_TABLE";
      stack.replicas().get(2).execute("DETACH TABLE detached_urls.a");
      assertThat(Scene.problem(scene.cluster.awaitProblem(code), code).orElseThrow().getMessage())
          .contains("detached_urls.a");
      stack.replicas().get(2).execute("ATTACH TABLE detached_urls.a");
      scene.cluster.await("the notice to go", status -> Scene.problem(status, code).isEmpty());
      scene.mysql("INSERT INTO a VALUES (3, 30)");
      scene.requireEqualEverywhere("a");
    }
  }

  @Tag("long")
  @Test
  void tablesThatAPersonHasMadeOrSavedAreLeftAlone(NativeStack stack) {
    try (Scene scene = start(stack, Layout.URLS, "saved")) {
      ClickHouse one = stack.replicas().get(2);
      one.execute("CREATE TABLE saved_urls.b ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n");
      scene.mysql("DROP TABLE a");
      scene.cluster.awaitCaughtUp();
      String dropped =
          one.value("SELECT name FROM system.tables WHERE name LIKE 'dropped%saved_urls_a'");
      one.execute("RENAME TABLE baton." + dropped + " TO saved_urls.mine");
      scene.mysql("CREATE TABLE b (id INT PRIMARY KEY) SELECT 1 AS id");

      scene.cluster.await(
          "the notice",
          now -> now.getProblemsList().toString().contains("saved_urls.b that is not Baton"));

      assertThat(one.number("SELECT n FROM saved_urls.b")).isEqualTo(7);
      one.execute("DROP TABLE saved_urls.b");
      scene.cluster.await("the notice to go", now -> now.getProblemsCount() == 0);
      scene.requireEqual("b");
      assertThat(one.number("SELECT count() FROM saved_urls.mine FINAL")).isEqualTo(2);
    }
  }

  private static Scene start(NativeStack stack, Layout layout, String name, String... more) {
    stack.use(layout);
    Scene scene = new Scene(stack, name + "_" + layout.name().toLowerCase(Locale.ROOT), 1);
    scene.mysql(ObjectArrays.concat(TABLES, more, String.class));
    scene.cluster.start();
    return scene;
  }
}
