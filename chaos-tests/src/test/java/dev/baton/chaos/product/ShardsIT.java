package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.ReplicaSet;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Targets on two shards of two replicas. */
@ExtendWith(Servers.class)
class ShardsIT {
  private static final String ITEMS = "CREATE TABLE items (id INT PRIMARY KEY, n INT NOT NULL)";
  private static final String FILL = "INSERT INTO items SELECT n, n FROM numbers.t";

  private final NativeStack stack;

  ShardsIT(NativeStack stack) {
    this.stack = stack;
    if (stack.layout() != Layout.SHARDS || stack.replicas().size() != 4) {
      stack.renew(Layout.SHARDS);
    }
    stack.mysql().createNumbers();
  }

  @Test
  void eachRowLiesWhereTheDistributedTableLooksForIt() {
    try (Scene scene = new Scene(stack, "placed", 1)) {
      List<String> keys =
          List.of(
              "BIGINT:n * 1000003 - 7000000",
              "BIGINT UNSIGNED:18446744073709551615 - n",
              "VARCHAR(300):CONCAT(n, REPEAT('é', n * 5))",
              "DECIMAL(12, 3):n * 12.5 - 100",
              "DECIMAL(60, 10):n * -1e40",
              "DATE:DATE('1969-12-20') + INTERVAL n DAY",
              "DATETIME(3):TIMESTAMP('1969-12-31 23:59:58') + INTERVAL n * 125000 MICROSECOND",
              "DOUBLE:n / 7",
              "CHAR(36):CONCAT('3e11fa47-71ca-11e1-9e33-c80aa94295', 10 + n)");
      for (int at = 0; at < keys.size(); at++) {
        scene.mysql(
            "CREATE TABLE t%d (note TEXT, k %s PRIMARY KEY, mood ENUM('a', 'b'))"
                .formatted(at, keys.get(at).split(":", 2)[0]));
      }
      IntConsumer fill =
          from ->
              IntStream.range(0, keys.size())
                  .forEach(
                      at ->
                          scene.mysql(
                              "INSERT INTO t%d SELECT IF(n %% 2, NULL, 'x'), %s, IF(n %% 3, 'a', NULL) FROM numbers.t WHERE n BETWEEN %d AND %d"
                                  .formatted(at, keys.get(at).split(":", 2)[1], from, from + 19)));
      fill.accept(0);
      scene.cluster.set("tables.u.match", "placed.t8").set("tables.u.types.k", "UUID").start();
      fill.accept(20);
      scene.requireEqualEverywhere(
          IntStream.range(0, keys.size() - 1).mapToObj(at -> "t" + at).toArray(String[]::new));

      for (int at = 0; at < keys.size(); at++) {
        String key =
            stack
                .clickhouse()
                .rows(
                    "SELECT extract(engine_full, '(CAST.*)\\\\)$') FROM system.tables WHERE database = 'placed' AND name = 't"
                        + at
                        + "' FORMAT TSVRaw")
                .get(0)
                .get(0);
        assertThat(
                scene.select(
                    "SELECT count(), uniqExact(_shard_num), countIf(%s %% 2 + 1 != _shard_num) FROM $db.t%d"
                        .formatted(key, at)))
            .as(keys.get(at))
            .containsExactly("40 2 0");
      }
      new Verdicts(scene).requireEqual();
    }
  }

  @Test
  void keysSchemasViewsAndRepairsWorkAcrossShards() {
    try (Scene scene = new Scene(stack, "across", 1)) {
      scene.mysql(
          ITEMS,
          FILL,
          "CREATE TABLE notes (text VARCHAR(9))",
          "INSERT INTO notes SELECT n % 50 FROM numbers.t");
      scene.cluster.set("tables.h.match", "across.items").set("tables.h.history", "true").start();
      scene
          .cluster
          .baton(
              "view",
              "create",
              "across.total",
              "--select",
              "SELECT sum(_sign * n) AS n FROM across.items__changes")
          .expect(0);

      scene.mysql(
          "UPDATE items SET id = id + 5000 WHERE id < 100",
          "ALTER TABLE items ADD m INT DEFAULT 7, MODIFY id BIGINT",
          "DELETE FROM items WHERE n >= 900",
          "DELETE FROM notes WHERE text < 2 LIMIT 30",
          "ALTER TABLE notes ADD n INT",
          "UPDATE notes SET n = 1 WHERE text = 7",
          // Its rows belong on other shards afterwards.
          "ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
          "UPDATE items SET m = 1 WHERE n < 500",
          "CREATE TABLE old LIKE items",
          "INSERT INTO old SELECT * FROM items",
          "RENAME TABLE old TO renamed");
      scene.mysql(
          "CREATE TABLE swapped (id INT PRIMARY KEY, next INT NOT NULL)",
          "INSERT INTO swapped SELECT n, n + 7 FROM numbers.t",
          // The key keeps its name and its type, and gets other values.
          "ALTER TABLE swapped DROP id, CHANGE next id INT PRIMARY KEY",
          "DELETE FROM swapped WHERE id < 500");
      scene.requireEqualEverywhere("items", "notes", "renamed", "swapped");
      stack.onEveryReplica(
          "CREATE TABLE across.items_of_mine AS across.items__local ENGINE = Distributed(%s, across, items__local)"
              .formatted(ReplicaSet.CLUSTER));

      scene.clickhouse(
          "INSERT INTO $db.renamed (id, n, m, _version) SELECT id, n, -1, _version + 1 FROM $db.renamed FINAL WHERE n < 4 SETTINGS distributed_foreground_insert = 1");
      new Verdicts(scene)
          .requireFoundAndRepaired(
              "renamed", "CHANGED n=0", "CHANGED n=1", "CHANGED n=2", "CHANGED n=3");
      scene.mysql(
          "SET sql_log_bin = 0",
          "DELETE FROM items WHERE n < 10",
          "SET sql_log_bin = 1",
          "DROP TABLE renamed, swapped");
      scene.resync("items");
      new Verdicts(scene).requireEqual();
      assertThat(
              scene.select(
                  "SELECT (SELECT sum(n) FROM $db.total), (SELECT count() FROM $db.items__at(time = now64(6) + 60))"))
          .containsExactly(
              stack.mysql().value("SELECT CONCAT(SUM(n), ' ', COUNT(*)) FROM across.items"));
      assertThat(
              scene.select(
                  "SELECT name FROM system.tables WHERE database = '$db' AND name NOT LIKE '%items%' AND name NOT LIKE '%notes%' AND name NOT LIKE 'total%'"))
          .isEmpty();
      scene.cluster.baton("check").expect(0);
      assertThat(scene.select("EXISTS $db.items_of_mine")).containsExactly("1");
    }
  }

  @Tag("long")
  @Test
  void aShardThatIsDownDelaysRowsAndLosesNone() {
    try (Scene scene = new Scene(stack, "shard_down", 1);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), "shard_down", 50, 1)) {
      scene.cluster.start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();
      for (int shard : List.of(2, 1)) {
        stack.replicaSet().of(shard).forEach(replica -> replica.server().kill());
        scene.cluster.await(
            "word of shard " + shard,
            status ->
                status.getProblemsList().stream()
                    .anyMatch(
                        it ->
                            it.getMessage()
                                .contains("shard " + shard + " has no healthy replica")));
        writer.awaitMore(200);
        stack.heal();
        scene.cluster.awaitCaughtUp();
      }
      writer.stop();

      scene.requireEqualEverywhere("orders", "payments");
      views.requireExactlyOnce();
    }
  }

  @Tag("long")
  @Test
  void rowsMoveToANewShardAndOffAnOldOneWhileReadersSeeAll() {
    try (Scene scene = new Scene(stack, "moving", 2)) {
      scene.mysql(ITEMS, FILL);
      scene.cluster.set("table.changelog.list", "moving.items").start();
      scene
          .cluster
          .baton(
              "view",
              "create",
              "moving.total",
              "--select",
              "SELECT sum(_sign * n) AS n FROM moving.items__changes")
          .expect(0);
      ClickHouse third = stack.replicaSet().addShard();
      listUrls(scene, third).baton("reload").expect(0);
      scene.cluster.awaitProblem("SHARDS_DIFFER");
      Await.until(
          "the new shard's tables",
          () ->
              third.number(
                      "SELECT count() FROM system.tables WHERE database = 'moving' AND engine = 'Distributed'")
                  == 3);

      for (List<Integer> weights : List.of(List.of(1, 1, 1), List.of(1, 3, 0))) {
        // The servers restart to read their weights, and a reader would meet that.
        scene.cluster.stop();
        stack.replicaSet().weigh(weights.toArray(Integer[]::new));
        scene.cluster.nodes().forEach(Node::start);
        Multiset<String> answers = HashMultiset.create();
        String due = weights.get(2) > 0 ? "1 2 3" : "1 2";
        Await.until(
            "the rows to lie on the shards " + due,
            () -> {
              stack
                  .replicas()
                  .forEach(
                      replica ->
                          answers.add(
                              replica.value(
                                  "SELECT count(), sum(n), (SELECT sum(_sign) FROM moving.items__changes), (SELECT sum(n) FROM moving.total) FROM moving.items FINAL")));
              return scene
                      .cluster
                      .status()
                      .filter(
                          status ->
                              status.getState() == Status.State.RUNNING
                                  && status.getTables(0).getState() == Table.State.STREAMING)
                      .isPresent()
                  && scene
                      .select("SELECT DISTINCT _shard_num FROM $db.items ORDER BY 1")
                      .equals(List.of(due.split(" ")));
            });
        assertThat(answers.elementSet()).containsExactly("1000\t499500\t1000\t499500");
        scene.mysql("UPDATE items SET id = id + 1000 ORDER BY id DESC");
        scene.requireEqualEverywhere("items");
      }
      assertThat(
              scene
                  .select("SELECT round(countIf(_shard_num = 2) / count(), 1) FROM $db.items FINAL")
                  .get(0))
          .isIn("0.7", "0.8");
      assertThat(scene.cluster.baton("check").expect(0).out())
          .contains("shard 3 has the weight 0, and still holds rows of moving.total__local")
          .doesNotContain("items__local");
      scene.cluster.stop();
      stack.replicaSet().weigh(1, 3);
      listUrls(scene).start();
      scene.mysql("ALTER TABLE items ADD m INT", "DELETE FROM items WHERE n < 100");
      scene.cluster.awaitCaughtUp();
      assertThat(scene.cluster.baton("check").expect(0).out()).doesNotContain("SHARDS_DIFFER");
      new Verdicts(scene).requireEqual();
    }
  }

  @Tag("long")
  @Test
  void aKeyChangesWhileAReplicaIsDownAndATableIsLostOnOneShard() {
    try (Scene scene = new Scene(stack, "missed", 1)) {
      scene.mysql(ITEMS, FILL);
      scene.cluster.start();
      stack.replicaSet().of(2).get(1).server().kill();
      scene.mysql(
          "ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (n, id)",
          "ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
          "DELETE FROM items WHERE n < 100");
      scene.cluster.await(
          "the rows to wait",
          status ->
              status.getProblemsList().stream()
                  .anyMatch(it -> it.getMessage().contains("only while all replicas answer")));
      stack.heal();
      scene.requireEqualEverywhere("items");

      stack.replicaSet().of(1).forEach(it -> it.execute("DROP TABLE missed.items__local SYNC"));
      scene.cluster.awaitProblem("TARGET_REJECTS");
      assertThat(scene.cluster.baton("resync", "missed.items").expect(1).err())
          .contains("on every server of shard 2");
      stack.replicaSet().of(2).forEach(it -> it.execute("DROP TABLE missed.items__local SYNC"));
      scene.resync("items");
    }
  }

  @Tag("long")
  @Test
  void aClusterOfOneShardGrowsOnceItsViewsAreDropped() {
    stack.renew(Layout.CLUSTER);
    stack.mysql().createNumbers();
    try (Scene scene = new Scene(stack, "growing", 1)) {
      scene.mysql(
          ITEMS,
          FILL,
          "CREATE TABLE notes (text VARCHAR(9))",
          "INSERT INTO notes SELECT n FROM numbers.t");
      scene.cluster.start();
      scene.clickhouse(
          "CREATE MATERIALIZED VIEW $db.watching ENGINE = Null AS SELECT id FROM $db.items");
      ClickHouse second = stack.replicaSet().addShard();
      stack.replicaSet().weigh(1, 1);
      listUrls(scene, second).baton("reload").expect(0);
      scene.cluster.await(
          "word of the view",
          status ->
              status.getProblemsList().stream()
                  .anyMatch(it -> it.getMessage().contains("materialized views on growing.items")));

      stack.onEveryReplica("DROP VIEW IF EXISTS growing.watching");
      Await.until(
          "rows on the new shard",
          () ->
              second.number(
                      "SELECT count() FROM system.parts WHERE database = 'growing' AND table = 'items__local'")
                  > 0);
      scene.mysql("UPDATE items SET n = 0", "DELETE FROM notes LIMIT 500");

      scene.requireEqualEverywhere("items", "notes");
      assertThat(scene.cluster.node("n1").log().text()).containsOnlyOnce("Copying growing.items");
    }
  }

  @Tag("long")
  @Test
  void aRuleChoosesTheColumnsAndAViewOnTheDistributedTableIsReported() {
    try (Scene scene = new Scene(stack, "chosen", 1)) {
      scene.mysql(
          "CREATE TABLE sales (shop INT, id INT, n INT, PRIMARY KEY (shop, id))",
          "INSERT INTO sales SELECT n % 10, n, n FROM numbers.t");
      scene.cluster.start();
      String split =
          "SELECT count() FROM (SELECT shop FROM $db.sales GROUP BY shop HAVING uniqExact(_shard_num) > 1)";
      assertThat(scene.select(split)).containsExactly("10");

      scene.cluster.set("tables.s.match", "chosen.sales").set("tables.s.shard.by", "n");
      assertThat(scene.cluster.baton("reload").expect(2).err())
          .contains("tables.s.shard.by", "n is not in the table's key");
      scene.cluster.set("tables.s.shard.by", "shop").baton("reload").expect(0);
      scene.mysql("INSERT INTO sales SELECT n % 10, n + 1000, n FROM numbers.t");
      scene.requireEqualEverywhere("sales");
      assertThat(scene.select(split)).containsExactly("0");

      scene.mysql(
          "ALTER TABLE sales CHANGE shop store INT NOT NULL",
          "INSERT INTO sales SELECT n % 10, n + 2000, n FROM numbers.t");
      scene.requireEqualEverywhere("sales");
      assertThat(scene.select(split.replace("shop", "store"))).containsExactly("0");

      scene.clickhouse(
          "CREATE MATERIALIZED VIEW $db.idle ENGINE = Null AS SELECT id FROM $db.sales");
      assertThat(scene.cluster.awaitProblem("VIEW_OUTDATED").getProblemsList())
          .anyMatch(it -> it.getFix().contains("on chosen.sales__local"));
    }
  }

  @Tag("long")
  @Test
  void mergedTablesAgreeOnTheShardsWhileTheyDifferAndAViewFollowsOneThatGoes() {
    try (Scene scene = new Scene(stack, "merging", 1)) {
      scene.mysql(
          "CREATE TABLE t1 (id INT PRIMARY KEY, code INT NOT NULL, n INT NOT NULL)",
          "CREATE TABLE t2 LIKE t1",
          "INSERT INTO t1 SELECT n, n * 7 + 1000, 0 FROM numbers.t",
          "INSERT INTO t2 SELECT * FROM t1 LIMIT 100",
          "CREATE TABLE n1 (a INT, b INT)",
          "CREATE TABLE n2 (a INT, b INT, c INT)",
          "CREATE TABLE n3 (a INT, b INT, d INT)",
          "INSERT INTO n1 SELECT n, n FROM numbers.t");
      scene
          .cluster
          .set("tables.m.match", "merging[.](.)\\d")
          .set("tables.m.target", "merging.all_$1")
          .set("tables.m.history", "true")
          .start();
      scene
          .cluster
          .baton(
              "view",
              "create",
              "merging.total",
              "--select",
              "SELECT sum(_sign) AS n FROM merging.all_t__changes")
          .expect(0);

      scene.mysql(
          "ALTER TABLE t1 DROP PRIMARY KEY, ADD PRIMARY KEY (code)",
          "UPDATE t1 SET n = 1",
          "UPDATE t1 SET id = -id WHERE id < 500",
          "DELETE FROM t1 WHERE id >= 900",
          "ALTER TABLE n1 CHANGE b e INT",
          "DELETE FROM n1 WHERE a >= 10");
      new Verdicts(scene).requireEqual();
      scene.mysql("ALTER TABLE t2 DROP PRIMARY KEY, ADD PRIMARY KEY (code)", "DROP TABLE t2");
      new Verdicts(scene).requireEqual();

      ClickHouse.awaitAlike(stack.replicas(), scene.name);
      assertThat(
              scene.select(
                  "SELECT count(), (SELECT sum(n) FROM $db.total), (SELECT sum(e) FROM $db.all_n) FROM $db.all_t FINAL"))
          .containsExactly("900 900 45");
    }
  }

  @Tag("long")
  @Test
  void aRepairRemovesRowsThatLieOnTheWrongShard() {
    try (Scene scene = new Scene(stack, "misplaced", 1)) {
      scene.mysql(ITEMS, FILL);
      scene.cluster.start();
      stack
          .replicaSet()
          .of(1)
          .get(0)
          .execute(
              "INSERT INTO misplaced.items__local (id, n, _version) SELECT -1 - number, 0, 1 FROM numbers(20)");
      ClickHouse.awaitAlike(stack.replicas(), scene.name);

      new Verdicts(scene).requireRepaired("items");
      scene.requireEqualEverywhere("items");
    }
  }

  @Tag("long")
  @Test
  void readersSeeAllRowsThoughTheLeaderDiesBetweenTwoReplicasSwaps() {
    try (Scene scene = new Scene(stack, "swapped", 2)) {
      scene.mysql(
          "CREATE TABLE items (id INT PRIMARY KEY, n INT NOT NULL)",
          "INSERT INTO items SELECT n, n * 7 FROM numbers.t");
      Node leader = scene.cluster.start().leader();
      Predicate<Request> swap = Request.containing("EXCHANGE TABLES");
      AtomicInteger swaps = new AtomicInteger();
      // The new key's own rebuild swaps on the four servers first.
      Hold first = scene.traps().holdAnswer(swap.and(any -> swaps.incrementAndGet() > 4));
      scene.mysql(
          "ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
          "INSERT INTO items VALUES (-1, -7)");
      first.await();
      leader.kill();
      first.drop();

      Set<String> answers = new HashSet<>();
      Await.until(
          "the row that follows the move",
          () -> {
            stack
                .replicas()
                .forEach(
                    replica ->
                        answers.add(
                            replica.value(
                                "SELECT count(), sum(id) FROM swapped.items FINAL WHERE id >= 0 SETTINGS load_balancing = 'random', prefer_localhost_replica = 0")));
            return stack.clickhouse().number("SELECT count() FROM swapped.items WHERE id < 0") > 0;
          });
      assertThat(answers).containsExactly("1000\t499500");
      scene.requireEqualEverywhere("items");
    }
  }

  /** Puts the scene's first servers into the file, and these. */
  private static Cluster listUrls(Scene scene, ClickHouse... added) {
    return scene.cluster.set(
        "clickhouse.server.urls",
        Stream.concat(
                scene.cluster.links().replicas().stream().map(it -> it.address()),
                Stream.of(added).map(it -> it.server().address()))
            .map(Address::url)
            .collect(Collectors.joining(",")));
  }
}
