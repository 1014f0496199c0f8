package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.MySqlReplica;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.SourceKind;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.Table;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions on MariaDB and without GTIDs: what moves them, and what makes them void. */
@ExtendWith(Servers.class)
@OneServer
@Tag("long")
class SourcePositionsIT {
  private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, n INT)";

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "5.7-nogtid", "8.4-nogtid"})
  void skipAndPositionSetTakeAPlaceInTheBinlog(String source, Stack stack) {
    try (Scene scene = scene("moved", source, stack)) {
      scene.mysql(TABLE);
      Cluster cluster = scene.cluster.start();
      cluster.baton("pause").expect(0);
      scene.mysql("INSERT INTO t VALUES (1, 1)");
      String skipped = scene.transaction("INSERT INTO t VALUES (2, 2)");
      scene.mysql("INSERT INTO t VALUES (3, 3)");
      cluster.baton("skip", "--yes", skipped).expect(0);
      cluster.baton("resume").expect(0);
      assertThat(ids(scene)).containsExactly("1", "3");

      cluster.baton("pause").expect(0);
      scene.mysql("INSERT INTO t VALUES (4, 4)");
      List<String> end = stack.mysql().binlogEnd();
      scene.mysql("INSERT INTO t VALUES (5, 5)");
      assertThat(
              cluster
                  .baton(
                      "position",
                      "set",
                      "--yes",
                      "--gtids",
                      end.get(0) + ":" + (Long.parseLong(end.get(1)) + 100))
                  .expect(2)
                  .err())
          .contains("is within the transaction");
      cluster.baton("position", "set", "--yes", "--gtids", end.get(0) + ":" + end.get(1)).expect(0);
      cluster.baton("resume").expect(0);
      assertThat(ids(scene)).containsExactly("1", "3", "5");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "5.7-nogtid", "8.4"})
  void anImportGoesOnFromTheTransactionAtTheConnectorsOffset(String source, Stack stack) {
    try (Scene scene = scene("imported", source, stack)) {
      scene.mysql(TABLE, "INSERT INTO t VALUES (1, 1)");
      Connector connector = new Connector(scene);
      connector.target("t", "id Int32, n Nullable(Int32)", "id", "1, 1, 7");
      List<String> end = stack.mysql().binlogEnd();
      scene.mysql("INSERT INTO t VALUES (2, 2)", "INSERT INTO t VALUES (3, 3)");
      // It names the second event of the transaction that it was reading.
      String second =
          stack
              .mysql()
              .rows("SHOW BINLOG EVENTS IN '%s' FROM %s LIMIT 2".formatted(end.get(0), end.get(1)))
              .get(1)
              .get(1);
      connector.store(
          "{\"file\":\"%s\",\"pos\":%s,\"row\":1,\"event\":2}".formatted(end.get(0), second));

      assertThat(scene.cluster.baton("import").expect(0).out()).contains("2 transactions behind");
      scene.cluster.start();
      assertThat(ids(scene)).containsExactly("1", "2", "3");
      assertThat(scene.select("SELECT _version FROM $db.t FINAL WHERE id = 1"))
          .containsExactly("7");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "5.7", "5.7-nogtid", "8.4-nogtid"})
  void aResetBinlogIsNoticedThoughItHasGrownPastThePosition(String source, Stack stack) {
    try (Scene scene = scene("reset", source, stack)) {
      scene.mysql(TABLE, stack.mysql().resetStatement());
      scene.cluster.start();
      scene.mysql("INSERT INTO t VALUES (1, 1)");
      scene.cluster.awaitCaughtUp();
      scene.cluster.stop();
      // These servers tell a transaction's time to the second.
      scene.mysql(
          "DO SLEEP(1)",
          stack.mysql().resetStatement(),
          "INSERT INTO t VALUES (2, 2)",
          "INSERT INTO t VALUES (3, 3)");
      requireResync(scene, scene.cluster.expectError("SOURCE_LACKS_TRANSACTIONS").launch());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "8.4-nogtid"})
  void anotherServerBehindTheSameNameIsNoticed(String source, Stack stack) {
    try (Scene scene = scene("replaced", source, stack)) {
      scene.mysql(TABLE);
      scene.cluster.expectError("SOURCE_LACKS_TRANSACTIONS").start();
      scene.mysql("INSERT INTO t VALUES (1, 1)");
      scene.cluster.awaitCaughtUp();
      scene.cluster.links().mysql().refuse();
      ((NativeStack) stack).replaceMySql();
      stack.mysql().execute("CREATE DATABASE " + scene.name);
      scene.mysql(TABLE, "DO SLEEP(1)");
      for (int id = 2; id < 200; id++) {
        scene.mysql("INSERT INTO t VALUES (%d, 0)".formatted(id), "FLUSH BINARY LOGS");
      }
      scene.cluster.links().mysql().pass();
      requireResync(scene, scene.cluster);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "5.7-nogtid"})
  void aPurgedFileHaltsTheStream(String source, Stack stack) {
    try (Scene scene = scene("purged", source, stack)) {
      scene.mysql(TABLE);
      scene.cluster.start().stop();
      scene.mysql("INSERT INTO t VALUES (1, 1)");
      String file = stack.mysql().rotateBinlog();
      Await.until(
          "the purge",
          () -> {
            stack.mysql().execute("PURGE BINARY LOGS TO '" + file + "'");
            return stack.mysql().value("SHOW BINARY LOGS").equals(file);
          });
      scene.cluster.expectError("BINLOG_PURGED").launch();
      scene.awaitHalted("BINLOG_PURGED");
      scene.cluster.baton("resync", "--all").expect(0);
      scene.requireEqual("t");
    }
  }

  /**
   * A semi-synchronous source that has no replica holds a commit between its binlog and its tables.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mariadb    | SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC",
        "8.0-nogtid | INSTALL PLUGIN rpl_semi_sync_master SONAME 'semisync_master.so'"
      })
  void noSnapshotStartsBeforeTheTablesShowACommitThatTheStreamHasBrought(
      String source, String setUp, Stack stack) {
    try (Scene scene = scene("unfinished", source, stack)) {
      scene.mysql(TABLE, "INSERT INTO t VALUES (1, 1)");
      scene.cluster.start();
      // The first update has the foreign keys read, which would wait for the commit too.
      scene.mysql("UPDATE t SET n = 0");
      scene.cluster.awaitCaughtUp();
      scene.mysql(
          setUp,
          "SET GLOBAL rpl_semi_sync_master_timeout = 8000, GLOBAL rpl_semi_sync_master_enabled = ON");
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(() -> scene.mysql("UPDATE t SET n = 2"));
      Await.until(
          "the update to be streamed",
          () -> scene.select("SELECT n FROM $db.t FINAL").equals(List.of("2")));
      assertThat(stack.mysql().value("SELECT n FROM " + scene.name + ".t"))
          .as("before the commit ends")
          .isEqualTo("0");
      ResyncRequest resync = ResyncRequest.newBuilder().addTables(scene.name + ".t").build();
      assertThatThrownBy(() -> scene.cluster.leader().call(api -> api.resync(resync)))
          .hasMessageContaining("commits that it doesn't finish");
      commit.join();
      scene.cluster.leader().call(api -> api.resync(resync));
      scene.mysql("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
      scene.requireEqual("t");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUpgradeOfTheSourceNeedsNoSnapshot(boolean gtids, Stack stack) {
    String suffix = gtids ? "" : "-nogtid";
    try (Scene scene = scene("upgraded", "5.7" + suffix, stack)) {
      scene.cluster.start();
      scene.mysql(
          "CREATE TABLE t (id INT(11) PRIMARY KEY, name VARCHAR(9) CHARSET utf8, at TIMESTAMP, doc JSON, twice INT AS (id * 2), shape GEOMETRYCOLLECTION)",
          "INSERT INTO t (id, name, doc) VALUES (1, 'é', '[1]')");
      scene.cluster.awaitCaughtUp();
      scene.cluster.baton("pause").expect(0);
      scene.mysql("INSERT INTO t (id) VALUES (2)", "ALTER TABLE t ADD n INT");
      ((NativeStack) stack).upgrade(SourceKind.parse("8.0" + suffix));
      scene.mysql("INSERT INTO t (id, name) VALUES (3, 'ß')");
      scene.cluster.baton("resume").expect(0);
      scene.requireEqual("t");
      scene.cluster.baton("verify").expect(0);
      assertThat(scene.select("SELECT count(), sum(_version % 2) FROM $db.t FINAL"))
          .containsExactly("3 0");
    }
  }

  @Test
  void aDropThatFailedOnMySql57RemovesOnlyTheTablesThatAreGone(Stack stack) {
    try (Scene scene = scene("undropped", "5.7", stack)) {
      scene.mysql(
          TABLE,
          "CREATE TABLE other LIKE t",
          "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES t (id))",
          "INSERT INTO t VALUES (1, 1)");
      scene.cluster.start();
      assertThatThrownBy(() -> scene.mysql("DROP TABLE other, t"))
          .hasMessageContaining("foreign key");

      scene.requireEqual("t");
      assertThat(scene.select("SHOW TABLES FROM $db")).containsExactly("child", "t");
    }
  }

  @Test
  void aReplicaWithoutGtidsCanBeTheSource(Stack stack) {
    try (Scene scene = scene("replica", "8.4-nogtid", stack);
        MySqlReplica replica = MySqlReplica.start((NativeStack) stack)) {
      stack.mysql().execute("CREATE DATABASE IF NOT EXISTS " + scene.name);
      scene.mysql(TABLE);
      scene
          .cluster
          .set("database.hostname", replica.mysql().server().address().toString())
          .launch();
      Await.until(
          "the table to stream",
          () ->
              scene
                  .cluster
                  .status()
                  .flatMap(it -> scene.state(it, "t"))
                  .equals(Optional.of(Table.State.STREAMING)));
      scene.mysql("INSERT INTO t VALUES (1, 1)");

      Await.until(
          "the row",
          () -> scene.select("SELECT id, _version % 2 FROM $db.t FINAL").equals(List.of("1 0")));
    }
  }

  private static Scene scene(String name, String source, Stack stack) {
    return new Scene(Servers.use(source, stack), name + "_" + source.replaceAll("\\W", ""), 1);
  }

  private static void requireResync(Scene scene, Cluster cluster) {
    scene.awaitHalted("SOURCE_LACKS_TRANSACTIONS");
    cluster.baton("resync", "--all").expect(0);
    scene.requireEqual("t");
  }

  private static List<String> ids(Scene scene) {
    scene.cluster.awaitCaughtUp();
    return scene.select("SELECT id FROM $db.t FINAL ORDER BY id");
  }
}
