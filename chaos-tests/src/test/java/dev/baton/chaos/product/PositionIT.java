package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.Problem;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.Status;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** A position that is unusual, or that the source or the ledger no longer bears out. */
@ExtendWith(Servers.class)
@OneServer
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PositionIT {
  private final Scene scene;
  private final Cluster cluster;
  private final MySql mysql;

  PositionIT(Stack stack) {
    scene = new Scene(stack, "positions", 1);
    cluster = scene.cluster;
    mysql = stack.mysql();
  }

  @BeforeAll
  void create() {
    scene.mysql(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT)", "INSERT INTO t VALUES ()");
  }

  @BeforeEach
  void start() {
    cluster.start();
  }

  @AfterAll
  void stop() {
    try {
      scene.close();
    } finally {
      // Other tests read this server with tools that don't know tagged GTIDs.
      mysql.execute(mysql.resetStatement());
    }
  }

  @Test
  void taggedGtidsStreamAndSurviveARestart() {
    assumeFalse(mysql.isBefore84(), "MySQL 8.0 has no tagged GTIDs");
    String tagged =
        scene.transaction("SET gtid_next = 'AUTOMATIC:blue'", "INSERT INTO t VALUES ()");
    assertThat(scene.requireEqual("t").getPosition().getGtids()).contains(":blue:");
    long version = Long.parseLong(scene.ledger("version"));

    cluster.stop();
    scene.mysql("SET gtid_next = 'AUTOMATIC:blue'", "INSERT INTO t VALUES ()");
    scene.mysql("SET gtid_next = 'AUTOMATIC:a_2'", "INSERT INTO t VALUES ()");
    scene.mysql("INSERT INTO t VALUES ()");
    cluster.start();

    assertThat(tagged).contains(":blue:");
    scene.requireEqual("t");
    assertThat(Long.parseLong(scene.ledger("version")))
        .as("the counter, three rows on")
        .isEqualTo(version + 3 * 2);
  }

  @Test
  void aPurgedBinlogHaltsTheStreamUntilAllIsCopied() {
    whilePaused(
        () -> {
          String lost = scene.transaction("UPDATE t SET n = 1");
          // A file that a reader still has open is not purged.
          Await.until("the purge", () -> mysql.isSubset(lost, purgeBinlog()));
        });

    assertThat(scene.awaitHalted("BINLOG_PURGED").getFix()).contains("baton resync --all");

    resyncAll();
  }

  @Test
  void aSourceThatLacksAppliedTransactionsHaltsTheStreamUntilAllIsCopied() {
    String backup = mysql.position();
    String lost = scene.transaction("INSERT INTO t VALUES (-1, 0)");
    scene.requireEqual("t");

    whilePaused(
        () ->
            scene.mysql(
                "DELETE FROM t WHERE id = -1",
                mysql.resetStatement(),
                "SET GLOBAL gtid_purged = '" + backup + "'"));

    assertThat(scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS").getMessage()).contains(lost);

    resyncAll();
  }

  @Test
  void aGtidThatIsUsedAgainHaltsTheStream() {
    String backup = mysql.position();
    String lost = scene.transaction("INSERT INTO t VALUES (-2, 0)");
    scene.requireEqual("t");

    whilePaused(
        () ->
            restore(
                backup,
                "DELETE FROM t WHERE id = -2",
                "INSERT INTO t VALUES ()",
                "INSERT INTO t VALUES ()"));

    assertThat(scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS").getMessage())
        .contains("another transaction as " + lost);
    resyncAll();
  }

  @Test
  @Tag("long")
  void soDoesOneWhoseRowsOnlyASnapshotHasBrought() {
    cluster.stop();
    scene.clickhouse("DELETE FROM baton.state WHERE name = 'positions'");
    String backup = mysql.position();
    scene.mysql("INSERT INTO t VALUES (-3, 0)");
    cluster.start().stop();

    restore(backup, "DELETE FROM t WHERE id = -3", "INSERT INTO t VALUES ()");

    assertThat(Checked.by(cluster, 1).lines())
        .anyMatch(line -> line.startsWith("ERROR SOURCE_LACKS_TRANSACTIONS"));
    cluster.launch().baton("wait").expect(1);
    scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS");
    resyncAll();
  }

  /**
   * The second time, the new binlog file has the old one's name, and MySQL keeps the connection.
   */
  @Test
  @Tag("long")
  void aResetUnderTheStreamIsNoticed() {
    mysql.rotateBinlog();
    for (int id : new int[] {-4, -5}) {
      scene.mysql("UPDATE t SET n = RAND() * 1e9");
      String backup = mysql.position();
      scene.mysql("INSERT INTO t VALUES (" + id + ", 0)");
      scene.requireEqual("t");

      restore(backup, "DELETE FROM t WHERE id = " + id, "INSERT INTO t VALUES ()");

      scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS");
      resyncAll();
    }
  }

  @Test
  @Tag("long")
  void whenNeededResyncsOnceADumpIsLoaded() throws SQLException {
    cluster.stop();
    cluster.set("snapshot.mode", "when_needed").start();
    try (Connection connection = mysql.connect();
        Statement dump = connection.createStatement()) {
      dump.execute("SET sql_log_bin = 0; SET GLOBAL gtid_purged = CONCAT('+', UUID(), ':1-9')");
      cluster.await(
          "the resync to wait for the dump",
          status -> {
            // The stream is never idle, and neither is the dump.
            scene.mysql("INSERT INTO t VALUES ()");
            insertRow(dump);
            return Scene.problem(status, "BINLOG_PURGED")
                .filter(it -> it.getFix().contains("with the binlog off"))
                .isPresent();
          });
      insertRow(dump);
    } finally {
      cluster.unset("snapshot.mode");
    }

    cluster.baton("wait").expect(0);

    scene.requireEqual("t");
    assertThat(scene.history("RESYNC"))
        .anyMatch(event -> event.getDetail().contains("no longer has"));
    cluster.stop();
  }

  @Test
  @Tag("long")
  void aGtidSetOfHalfAMegabyteSurvivesACrashWithPendingBatches() {
    String before = mysql.position();
    String gaps =
        LongStream.range(10_000_000, 10_025_000)
            .mapToObj(n -> n + "0-" + n + "5")
            .collect(Collectors.joining(":"));
    mysql.execute("SET GLOBAL gtid_purged = '+" + UUID.randomUUID() + ":" + gaps + "'");
    try {
      scene.awaitHalted("BINLOG_PURGED");
      resyncAll();

      Node leader = cluster.leader();
      Hold insert = scene.traps().holdRequest(Wire.STREAMED);
      scene.mysql("INSERT INTO t VALUES ()");
      insert.await();
      leader.kill();
      insert.drop();
      assertThat(scene.ledger("pending")).contains("digest").hasSizeLessThan(5000);
      cluster.launch();
      scene.mysql("INSERT INTO t VALUES ()");

      assertThat(Scene.problem(scene.requireEqual("t"), "REPLAY_ABANDONED")).isEmpty();
    } finally {
      restore(before, "DO 0");
    }
    scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS");
    resyncAll();
  }

  @Test
  void aLagOverHalfTheRetentionIsShownWhileItLasts() {
    String retention = mysql.value("SELECT @@binlog_expire_logs_seconds");
    try {
      try (Dam unused = new Dam(scene.traps(), Wire.STREAMED_OR_SPOOLED)) {
        scene.mysql("INSERT INTO t VALUES ()");
        Status lagging = cluster.await("a lag", status -> status.getPosition().getLagSeconds() > 1);
        assertThat(Scene.problem(lagging, "BINLOG_RETENTION")).isEmpty();

        mysql.execute("SET GLOBAL binlog_expire_logs_seconds = 4");

        assertThat(cluster.awaitProblem("BINLOG_RETENTION").getPosition().getLagSeconds())
            .isGreaterThanOrEqualTo(2);
      }
      scene.requireEqual("t");
      cluster.await(
          "the warning to go", status -> Scene.problem(status, "BINLOG_RETENTION").isEmpty());
    } finally {
      mysql.execute("SET GLOBAL binlog_expire_logs_seconds = " + retention);
    }
  }

  /** The table is shaped as RDS documents it. A node looks for it as it connects. */
  @Test
  void onRdsItsOwnRetentionCounts() {
    try {
      mysql.execute(
          "SET sql_log_bin = 0",
          "CREATE TABLE mysql.rds_configuration (name VARCHAR(100), value VARCHAR(100))",
          "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)");
      cluster.links().mysql().cut();

      assertThat(cluster.awaitProblem("BINLOG_RETENTION").getProblemsList())
          .anyMatch(problem -> problem.getFix().contains("binlog retention hours"));

      mysql.execute("SET sql_log_bin = 0", "UPDATE mysql.rds_configuration SET value = 24");
      cluster.await(
          "the warning to go", status -> Scene.problem(status, "BINLOG_RETENTION").isEmpty());
    } finally {
      mysql.execute("SET sql_log_bin = 0", "DROP TABLE IF EXISTS mysql.rds_configuration");
    }
  }

  @Test
  void aPendingBatchThatCannotBeRebuiltIsGivenUpAndItsTableCopied() {
    Node leader = cluster.leader();
    Hold insert = scene.traps().holdRequest(Wire.STREAMED);
    scene.mysql("INSERT INTO t VALUES (), ()");
    String token = insert.await().parameters().get(Wire.TOKEN);
    leader.kill();
    insert.drop();
    scene.editLedger("pending = replaceOne(pending, '\"digest\":\"', '\"digest\":\"0')");
    Trap inserts = scene.traps().watch(Wire.STREAMED);

    cluster.start();
    scene.mysql("INSERT INTO t VALUES ()");

    assertThat(Scene.problem(scene.requireEqual("t"), "REPLAY_ABANDONED").map(Problem::getMessage))
        .hasValueSatisfying(message -> assertThat(message).contains("positions.t"));
    assertThat(inserts.caught()).isNotEmpty().noneMatch(Request.containing(token));
  }

  @Test
  void aLedgerOfANewerFormatIsRefusedAndLeftAsItIs() {
    cluster.stop();
    scene.editLedger("format = format + 1");
    String row = scene.ledger("*");
    scene.mysql("INSERT INTO t VALUES ()");
    Node node = cluster.node("n1");
    try (Trap writes =
        scene.traps().watch(Wire.LEDGER_WRITE.or(Request.containing("INSERT INTO")))) {
      node.start();

      assertThat(scene.awaitHalted("FORMAT_TOO_NEW").getMessage())
          .contains("the ledger has format");
      node.stop();
      assertThat(writes.caught()).isEmpty();
      assertThat(scene.ledger("*")).isEqualTo(row);
    } finally {
      scene.editLedger("format = format - 1");
    }
  }

  /** Takes the server back to a backup, by a statement that is not logged, and then goes on. */
  private void restore(String backup, String undo, String... afterwards) {
    scene.mysql(
        "SET sql_log_bin = 0",
        undo,
        mysql.resetStatement(),
        "SET GLOBAL gtid_purged = '" + backup + "'",
        "SET sql_log_bin = 1",
        afterwards.length == 0 ? "DO 0" : String.join(";", afterwards));
  }

  private static void insertRow(Statement session) {
    try {
      session.execute("INSERT INTO positions.t VALUES ()");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** A paused leader lets go of the binlog. */
  private void whilePaused(Runnable damage) {
    cluster.leader().call(api -> api.pause(PauseRequest.getDefaultInstance()));
    Await.until(
        "the leader to let go of the binlog",
        () ->
            mysql
                .rows(
                    "SELECT id FROM performance_schema.processlist WHERE command LIKE 'Binlog Dump%'")
                .isEmpty());
    damage.run();
    cluster.leader().call(api -> api.resume(ResumeRequest.getDefaultInstance()));
  }

  /** Returns the transactions that the binlog no longer has. */
  private String purgeBinlog() {
    mysql.execute("PURGE BINARY LOGS TO '" + mysql.rotateBinlog() + "'");
    return mysql.value("SELECT @@gtid_purged");
  }

  private void resyncAll() {
    cluster.baton("resync", "--all").expect(0);
    scene.requireEqual("t");
    scene.mysql("INSERT INTO t VALUES ()");
    scene.requireEqual("t");
  }
}
