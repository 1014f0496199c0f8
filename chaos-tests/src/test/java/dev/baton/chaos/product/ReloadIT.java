package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.CreateViewRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A reload and a new view, on nodes that stream meanwhile. */
@ExtendWith(Servers.class)
class ReloadIT {
  private static final String SUMS =
      "SELECT state, sum(_sign) AS n, sum(_sign * amount) AS total FROM %s.orders__changes GROUP BY state";

  @Test
  void rulesAndAViewReachALiveTable(Stack stack) {
    try (Scene scene = new Scene(stack, "reloaded", 2);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 500, 1)) {
      Cluster cluster = scene.cluster.start();

      writer.start();
      assertThat(
              cluster
                  .baton(
                      "view", "create", "reloaded.revenue", "--select", SUMS.formatted(scene.name))
                  .expect(2)
                  .err())
          .contains("table.changelog.list");

      cluster
          .set("tables.o.match", "reloaded.orders")
          .set("tables.o.order.by", "state")
          .set("tables.o.history", "true");
      assertThat(cluster.baton("reload").expect(0).out())
          .contains(
              "n1: tables.o.history, tables.o.match, tables.o.order.by",
              "reloaded.orders has new history, order.by: its target is rebuilt, and it gets a changelog");
      assertThat(
              scene.select(
                  "SELECT sorting_key FROM system.tables WHERE database = '$db' AND name = 'orders'"))
          .containsExactly("state, id");

      cluster
          .baton("view", "create", "reloaded.revenue", "--select", SUMS.formatted(scene.name))
          .expect(0);
      writer.awaitMore(100);
      cluster.leader().kill();
      writer.awaitMore(100);
      writer.stop();
      scene.requireEqualEverywhere("orders", "payments");
      requireSums(scene, "revenue");
    }
  }

  @Tag("long")
  @Test
  void readersSeeAllRowsThroughARebuildAndSqlTellsTheLag(Stack stack) {
    try (Scene scene = new Scene(stack, "reading", 1)) {
      stack.mysql().createNumbers();
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL) SELECT n AS id, n % 7 AS n FROM numbers.t");
      Cluster cluster = scene.cluster.start();
      scene.requireEqualEverywhere("t");
      cluster.set("tables.t.match", "reading.t").set("tables.t.order.by", "n");

      var reload = CompletableFuture.runAsync(() -> cluster.baton("reload").expect(0));
      Set<String> answers = new HashSet<>();
      do {
        stack
            .replicas()
            .forEach(it -> answers.add(it.value("SELECT count() FROM reading.t FINAL")));
      } while (!reload.isDone());
      reload.join();
      assertThat(answers).containsExactly("1000");
      assertThat(
              scene.select(
                  "SELECT sorting_key FROM system.tables WHERE database = '$db' AND name = 't'"))
          .containsExactly("n, id");

      cluster.baton("pause").expect(0);
      scene.mysql("DELETE FROM t");
      for (String view : List.of("status", "tables")) {
        String sql =
            "SELECT state FROM baton.%s WHERE cluster = '$db' AND lag_seconds > 2".formatted(view);
        Await.until("a lag in baton." + view, () -> scene.select(sql).equals(List.of("PAUSED")));
      }
      cluster.stop();
      Await.until(
          "the status to age",
          () ->
              scene
                  .select(
                      "SELECT state FROM baton.status WHERE cluster = '$db' AND lag_seconds > 15")
                  .equals(List.of("UNKNOWN")));
    }
  }

  @Tag("long")
  @Test
  void aViewIsRefusedUnlessItCanStayExactAndOutlivesItsLeader(Stack stack) {
    try (Scene scene = new Scene(stack, "viewed", 2);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 500, 2)) {
      Cluster cluster = scene.cluster.set("table.changelog.list", "viewed.orders").start();
      Map.of(
              "state, count() FROM %s GROUP BY state", "sum(_sign)",
              "sum(_sign), max(amount) FROM %s", "a key or a sum",
              "sum(_sign) AS n, n + 1 FROM %s", "a key or a sum",
              "sum(amount) FROM %s", "Multiply by _sign",
              "state, sum(_sign) AS n FROM %s GROUP BY state HAVING n > 1", "HAVING",
              "sum(_sign) FROM %s WHERE id IN (SELECT 1)", "a second query",
              "sum(_sign) FROM %s; DROP TABLE viewed.orders", "ClickHouse refuses",
              "sum(_sign * intDiv(1, id - id)) FROM %s", "Division by zero")
          .forEach(
              (select, why) ->
                  assertThatThrownBy(
                          () ->
                              create(
                                  cluster, "SELECT " + select.formatted("viewed.orders__changes")))
                      .hasMessageContaining("INVALID_ARGUMENT")
                      .hasMessageContaining(why));
      assertThat(
              cluster
                  .baton(
                      "view",
                      "create",
                      "viewed." + "v".repeat(300),
                      "--select",
                      SUMS.formatted(scene.name))
                  .expect(2)
                  .err())
          .contains("too long");

      writer.start();
      Node leader = cluster.leader();
      Hold made = scene.traps().holdAnswer(Request.containing("CREATE MATERIALIZED VIEW"));
      var first = CompletableFuture.runAsync(() -> create(cluster, SUMS.formatted(scene.name)));
      made.await();
      leader.kill();
      made.drop();
      assertThatThrownBy(first::join).hasMessageContaining("UNAVAILABLE");
      cluster.awaitCaughtUp();
      writer.awaitMore(100);
      writer.stop();
      scene.requireEqualEverywhere("orders");
      requireSums(scene, "sums");
    }
  }

  @Tag("long")
  @Test
  void aViewFollowsATenantThatIsDroppedWhileItIsFilled(Stack stack) {
    try (Scene scene = new Scene(stack, "leaving", 1)) {
      scene.mysql(
          "CREATE TABLE t1 (id INT PRIMARY KEY) SELECT 1 AS id",
          "CREATE TABLE t2 (id INT PRIMARY KEY) SELECT 1 AS id",
          "CREATE TABLE other LIKE t1");
      Cluster cluster =
          scene
              .cluster
              .set("tables.t.match", "leaving[.]t.")
              .set("tables.t.target", "leaving.all")
              .set("tables.t.history", "true")
              .start();
      Hold fill =
          scene.traps().holdRequest(Request.containing("INSERT INTO", "draft_", "all__changes"));
      var made =
          CompletableFuture.runAsync(
              () -> create(cluster, "SELECT sum(_sign) AS n FROM leaving.all__changes"));
      fill.await();
      scene.mysql("DROP TABLE t2", "INSERT INTO other VALUES (1)");
      Await.until(
          "the stream to pass the DROP",
          () -> scene.select("SELECT count() FROM $db.other").equals(List.of("1")));
      String unused = fill.release();
      made.join();

      cluster.awaitCaughtUp();
      ClickHouse.awaitAlike(stack.replicas(), scene.name);
      assertThat(scene.select("SELECT sum(n) FROM $db.sums")).containsExactly("1");
    }
  }

  @Tag("long")
  @Test
  void aReloadTakesUpAPasswordAndChangesNothingUnlessAllFilesAreGood(Stack stack) {
    stack
        .mysql()
        .execute(
            "CREATE USER rotated IDENTIFIED BY 'first-secret'",
            "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO rotated");
    try (Scene scene = new Scene(stack, "rotated", 2)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
      Cluster cluster =
          scene.cluster.set("database.user", "rotated").set("database.password", "first-secret");
      cluster.node("n2").set("tables.t.match", "rotated.t");
      cluster.start();
      long epoch = cluster.awaitCaughtUp().getEpoch();
      assertThat(cluster.baton("reload").expect(1).err())
          .contains("n1", "n2", "differ in tables.LABEL.*");

      cluster.set("tables.t.match", "rotated.t").set("database.password", "wrong-secret");
      assertThat(cluster.baton("reload").expect(1).err())
          .contains("keeps its settings", "ACCESS_DENIED")
          .doesNotContain("-secret");
      cluster.set("database.password", "first-secret").set("api.token", "0123456789abcdef0123");
      assertThat(cluster.leader().baton("reload").expect(2).err())
          .contains("Only a restart changes api.token");
      assertThat(cluster.unset("api.token").awaitCaughtUp().getEpoch()).isEqualTo(epoch);

      for (int round = 0; round < 4; round++) {
        stack.mysql().execute("ALTER USER rotated IDENTIFIED BY 'secret-%d'".formatted(round));
        assertThat(
                cluster.set("database.password", "secret-" + round).baton("reload").expect(0).out())
            .contains("database.password")
            .doesNotContain("secret-");
        scene.mysql("INSERT INTO t VALUES (%d, 0)".formatted(round));
        scene.requireEqual("t");
      }
      // A thread that an old node left would show once for each reload.
      Await.until("the old nodes' threads to end", () -> mostOfOneName(cluster.node("n1")) < 4);
    }
  }

  private static void create(Cluster cluster, String select) {
    CreateViewRequest request =
        CreateViewRequest.newBuilder().setName(cluster.name() + ".sums").setSelect(select).build();
    var unused = cluster.leader().call(api -> api.createView(request));
  }

  private static void requireSums(Scene scene, String view) {
    List<List<String>> due =
        scene
            .stack
            .mysql()
            .rows(
                "SELECT CONCAT(state), COUNT(*), CAST(SUM(amount) * 100 AS SIGNED) FROM %s.orders GROUP BY 1 ORDER BY 1"
                    .formatted(scene.name));
    for (ClickHouse replica : scene.stack.replicas()) {
      replica.sync(scene.name, view);
      assertThat(
              replica.rows(
                  "SELECT state, sum(n), toInt64(sum(total) * 100) FROM %s.%s GROUP BY state HAVING sum(n) != 0 ORDER BY state"
                      .formatted(scene.name, view)))
          .isEqualTo(due);
      assertThat(replica.number("EXISTS %s.%s__view".formatted(scene.name, view))).isEqualTo(1);
    }
  }

  private static long mostOfOneName(Node node) {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/%d/task".formatted(node.pid())))) {
      Multiset<String> names = HashMultiset.create();
      for (Path task : tasks.toList()) {
        names.add(Files.readString(task.resolve("comm")));
      }
      return Stream.of("protocol", "mysql", "supervisor", "beat", "standby", "status")
          .mapToInt(name -> names.count("baton-" + name + "\n"))
          .max()
          .orElseThrow();
    } catch (IOException threadEnded) {
      return Long.MAX_VALUE;
    }
  }
}
