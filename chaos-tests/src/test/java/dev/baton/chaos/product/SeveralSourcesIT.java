package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Cluster.NamedSource;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.SourceKind;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Problem;
import dev.baton.v1.Source;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** Two MySQL servers whose tables merge. Each test has a cluster and a database of its own. */
@ExtendWith(Servers.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SeveralSourcesIT {
  private static final String ITEMS = "CREATE TABLE items (id INT PRIMARY KEY, n INT NOT NULL)";

  private final NativeStack stack;
  private final MySql second;

  SeveralSourcesIT(Stack stack) {
    this.stack = Servers.use(SourceKind.usual().toString(), stack);
    this.second = this.stack.addMySql("second");
  }

  /** A scene whose own MySQL is the source eu. */
  private final class Pair implements AutoCloseable {
    final Scene scene;
    final Cluster cluster;
    final NamedSource eu;
    final NamedSource us;

    Pair(String name, int nodes) {
      scene = new Scene(stack, name, nodes);
      cluster = scene.cluster;
      second.execute("CREATE DATABASE " + name);
      eu = cluster.addSource("eu", stack.mysql());
      us = cluster.addSource("us", second);
    }

    void on(NamedSource source, String... statements) {
      source.mysql().execute("USE " + scene.name, String.join(";\n", statements));
    }

    void both(String... statements) {
      Stream.of(eu, us).parallel().forEach(source -> on(source, statements));
    }

    /** Once all has arrived, with the database's name left out. */
    List<String> select(String sql) {
      cluster.awaitCaughtUp();
      return rows(sql);
    }

    List<String> rows(String sql) {
      ClickHouse.awaitAlike(stack.replicas(), scene.name);
      return scene.select(sql).stream().map(row -> row.replace(scene.name + ".", "")).toList();
    }

    void requireEqual() {
      cluster.awaitCaughtUp();
      ClickHouse.awaitAlike(stack.replicas(), scene.name);
      Stream.of(eu, us)
          .forEach(it -> Checker.of(stack, it.name(), it.mysql()).requireEqual(scene.name));
    }

    @Override
    public void close() {
      scene.close();
    }
  }

  @Test
  void leadersSpreadAndEachChangeArrivesOnceThroughAKill() {
    try (Pair pair = new Pair("spread", 2);
        SteadyWriter eu = SteadyWriter.create(stack.mysql(), "spread", 50, 1);
        SteadyWriter us = SteadyWriter.create(second, "spread", 50, 2)) {
      Cluster cluster = pair.cluster.start();
      List<CountingViews> views =
          List.of(CountingViews.attach(stack, eu, "eu"), CountingViews.attach(stack, us, "us"));
      eu.start();
      us.start();
      awaitSpread(cluster);

      Node killed = cluster.leaderOf("us");
      killed.kill();
      assertThat(cluster.leaderOf("us")).isEqualTo(cluster.leaderOf("eu"));
      us.awaitMore(200);
      killed.start();
      awaitSpread(cluster);
      us.awaitMore(200);
      eu.stop();
      us.stop();

      pair.requireEqual();
      views.forEach(CountingViews::requireExactlyOnce);
      assertThat(cluster.leaderOf("eu").metric("baton_leader{source=\"eu\"}")).isEqualTo(1);
      assertThat(cluster.leaderOf("eu").metric("baton_leader{source=\"us\"}")).isZero();
      assertThat(
              pair.rows(
                  "SELECT cluster FROM baton.status WHERE startsWith(cluster, 'spread') ORDER BY 1"))
          .containsExactly("spread:eu", "spread:us");
      assertThat(killed.log().text()).containsPattern("\\[(eu|us)] Leading in epoch");
    }
  }

  @Test
  void schemaChangesReachTheSourcesAtAnyTimeAndViewsSeeEachRowOnce() {
    try (Pair pair = new Pair("migrate", 1)) {
      pair.both(
          ITEMS,
          "INSERT INTO items VALUES (1, 1)",
          "CREATE TABLE notes (text VARCHAR(9))",
          "INSERT INTO notes VALUES ('a')");
      pair.cluster.start();
      pair.scene.clickhouse(
          "CREATE TABLE $db.seen (source String, id Int64) ENGINE = "
              + Stack.deduplicatingEngine("id"));
      pair.scene.clickhouse(
          "CREATE MATERIALIZED VIEW $db.seeing TO $db.seen AS SELECT _source AS source, id FROM $db.items");

      pair.on(
          pair.eu,
          "ALTER TABLE items ADD colour VARCHAR(9)",
          "INSERT INTO items VALUES (2, 2, 'red')");
      pair.on(pair.us, "INSERT INTO items VALUES (2, 3)");
      assertThat(pair.select("SELECT _source, id, n, colour FROM $db.items FINAL ORDER BY 1, 2"))
          .containsExactly(
              "eu:items 1 1 \\N", "eu:items 2 2 red", "us:items 1 1 \\N", "us:items 2 3 \\N");

      pair.on(pair.us, "ALTER TABLE items ADD colour VARCHAR(9)");
      // A wider key rebuilds the target.
      pair.both(
          "INSERT INTO items VALUES (3, 3, 'a')",
          "ALTER TABLE items MODIFY id BIGINT",
          "INSERT INTO items VALUES (5000000000, 4, 'b')",
          "ALTER TABLE notes ADD n INT",
          "INSERT INTO notes VALUES ('b', 1)",
          "CREATE TABLE late (id INT PRIMARY KEY)",
          "INSERT INTO late VALUES (1)");
      pair.cluster.awaitCaughtUp();
      pair.on(pair.eu, "ALTER TABLE items DROP n");
      assertThat(pair.select("SELECT sum(n) FROM $db.items FINAL WHERE startsWith(_source, 'us')"))
          .containsExactly("11");
      pair.on(pair.us, "ALTER TABLE items DROP n");
      pair.on(pair.eu, "TRUNCATE notes", "TRUNCATE late");

      pair.requireEqual();
      assertThat(pair.rows("SELECT count(), uniqExact(source, id) FROM $db.seen"))
          .containsExactly("6 6");
      assertThat(
              pair.rows(
                  "SELECT name FROM system.columns WHERE database = '$db' AND table = 'items' AND name IN ('n', 'colour')"))
          .containsExactly("colour");
    }
  }

  @Test
  void oneSourcesOutageOrPauseLeavesTheOtherAlone() {
    try (Pair pair = new Pair("outage", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1)");
      Cluster cluster = pair.cluster.start();

      pair.us.link().refuse();
      Status waiting =
          cluster.await(
              "us to wait", status -> Cluster.of("us", status).getState() == Status.State.WAITING);
      assertThat(waiting.getProblemsList())
          .filteredOn(it -> it.getSeverity() == Problem.Severity.WAITING)
          .extracting(Problem::getSource)
          .containsOnly("us");
      pair.on(pair.us, "INSERT INTO items VALUES (2, 2)");
      pair.on(
          pair.eu,
          "ALTER TABLE items MODIFY id BIGINT, ADD m INT",
          "INSERT INTO items VALUES (2, 2, 2)");
      cluster.baton("wait", "--source", "eu").expect(0);
      assertThat(pair.rows("SELECT _source, id FROM $db.items FINAL ORDER BY 1, 2"))
          .containsExactly("eu:items 1", "eu:items 2", "us:items 1");
      assertThat(cluster.node("n1").get("/readiness")).isPresent();

      pair.us.link().pass();
      cluster.baton("pause", "--source", "eu").expect(0);
      pair.on(
          pair.us,
          "ALTER TABLE items MODIFY id BIGINT, ADD m INT, ADD k INT",
          "INSERT INTO items VALUES (3, 3, 3, 3)");
      cluster.awaitCaughtUp("us");
      assertThat(cluster.baton("status").expect(0).out())
          .containsPattern("eu +PAUSED +n1")
          .containsPattern("us +RUNNING +n1");
      cluster.baton("resume").expect(0);
      pair.requireEqual();

      pair.scene.clickhouse(
          "INSERT INTO $db.items (_source, id, n, _version) VALUES ('us:$db.items', 9, 9, 1)");
      assertThat(cluster.baton("verify", "--repair", "outage.items").expect(0).out())
          .contains("eu:outage.items: EQUAL", "us:outage.items: REPAIRED");
      assertThat(cluster.baton("switchover").expect(2).err()).contains("--source", "eu, us");
      assertThat(cluster.baton("status", "--source", "asia").expect(2).err()).contains("eu, us");
    }
  }

  @Tag("long")
  @Test
  void aSkipAndANewPositionAreForOneSource() {
    try (Pair pair = new Pair("skipping", 1)) {
      pair.both(ITEMS);
      Cluster cluster = pair.cluster.start();
      cluster.baton("pause").expect(0);
      pair.both("INSERT INTO items VALUES (1, 1)");
      String dumped = second.position();
      String unwanted = pair.scene.transaction("INSERT INTO items VALUES (2, 2)");
      pair.on(pair.us, "INSERT INTO items VALUES (2, 2)");
      pair.both("INSERT INTO items VALUES (3, 3)");

      assertThat(cluster.baton("skip", unwanted, "--yes").expect(2).err()).contains("--source");
      cluster.baton("skip", unwanted, "--source", "eu", "--yes").expect(0);
      cluster.baton("position", "set", "--gtids", dumped, "--source", "us", "--yes").expect(0);
      cluster.baton("resume", "--source", "eu").expect(0);
      cluster.baton("resume", "--source", "us").expect(0);

      assertThat(cluster.baton("history", "--source", "us").expect(0).out())
          .contains("POSITION_SET")
          .doesNotContain("SKIP");
      assertThat(cluster.baton("verify", "--source", "us").expect(1).out())
          .contains("missing  id=1")
          .doesNotContain("id=2");
      assertThat(cluster.baton("check", "--source", "us").expect(0).out())
          .contains("MySQL us:")
          .doesNotContain("MySQL eu:");
      assertThat(pair.select("SELECT _source, id FROM $db.items FINAL ORDER BY 1, 2"))
          .containsExactly("eu:items 1", "eu:items 3", "us:items 2", "us:items 3");
    }
  }

  @Tag("long")
  @Test
  void aHaltOfOneSourceAndAnOperatorsSwitchoverStayWithThatSource() {
    try (Pair pair = new Pair("halting", 2)) {
      pair.both(ITEMS);
      Cluster cluster = pair.cluster.start();
      awaitSpread(cluster);
      long epoch = Cluster.of("eu", cluster.awaitCaughtUp()).getEpoch();
      Node other = cluster.leaderOf("eu");

      cluster.baton("switchover", "--source", "us").expect(0);
      assertThat(cluster.leaderOf("us")).isEqualTo(other);

      cluster.baton("pause", "--source", "us").expect(0);
      pair.on(pair.us, "INSERT INTO items VALUES (1, 1)");
      second.execute("PURGE BINARY LOGS TO '" + second.rotateBinlog() + "'");
      cluster.baton("resume").expect(0);
      cluster.await(
          "us to halt", status -> Cluster.of("us", status).getState() == Status.State.HALTED);
      pair.on(pair.eu, "ALTER TABLE items ADD m INT", "INSERT INTO items VALUES (2, 2, 2)");

      assertThat(Cluster.of("eu", cluster.awaitCaughtUp("eu")).getEpoch()).isEqualTo(epoch);
      assertThat(pair.rows("SELECT _source, id FROM $db.items FINAL"))
          .containsExactly("eu:items 2");
      cluster.baton("resync", "--source", "us", "--all").expect(0);
      pair.requireEqual();
    }
  }

  @Tag("long")
  @Test
  void reloadsTurnOneSourceIntoSeveralAndRemoveOne() {
    try (Pair pair = new Pair("growing", 2)) {
      Cluster cluster = pair.cluster;
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1)");
      cluster.removeSource("eu");
      cluster.removeSource("us");
      cluster.start();

      cluster.addSource("eu", stack.mysql());
      cluster.baton("reload").expect(0);
      assertThat(pair.select("SELECT _source, id FROM $db.items FINAL"))
          .containsExactly("eu:items 1");
      cluster.addSource("us", second);
      assertThat(cluster.baton("check").expect(0).out()).contains("MySQL eu:", "MySQL us:");
      cluster.baton("reload").expect(0);
      pair.requireEqual();

      cluster.removeSource("us");
      assertThat(cluster.baton("reload").expect(0).out())
          .contains("growing:us is no longer replicated");
      pair.both("ALTER TABLE items MODIFY id BIGINT", "INSERT INTO items VALUES (2, 2)");
      assertThat(pair.select("SELECT _source, id FROM $db.items FINAL ORDER BY 1, 2"))
          .containsExactly("eu:items 1", "eu:items 2", "us:items 1");

      assertThat(pair.rows("SELECT cluster FROM baton.status WHERE startsWith(cluster, 'growing')"))
          .containsExactly("growing:eu");

      cluster.addSource("us", second);
      assertThat(cluster.baton("reload").expect(0).out())
          .contains("us:growing.items gets a snapshot");
      pair.requireEqual();
      cluster.baton("drill", "--source", "us", "--yes").expect(0);
      assertThat(cluster.baton("history", "--format", "json").expect(0).out())
          .contains("\"source\":\"eu\"", "\"source\":\"us\"");
    }
  }

  @Tag("long")
  @Test
  void aRenamedColumnStaysExcludedForEachSourceThatIsNamedOrAdded() {
    try (Pair pair = new Pair("secret", 1)) {
      Cluster cluster = pair.cluster.set("column.exclude.list", "secret.items.n");
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1)");
      cluster.removeSource("eu");
      cluster.removeSource("us");
      cluster.start();
      pair.both("ALTER TABLE items CHANGE n tax INT NOT NULL");
      cluster.awaitCaughtUp();

      cluster.addSource("eu", stack.mysql());
      cluster.baton("reload").expect(0);
      cluster.awaitCaughtUp();
      cluster.addSource("us", second);
      cluster.baton("reload").expect(0);

      assertThat(
              pair.select(
                  "SELECT * EXCEPT (_version, is_deleted) FROM $db.items FINAL ORDER BY _source"))
          .containsExactly("1 eu:items", "1 us:items");
    }
  }

  @Tag("long")
  @Test
  void aSourceThatIsDownHoldsUpNoReloadAndNoView() {
    try (Pair pair = new Pair("apart", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1)");
      Cluster cluster = pair.cluster.start();
      pair.eu.link().refuse();
      cluster.await(
          "eu to wait", status -> Cluster.of("eu", status).getState() == Status.State.WAITING);

      cluster.set("tables.a.match", "apart.items").set("tables.a.history", "true");
      assertThat(cluster.baton("reload").expect(0).out()).contains("eu takes the change up once");
      cluster.awaitCaughtUp("us");
      cluster
          .baton(
              "view",
              "create",
              "apart.totals",
              "--select",
              "SELECT sum(_sign * n) AS n FROM apart.items__changes")
          .expect(0);
      assertThat(pair.rows("SELECT sum(n) FROM $db.totals")).containsExactly("1");

      pair.eu.link().pass();
      pair.requireEqual();
      assertThat(pair.rows("SELECT sum(n) FROM $db.totals")).containsExactly("2");
    }
  }

  @Tag("long")
  @Test
  void rulesAndViewsAreForAllSources() {
    try (Pair pair = new Pair("ruled", 2)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1), (2, 2)");
      Cluster cluster = pair.cluster.start();
      awaitSpread(cluster);

      cluster
          .set("tables.a.match", "ruled.items")
          .set("tables.a.order.by", "n")
          .set("tables.a.history", "true");
      cluster.baton("reload").expect(0);
      cluster.awaitCaughtUp();
      cluster
          .baton(
              "view",
              "create",
              "ruled.totals",
              "--select",
              "SELECT _source, sum(_sign * n) AS n FROM ruled.items__changes GROUP BY _source")
          .expect(0);
      pair.both("UPDATE items SET n = n + 10 WHERE id = 1");
      pair.on(pair.us, "DELETE FROM items WHERE id = 2");

      pair.requireEqual();
      assertThat(pair.rows("SELECT _source, sum(n) FROM $db.totals GROUP BY 1 ORDER BY 1"))
          .containsExactly("eu:items 13", "us:items 11");
      assertThat(
              pair.rows(
                  "SELECT sorting_key FROM system.tables WHERE database = '$db' AND name = 'items'"))
          .containsExactly("n, _source, id");

      pair.on(pair.us, "DROP TABLE items");
      pair.on(pair.eu, "INSERT INTO items VALUES (3, 3)");
      assertThat(pair.select("SELECT _source, sum(n) FROM $db.totals GROUP BY 1 ORDER BY 1"))
          .containsExactly("eu:items 16", "us:items 0");
    }
  }

  @Tag("long")
  @Test
  void aWipedReplicaGetsItsTablesBackUnderTwoLeaders() {
    Servers.require(stack.replicates(), Stack.WITHOUT_REPLICAS);
    try (Pair pair = new Pair("wiped", 2)) {
      pair.both(
          ITEMS,
          "INSERT INTO items VALUES (1, 1)",
          "CREATE TABLE more LIKE items",
          "CREATE TABLE most LIKE items");
      awaitSpread(pair.cluster.start());
      ClickHouse wiped = stack.replicas().get(2);
      stack.replicaSet().wipe(wiped);
      pair.both("ALTER TABLE items MODIFY id BIGINT", "INSERT INTO items VALUES (2, 2)");
      try (Trap drops =
          pair.scene
              .traps()
              .delay(Request.containing("SYSTEM DROP REPLICA"), Duration.ofMillis(200))) {
        stack.heal();
        Await.until(
            "its tables",
            () ->
                wiped.number(
                        "SELECT count() FROM system.replicas WHERE (database = 'wiped' OR match(table, '^(state|schema_history)')) AND NOT is_readonly")
                    == 9);
        assertThat(drops.caught()).extracting(Request::text).isNotEmpty().doesNotHaveDuplicates();
      }
      pair.both("INSERT INTO more VALUES (3, 3)");
      pair.requireEqual();
    }
  }

  @Tag("long")
  @Test
  void aResyncOfOneSourceRefillsADroppedTargetForAll() {
    try (Pair pair = new Pair("refilled", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (1, 1)");
      Cluster cluster = pair.cluster.start();
      pair.scene.clickhouse("DROP TABLE $db.items SYNC");
      pair.on(pair.us, "INSERT INTO items VALUES (2, 2)");
      Status halted =
          cluster.await(
              "the table to halt",
              status ->
                  status.getTablesList().stream()
                      .allMatch(it -> it.getState() == Table.State.HALTED));
      assertThat(halted.getProblemsList())
          .anyMatch(it -> it.getFix().contains("baton resync --source eu refilled.items"));

      cluster.baton("resync", "--source", "eu", "refilled.items").expect(0);
      cluster.await(
          "both to stream",
          status ->
              status.getTablesList().stream()
                  .allMatch(it -> it.getState() == Table.State.STREAMING));
      pair.requireEqual();
    }
  }

  @Tag("long")
  @Test
  void aBatchIsNotRepeatedOnceOthersMayHavePushedItsTokenOutOfTheWindow() {
    try (Pair pair = new Pair("rolled", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (9, 9)");
      Cluster cluster = pair.cluster.set("table.changelog.list", "rolled.items").start();
      Hold insert = pair.scene.traps().holdRequest(Wire.STREAMED);
      pair.on(pair.us, "INSERT INTO items VALUES (1, 1)");
      insert.await();
      cluster.node("n1").kill();
      insert.release();
      pair.us.link().refuse();
      cluster.launch();
      fillTheWindow(pair, "batches");
      pair.us.link().pass();

      cluster.awaitProblem("REPLAY_ABANDONED");
      pair.requireEqual();
      assertThat(pair.rows("SELECT sum(_sign) FROM $db.items__changes")).containsExactly("3");
    }
  }

  @Tag("long")
  @Test
  void spooledRowsAreNotRepeatedAfterSuchAPause() {
    try (Pair pair = new Pair("rested", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (9, 9)");
      Cluster cluster = pair.cluster.set("table.changelog.list", "rested.items").start();
      pair.scene.clickhouse(
          "CREATE MATERIALIZED VIEW $db.picky ENGINE = Null AS SELECT throwIf(id = 1) FROM $db.items");
      pair.on(pair.us, "INSERT INTO items VALUES (1, 1)");
      cluster.awaitProblem("TARGET_REJECTS");
      cluster.baton("pause", "--source", "us").expect(0);
      stack.onEveryReplica("DROP VIEW rested.picky");
      fillTheWindow(pair, "blocks");
      cluster.awaitProblem("REPLAY_ABANDONED");
      cluster.baton("resume").expect(0);

      pair.requireEqual();
      assertThat(pair.rows("SELECT sum(_sign) FROM $db.items__changes")).containsExactly("3");
    }
  }

  @Tag("long")
  @Test
  void norAreThoseThatAreRefusedForAsLong() {
    try (Pair pair = new Pair("refusing", 1)) {
      pair.both(ITEMS, "INSERT INTO items VALUES (9, 9)");
      Cluster cluster = pair.cluster.set("table.changelog.list", "refusing.items").start();
      try (Trap unused = pair.scene.traps().fail(Wire.into("items__changes"), 497, "no grant")) {
        pair.on(pair.us, "INSERT INTO items VALUES (1, 1)");
        cluster.awaitProblem("ACCESS_DENIED");
        fillTheWindow(pair, "blocks");
        cluster.awaitProblem("REPLAY_ABANDONED");
      }

      pair.requireEqual();
      assertThat(pair.rows("SELECT sum(_sign) FROM $db.items__changes")).containsExactly("3");
    }
  }

  /** As if eu inserted thousands of blocks while us waits, which would take minutes. */
  private void fillTheWindow(Pair pair, String wait) {
    String row = "name = '%s:us/replay'".formatted(pair.scene.name);
    Await.until(
        "the wait to be noted",
        () ->
            !pair.scene
                .select(
                    "SELECT 1 FROM baton.state WHERE "
                        + row
                        + " AND position(pending, '"
                        + wait
                        + "') > 0")
                .isEmpty());
    stack
        .clickhouse()
        .execute(
            "ALTER TABLE baton.state UPDATE pending = replaceRegexpAll(pending, ':\\\\d+}', ':-6000}') WHERE "
                + row);
  }

  private static void awaitSpread(Cluster cluster) {
    cluster.await(
        "a leader for each source",
        status -> leaders(status).size() == 2 && !leaders(status).contains(""));
  }

  private static Set<String> leaders(Status status) {
    return status.getSourcesList().stream().map(Source::getLeader).collect(Collectors.toSet());
  }
}
