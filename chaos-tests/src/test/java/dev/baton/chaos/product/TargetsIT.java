package dev.baton.chaos.product;

import static dev.baton.chaos.proxy.Request.containing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Problem;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** Targets that exist, refuse rows or have gone wrong. Each test has tables of its own. */
@ExtendWith(Servers.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TargetsIT {
  private final Scene scene;

  TargetsIT(Stack stack) {
    scene = new Scene(stack, "targets", 1);
  }

  @BeforeAll
  void start() {
    scene.mysql(
        "CREATE TABLE bystander (id INT AUTO_INCREMENT PRIMARY KEY)",
        "CREATE TABLE inherited (id INT PRIMARY KEY, state VARCHAR(9) NOT NULL, day DATE NOT NULL, n SMALLINT NOT NULL)",
        "INSERT INTO inherited VALUES (1, 'new', '2024-01-05', 1), (2, 'new', '2024-02-05', 2), (3, 'paid', '2024-03-05', 3), (4, 'paid', '2024-04-05', 4)");
    scene.clickhouse("CREATE DATABASE $db ENGINE = Atomic");
    scene.clickhouse(
        """
        CREATE TABLE $db.inherited (
          n Nullable(Int64), id Int64, state LowCardinality(String), day Date32,
          origin String DEFAULT 'mysql', ver UInt64, gone UInt8)
        ENGINE = ReplacingMergeTree(ver, gone) PARTITION BY toYYYYMM(day) ORDER BY (state, id)
        """);
    // A stale row, a row under a stale sorting key, one wrongly deleted, and one that is stray.
    scene.clickhouse(
        """
        INSERT INTO $db.inherited (id, state, day, n, ver, gone) VALUES
          (1, 'new', '2024-01-05', -1, 2000000000000000001, 0),
          (2, 'old', '2023-02-05', 2, 2000000000000000002, 0),
          (3, 'paid', '2024-03-05', 3, 2000000000000000007, 1),
          (99, 'new', '2024-01-05', 9, 2000000000000000005, 0)
        """);
    scene.cluster.start();
  }

  @AfterAll
  void stop() {
    scene.close();
  }

  @Test
  void anExistingTargetIsUsedAsItIs() {
    String rows = "SELECT id, state, day, n, origin FROM $db.inherited FINAL ORDER BY id";
    assertThat(scene.select(rows))
        .containsExactly(
            "1 new 2024-01-05 1 mysql",
            "2 new 2024-02-05 2 mysql",
            "3 paid 2024-03-05 3 mysql",
            "4 paid 2024-04-05 4 mysql");

    scene.mysql(
        "UPDATE inherited SET state = 'paid' WHERE id = 1",
        "UPDATE inherited SET day = '2025-06-01' WHERE id = 2",
        "UPDATE inherited SET n = -30 WHERE id = 3",
        "DELETE FROM inherited WHERE id = 4",
        "INSERT INTO inherited VALUES (5, 'new', '2024-01-09', 5)");
    scene.cluster.awaitCaughtUp();

    String[] expected = {
      "1 paid 2024-01-05 1 mysql",
      "2 new 2025-06-01 2 mysql",
      "3 paid 2024-03-05 -30 mysql",
      "5 new 2024-01-09 5 mysql"
    };
    assertThat(scene.select(rows)).containsExactly(expected);
    // Merges never cross partitions, so the old partition needs a delete of its own.
    assertThat(scene.select(rows + " SETTINGS do_not_merge_across_partitions_select_final = 1"))
        .containsExactly(expected);
    assertThat(
            scene.select(
                "SELECT partition_key, sorting_key FROM system.tables WHERE database = '$db' AND name = 'inherited'"))
        .containsExactly("toYYYYMM(day) state, id");
  }

  @Tag("long")
  @Test
  void aValueThatATargetCannotHoldHaltsItsTableUntilTheTargetIsMended() {
    scene.clickhouse(
        "CREATE TABLE $db.narrow (id Int32, n Int8, _version UInt64, is_deleted UInt8)"
            + " ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY id");
    scene.cluster.baton("pause").expect(0);
    scene.mysql(
        "CREATE TABLE narrow (id INT PRIMARY KEY, n BIGINT NOT NULL)",
        "INSERT INTO narrow VALUES (1, 5)");
    assertThat(scene.cluster.baton("check").out())
        .contains("only some of the values that MySQL allows in n");
    scene.cluster.baton("resume").expect(0);
    scene.cluster.awaitCaughtUp();
    scene.mysql("INSERT INTO narrow VALUES (2, 5000000000)");

    Problem problem = scene.awaitHalted("narrow", "TARGET_REJECTS");
    assertThat(problem.getMessage()).contains("n is Int8, which can't hold one of its values");
    requireOthersToStream();
    assertThat(scene.select("SELECT id, n FROM $db.narrow FINAL")).containsExactly("1 5");

    scene.clickhouse("ALTER TABLE $db.narrow MODIFY COLUMN n Int64");
    scene.resync("narrow");
  }

  @Test
  void resyncRemovesAStrayRowAndRestoresAMissingOne() {
    create("damaged");
    scene.clickhouse("INSERT INTO $db.damaged VALUES (99, 0, 1, 0)");
    scene.clickhouse("ALTER TABLE $db.damaged DELETE WHERE id = 1 SETTINGS mutations_sync = 2");
    Comparison damage = Checker.of(scene.stack).compare(scene.name, "damaged");
    assertThat(List.of(damage.stray(), damage.missing())).containsExactly(1L, 1L);

    scene.resync("damaged");
  }

  @Tag("long")
  @Test
  void aCopyWhoseLastDeleteCannotRunSaysWhy() {
    create("jammed");
    scene.clickhouse("INSERT INTO $db.jammed VALUES (99, 0, 1, 0)");
    scene.clickhouse(
        "ALTER TABLE $db.jammed DELETE WHERE throwIf(id > 0, 'out of order') SETTINGS mutations_sync = 0");

    scene.cluster.baton("resync", "targets.jammed").expect(0);

    assertThat(
            scene
                .problemsOf(scene.cluster.awaitProblem("COPY_FAILING"), "jammed")
                .get(0)
                .getMessage())
        .contains("out of order");
    scene.clickhouse("KILL MUTATION WHERE database = '$db' AND command LIKE '%throwIf%'");
    scene.requireEqual("jammed");
  }

  @Test
  void aDroppedTargetHaltsOnlyItsTable() {
    create("dropped");
    scene.clickhouse("DROP TABLE $db.dropped SYNC");
    scene.mysql(
        "BEGIN", "INSERT INTO dropped VALUES (3, 30)", "INSERT INTO bystander VALUES ()", "COMMIT");

    assertThat(scene.awaitHalted("dropped", "TARGET_REJECTS").getFix())
        .contains("baton resync targets.dropped");
    requireOthersToStream();

    scene.resync("dropped");
  }

  @Test
  void aConstraintHaltsOnlyItsTable() {
    create("guarded");
    scene.clickhouse("ALTER TABLE $db.guarded ADD CONSTRAINT modest CHECK n < 100");
    scene.mysql("UPDATE guarded SET n = 100 WHERE id = 1");

    assertThat(scene.awaitHalted("guarded", "TARGET_REJECTS").getMessage()).contains("modest");
    scene.mysql("DELETE FROM guarded WHERE id = 2");
    requireOthersToStream();

    scene.clickhouse("ALTER TABLE $db.guarded DROP CONSTRAINT modest");
    scene.resync("guarded");
  }

  @Tag("long")
  @Test
  void rowsThatAreRefusedJustBeforeARenameHaltTheNewName() {
    create("drafts");
    scene.clickhouse("ALTER TABLE $db.drafts ADD CONSTRAINT modest CHECK n < 100");
    try (Hold refusal = scene.traps().holdAnswer(Wire.into("drafts"));
        Trap planning = scene.traps().watch(containing("FROM system.columns", "'books'"))) {
      scene.mysql("UPDATE drafts SET n = 100 WHERE id = 1", "RENAME TABLE drafts TO books");
      refusal.await();
      planning.await();
      String unused = refusal.release();
    }

    assertThat(scene.awaitHalted("books", "TARGET_REJECTS").getFix())
        .contains("baton resync targets.books");
    assertThat(scene.state(scene.cluster.awaitProblem("TARGET_REJECTS"), "drafts")).isEmpty();
    Await.until("the rename", () -> scene.select("EXISTS TABLE $db.books").equals(List.of("1")));
    scene.clickhouse("ALTER TABLE $db.books DROP CONSTRAINT modest");
    scene.cluster.baton("wait").expect(0);
    scene.requireEqual("books");
  }

  @Test
  void aViewThatCannotParseAValueHaltsOnlyItsTable() {
    create("parsed");
    scene.clickhouse(
        "CREATE MATERIALIZED VIEW $db.addresses ENGINE = Null AS SELECT toIPv4(toString(n)) AS address FROM $db.parsed");
    scene.mysql("UPDATE parsed SET n = 11 WHERE id = 1");

    assertThat(scene.awaitHalted("parsed", "TARGET_REJECTS").getMessage()).contains("IPv4");
    requireOthersToStream();

    scene.clickhouse("DROP VIEW $db.addresses");
    scene.resync("parsed");
  }

  @Test
  void aNewTableAndItsTruncationAreFollowed() {
    create("emptied");

    scene.mysql(
        "INSERT INTO emptied VALUES (3, 30)",
        "TRUNCATE emptied",
        "INSERT INTO emptied VALUES (2, 21), (4, 40)");

    scene.requireEqual("emptied");
    assertThat(scene.select("SELECT id, n FROM $db.emptied FINAL ORDER BY id"))
        .containsExactly("2 21", "4 40");
  }

  @Test
  void oddNamesStayNamesInTheCopyTheStreamAndTheLedger() {
    String table = "it's `a`.b\\c ?; -- 名";
    String quoted = MySql.quote(table);
    scene.mysql(
        "CREATE TABLE "
            + quoted
            + " (`k'``?` INT PRIMARY KEY, `{p:String}` INT, `a\\b` INT, `FORMAT Null` INT, `_version` INT, `is_deleted` INT)",
        "INSERT INTO "
            + quoted
            + " VALUES (1, 2, 3, 4, 5, 1), (2, 2, 3, 4, 5, 1), (3, 2, 3, 4, 5, 1)");
    scene.requireEqual(table);

    scene.mysql(
        "UPDATE " + quoted + " SET `k'``?` = 10, `_version` = 0 WHERE `k'``?` = 1",
        "DELETE FROM " + quoted + " WHERE `k'``?` = 2");
    scene.requireEqual(table);
    scene.resync(table);
  }

  private void create(String table) {
    scene.mysql(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT NOT NULL)",
        "INSERT INTO " + table + " VALUES (1, 10), (2, 20)");
    scene.requireEqual(table);
  }

  private void requireOthersToStream() {
    scene.mysql("INSERT INTO bystander VALUES ()");
    scene.requireEqual("bystander");
  }

  @Tag("long")
  @Test
  void aTargetThatIsEmptiedDuringItsSnapshotIsRefilled(Stack stack) {
    try (Scene slow = new Scene(stack, "emptied_early", 1)) {
      VerifyIT.create(slow, "t", 2000);
      slow.cluster.set("snapshot.max.threads", "1").set("buffer.max.bytes", "4096");
      AtomicInteger inserts = new AtomicInteger();
      try (Dam later =
          new Dam(slow.traps(), Wire.copiedInto("t").and(it -> inserts.incrementAndGet() > 2))) {
        slow.cluster.launch();
        later.await();
        Trap looks = slow.traps().watch(Request.containing("argMax(oldest"));
        Await.until("the leader to see the rows", () -> looks.hits() > 1);
        assertThat(slow.select("SELECT count() > 0 FROM $db.t")).containsExactly("1");
        slow.clickhouse("TRUNCATE TABLE $db.t");
        Await.until("the leader to notice", () -> !slow.history("MENDED").isEmpty());
      }
      slow.requireEqual("t");
    }
  }
}
