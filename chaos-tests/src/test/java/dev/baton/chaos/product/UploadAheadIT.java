package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.Table;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large block is uploaded while the one before it is inserted, and never overtakes that. */
@ExtendWith(Servers.class)
@OneServer
@Tag("long")
class UploadAheadIT {
  private static final int BLOCKS = 6;
  private static final int ROWS = 1000;

  @Test
  void aLeaderKilledWithTwoBlocksUnderWayLosesAndRepeatsNothing(Stack stack) {
    try (Scene scene = new Scene(stack, "ahead_kill", 2)) {
      streamBacklog(scene, 0.7);
      awaitTwoInserts(scene);
      scene.cluster.leader().kill();
      requireOnceAndInOrder(scene);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "lz4"})
  void anUploadIsCancelledWhenTheBlockBeforeItIsSpooled(String compression, Stack stack) {
    try (Scene scene = new Scene(stack, "ahead_" + compression, 1)) {
      scene.cluster.set("compression.type", compression);
      streamBacklog(scene, 2.9);
      awaitTwoInserts(scene);
      scene.cluster.await(
          "t to fall behind",
          now -> scene.state(now, "t").equals(Optional.of(Table.State.CATCHING_UP)));
      requireOnceAndInOrder(scene);
      assertThat(scene.cluster.leader().metric("baton_insert_failures_total")).isZero();
      assertThat(scene.cluster.leader().log().text()).doesNotContain("Inserts move");
    }
  }

  /** Each block has 3 MB, and its view takes so many seconds. */
  private static void streamBacklog(Scene scene, double seconds) {
    scene.mysql("CREATE TABLE t (id INT PRIMARY KEY, noise BLOB)");
    // A proxy of the tests would wait for each whole request.
    scene.cluster.set("clickhouse.server.urls", scene.stack.clickhouse().server().address().url());
    scene.cluster.set("buffer.max.bytes", "4000000").start();
    scene.clickhouse(
        "CREATE TABLE $db.seen (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 100");
    // Its parts then keep the numbers that they were inserted under.
    scene.clickhouse("SYSTEM STOP MERGES $db.seen");
    scene.clickhouse(
        "CREATE MATERIALIZED VIEW $db.v TO $db.seen AS SELECT id FROM $db.t WHERE sleep(%s) = 0"
            .formatted(seconds));
    scene.cluster.leader().call(api -> api.pause(PauseRequest.getDefaultInstance()));
    for (int block = 0; block < BLOCKS; block++) {
      scene.mysql(
          "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT %d + i, CONCAT(RANDOM_BYTES(1000), RANDOM_BYTES(1000), RANDOM_BYTES(1000)) FROM n"
              .formatted(ROWS, block * ROWS));
    }
    scene.cluster.leader().call(api -> api.resume(ResumeRequest.getDefaultInstance()));
  }

  private static void awaitTwoInserts(Scene scene) {
    String sql =
        "SELECT count() FROM system.processes WHERE query_kind = 'Insert' AND query LIKE '%%%s%%'"
            .formatted(scene.name);
    Await.until("two inserts at once", () -> scene.stack.clickhouse().number(sql) == 2);
  }

  private static void requireOnceAndInOrder(Scene scene) {
    scene.requireEqual("t");
    assertThat(scene.select("SELECT count(), uniqExact(id) FROM $db.seen"))
        .containsExactly(BLOCKS * ROWS + " " + BLOCKS * ROWS);
    assertThat(scene.select("SELECT id FROM $db.seen ORDER BY _block_number, id"))
        .isEqualTo(scene.select("SELECT id FROM $db.seen ORDER BY id"));
  }
}
