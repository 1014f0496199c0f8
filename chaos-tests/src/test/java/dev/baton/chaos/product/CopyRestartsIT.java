package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.MySqlReplica;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.Generated;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.SetPositionRequest;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Copies that lose their leader, their transactions, their target's rows or their table's shape on
 * the way.
 */
@ExtendWith(Servers.class)
@Tag("long")
class CopyRestartsIT {
  /** A pattern for the name of the table that takes the snapshot of a target with views. */
  private static final String STAGING_TABLE = "stage_[^`]*";

  private static final int ROWS = 4000;

  /** Small enough that a copy has many ranges. */
  private static final String BLOCK_BYTES = "4096";

  @Test
  void aSuccessorReadsOnlyWhatIsNotRecordedThoughAnEarlyRangeStalled(Stack stack) {
    try (Scene scene = new Scene(stack, "copy_resumed", 2);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, ROWS, 1)) {
      // Without a first copy, the views are in place before the one that is asked for.
      Cluster cluster = scene.cluster.set("snapshot.mode", "no_data");
      cluster.set("buffer.max.bytes", "8192").start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();

      Hold stalled = scene.traps().holdRequest(Wire.copiedInto(STAGING_TABLE));
      long recorded;
      Dam cleanup;
      try (Dam later = damAfter(scene, STAGING_TABLE, 14)) {
        resync(scene, "orders");
        later.await();
        recorded = awaitRecorded(scene, 14);
        writer.awaitMore(200);
        Status held = cluster.await("the leader's view", status -> !status.getLeader().isEmpty());
        Table.Progress progress = held.getTables(0).getProgress();
        assertThat(progress.getRowsDone()).isEqualTo(recorded).isGreaterThan(ROWS / 5);
        assertThat(progress.getRowsEstimated()).isBetween(ROWS * 3L / 4, ROWS * 2L);
        assertThat(progress.getRowsPerSecond()).isPositive();
        assertThat(progress.getSecondsLeft()).isPositive();
        cluster.leader().kill();
        stalled.drop();
        cluster.await(
            "a successor that knows the progress",
            status ->
                status.getEpoch() > held.getEpoch()
                    && status.getTablesCount() > 0
                    && status.getTables(0).getProgress().getRowsDone() == recorded);
        cleanup = new Dam(scene.traps(), Request.containing("DROP TABLE", "stage_"));
      }

      try (cleanup) {
        cleanup.await();
        String stage =
            scene
                .select(
                    "SELECT name FROM system.tables WHERE name LIKE 'stage\\\\_%' ORDER BY metadata_modification_time DESC")
                .get(0);
        assertThat(
                scene.select(
                    "SELECT count() > 0, count() - uniqExact(id) FROM baton.`%s` WHERE `old ` = 0"
                        .formatted(stage)))
            .as("whether rows were read, and how many of them twice")
            .containsExactly("1 0");
      }
      cluster.awaitCaughtUp();
      writer.stop();
      scene.requireEqual("orders");
      views.requireExactlyOnce();
    }
  }

  @Test
  void aCopyStartsAgainOnceItsTransactionsAreLostOrThePositionIsSet(Stack stack) {
    try (Scene scene = new Scene(stack, "copy_again", 1)) {
      Generated.NARROW.create(stack.mysql(), scene.name, 1000, List.of("t"));
      scene.cluster.set("buffer.max.bytes", BLOCK_BYTES).set("snapshot.max.threads", "1").start();
      loseATransactionThatOnlyTheCopyHasSeen(scene);
      replaceFinishedRangesByADump(scene);
    }
  }

  @Test
  void aRowThatOnlyAnUnfinishedRangeHadSeenGoesWithItsServer(Stack stack) {
    assumeTrue(stack instanceof NativeStack, "A second MySQL needs the native stack");
    try (MySqlReplica replica = MySqlReplica.start((NativeStack) stack);
        Scene scene = new Scene(stack, "copy_promoted", 1)) {
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY, word VARCHAR(9))",
          "INSERT INTO t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 900) SELECT n, 'solid' FROM s");
      replica.awaitCaughtUp();
      replica.stopReplicating();
      Dam inserts = damAfter(scene, "t", 2);
      scene
          .cluster
          .set(
              "database.hostname",
              stack.mysql().server().address() + "," + replica.mysql().server().address())
          .set("buffer.max.bytes", BLOCK_BYTES)
          .set("snapshot.max.threads", "1")
          .set("compression.type", "none")
          .launch();
      awaitRecorded(scene, 2);
      Hold last = scene.traps().holdAnswer(Request.containing("phantom"));
      // The stream never gets to record the row, so only the copy writes it.
      scene.traps().fail(Wire.LEDGER_WRITE, 252, "not now");
      scene.mysql("INSERT INTO t VALUES (5000, 'phantom')");
      inserts.close();
      last.await();
      scene.cluster.leader().kill();
      stack.mysql().server().kill();
      try {
        replica.promote();
        scene.traps().close();

        scene.cluster.launch().awaitCaughtUp(replica.mysql());

        new Checker(replica.mysql(), stack.replicas()).requireEqual(scene.name);
      } finally {
        stack.heal();
      }
    }
  }

  @Test
  void schemaChangesThatTheReadersMeetBeforeTheStreamEndRight(Stack stack) {
    List<String> changes =
        List.of(
            "ALTER TABLE t0 MODIFY n VARCHAR(9) NOT NULL; UPDATE t0 SET n = 'text'",
            "ALTER TABLE t1 MODIFY id VARCHAR(9); UPDATE t1 SET id = CONCAT('k', id)",
            "ALTER TABLE t2 DROP n, ADD m INT NOT NULL DEFAULT 7",
            "ALTER TABLE t3 RENAME COLUMN n TO m",
            "ALTER TABLE t4 MODIFY n BIGINT NOT NULL; UPDATE t4 SET n = n << 32",
            "ALTER TABLE t5 DROP PRIMARY KEY, ADD PRIMARY KEY (n, id)",
            "ALTER TABLE t6 DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)",
            "TRUNCATE TABLE t7; INSERT INTO t7 VALUES (900, 1)",
            "RENAME TABLE t8 TO moved",
            "DROP TABLE t9");
    try (Scene scene = new Scene(stack, "copy_altered", 1)) {
      Generated.NARROW.create(stack.mysql(), scene.name, 1000, Generated.names(changes.size()));
      Dam inserts = damAfter(scene, "t[0-9]", 2);
      scene.cluster.set("buffer.max.bytes", BLOCK_BYTES).launch();
      inserts.await();
      try (Dam unused = new Dam(scene.traps(), Wire.LEDGER_WRITE)) {
        changes.forEach(scene::mysql);
        inserts.close();
        scene.cluster.await(
            "the readers to miss columns and tables",
            status ->
                Stream.of("t2", "t3", "t8", "t9")
                    .noneMatch(table -> scene.problemsOf(status, table).isEmpty()));
      }
      scene.cluster.awaitCaughtUp();
      Checker.of(stack).requireEqual(scene.name);
      scene.cluster.await("no problem", status -> status.getProblemsCount() == 0);
    }
  }

  private static void loseATransactionThatOnlyTheCopyHasSeen(Scene scene) {
    MySql mysql = scene.stack.mysql();
    String backup = mysql.position();
    Dam inserts = damAfter(scene, "t", 0);
    resync(scene, "t");
    inserts.await();
    Trap lost;
    int waiting;
    try (Dam ledger = new Dam(scene.traps(), Wire.LEDGER_WRITE)) {
      lost = scene.traps().fail(Wire.LEDGER_WRITE, 210, "its sender is dead");
      scene.mysql("INSERT INTO t VALUES (5000, 1)");
      ledger.await();
      inserts.close();
      Await.until("the copy to have read all", () -> isReadOut(scene));
      assertThat(scene.select("SELECT DISTINCT _version % 2 FROM $db.t WHERE id = 5000"))
          .containsExactly("1");
      scene.cluster.leader().kill();
      waiting = ledger.hits();
    }
    Await.until("the dead leader's writes to be lost", () -> lost.hits() >= waiting);
    scene.mysql(
        "DELETE FROM t WHERE id = 5000",
        mysql.resetStatement(),
        "SET GLOBAL gtid_purged = '" + backup + "'");
    scene.traps().close();
    scene.cluster.start();
    assertThat(Scene.problem(scene.requireEqual("t"), "REPLAY_ABANDONED")).isEmpty();
    scene.cluster.await("no problem", status -> status.getProblemsCount() == 0);
  }

  private static void replaceFinishedRangesByADump(Scene scene) {
    try (Dam later = damAfter(scene, "t", 3)) {
      resync(scene, "t");
      later.await();
      scene.clickhouse("TRUNCATE TABLE $db.t");
      scene.clickhouse("INSERT INTO $db.t VALUES (1, -1, 9000, 0), (-1, -1, 9000, 0)");
      String gtids = scene.stack.mysql().position();
      scene
          .cluster
          .leader()
          .call(api -> api.setPosition(SetPositionRequest.newBuilder().setGtids(gtids).build()));
    }
    scene.requireEqual("t");
  }

  private static Dam damAfter(Scene scene, String table, int inserts) {
    AtomicInteger seen = new AtomicInteger();
    return new Dam(
        scene.traps(), Wire.copiedInto(table).and(insert -> seen.incrementAndGet() > inserts));
  }

  private static void resync(Scene scene, String table) {
    ResyncRequest request = ResyncRequest.newBuilder().addTables(scene.name + "." + table).build();
    scene.cluster.leader().call(api -> api.resync(request));
  }

  /** Waits until so many ranges are recorded, and gives their rows. */
  private static long awaitRecorded(Scene scene, int ranges) {
    String sql =
        "SELECT JSONExtractUInt(progress, 'rows') FROM baton.schema_history_copies"
            + " WHERE cluster = '$db' AND finished = "
            + ranges;
    return Await.value(
        "recorded ranges",
        Await.PATIENCE,
        () -> scene.select(sql).stream().map(Long::valueOf).findFirst());
  }

  private static boolean isReadOut(Scene scene) {
    return !scene
        .select(
            """
            SELECT 1 FROM baton.schema_history_copies WHERE cluster = '$db'
            AND JSONLength(progress, 'left') = 0 AND JSONExtractUInt(progress, 'rows') = 1001
            """)
        .isEmpty();
  }
}
