package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Moving from Altinity's sink connector, whose tables are made here as its source says it makes
 * them.
 */
@ExtendWith(Servers.class)
@Tag("long")
class ImportIT {
  private static final String VERSION = "1900000000000000001";
  private static final String VALUES =
      "SELECT id, bytes, raw, b64, clock, utc, local, day, doc, real, flag, big FROM $db.kinds FINAL ORDER BY id";

  @Test
  void goesOnFromItsOffsetInItsEncodings(Stack stack) {
    try (Scene scene = new Scene(stack, "moved", 1)) {
      Cluster cluster = scene.cluster.set("database.connectionTimeZone", "America/Chicago");
      Connector connector = new Connector(scene);
      scene.mysql(
          """
          CREATE TABLE kinds (id BINARY(2) PRIMARY KEY, bytes BLOB, raw VARBINARY(9), b64 BLOB, clock TIME(2),
            utc DATETIME(3), local DATETIME, day DATE, doc JSON, `real` DOUBLE, flag BOOLEAN, big BIGINT UNSIGNED)""",
          """
          INSERT INTO kinds VALUES (x'0a01', x'cafe', 'ab', x'fbff', '01:02:03.5', '2024-07-01 12:00:00.125',
            '2024-07-01 12:00:00', '2024-07-01', '{"a": [1, "b c"]}', 0.1, 1, 7)""",
          "INSERT INTO kinds (id) VALUES (x'0a02')",
          "CREATE TABLE plain (id INT PRIMARY KEY, at DATETIME(3) NOT NULL, n INT)",
          "INSERT INTO plain VALUES (1, '9999-12-31', 1), (2, '2024-01-01', 2)",
          "CREATE TABLE bits (id INT PRIMARY KEY, b BIT(16) NOT NULL, twice INT AS (id * 2))",
          "INSERT INTO bits (id, b) VALUES (1, 0x4142)",
          "CREATE TABLE altered (id INT PRIMARY KEY)",
          "CREATE TABLE gone (id INT PRIMARY KEY)",
          "CREATE TABLE signed (id INT PRIMARY KEY, at DATETIME, never DATETIME); INSERT INTO signed VALUES (1, '2024-01-01', NULL)",
          "CREATE TABLE signless (id INT PRIMARY KEY); INSERT INTO signless VALUES (1)",
          "CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1)",
          "CREATE TABLE untargeted (id INT PRIMARY KEY)",
          "CREATE TABLE timed (at DATETIME PRIMARY KEY); INSERT INTO timed VALUES ('2024-03-10 02:30:00'), ('2024-03-10 03:30:00')");
      cluster.set("table.changelog.list", "moved.signed");
      String old = "_version UInt64) ENGINE = ReplacingMergeTree(_version) ORDER BY id";
      scene.clickhouse(
          "CREATE TABLE $db.signed (id Int32, at Nullable(DateTime64(0, 'UTC')), never Nullable(DateTime64(0, 'UTC')), sign Int8, "
              + old);
      scene.clickhouse(
          "INSERT INTO $db.signed VALUES (1, '2024-01-01 00:00:00', NULL, 1, 5), (2, NULL, NULL, -1, 6)");
      scene.clickhouse("CREATE TABLE $db.signless (id Int32, " + old);
      scene.clickhouse("INSERT INTO $db.signless VALUES (1, 5), (2, 6)");
      connector.target("timed", "at DateTime64(0, 'UTC')", "at", "'2024-03-10 08:30:00', 5");
      connector.target(
          "kinds",
          """
          id String, bytes Nullable(String) COMMENT 'a photo', raw Nullable(String), b64 Nullable(String), clock Nullable(String),
          utc Nullable(DateTime64(3, 'UTC')), local Nullable(DateTime64(0, 'America/Chicago')), day Nullable(Date),
          doc Nullable(String), real Nullable(Float32), flag Nullable(Bool), big Nullable(Int64)""",
          "id",
          """
          '0a01', 'cafe', 'ab', '+/8=', '01:02:03.500000', '2024-07-01 12:00:00.125', '2024-07-01 12:00:00',
          '2024-07-01', '{"a":[1,"b c"]}', 0.1, true, 7,"""
              + VERSION,
          "'0a02'," + " NULL,".repeat(11) + VERSION);
      // Versions that leave no room above have the table rebuilt.
      connector.target(
          "plain",
          "id Int32, at DateTime64(3, 'UTC'), n Nullable(Int32)",
          "id",
          "1, '2299-12-31 23:59:59.999', 1, 18446744073709551615",
          "2, '2024-01-01 00:00:00', 2, 5");
      connector.target(
          "bits", "id Int32, b String, twice Nullable(Int32) ALIAS id * 2", "id", "1, 'BA', 5");
      connector.target("altered", "id Int32", "id");
      connector.reach(stack.mysql().position());
      scene.mysql(
          """
          INSERT INTO kinds VALUES (x'0a03', x'00ff', 'cd', x'ff', '-01:00:00', '1000-01-01', '2024-01-01 06:00:00',
            '1960-01-01', '[1, 2]', 1e300, 5, 18446744073709551615)""",
          "DELETE FROM kinds WHERE id = x'0a02'",
          "UPDATE plain SET n = 20 WHERE id = 2",
          "INSERT INTO gone VALUES (1)",
          "DROP TABLE gone",
          "INSERT INTO altered VALUES (1)",
          "ALTER TABLE altered ADD c INT NOT NULL DEFAULT 4",
          "CREATE TABLE fresh (id INT PRIMARY KEY, bytes BLOB)",
          "INSERT INTO fresh VALUES (1, x'cafe')");

      Checked checked = Checked.by(cluster, 1);
      assertThat(checked.lines())
          .filteredOn(line -> !line.contains("SETTING_DOUBTFUL"))
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).contains("ERROR TARGET_UNSUITABLE altered", "column c"),
              line -> assertThat(line).contains("ERROR TARGET_UNSUITABLE signed"),
              line -> assertThat(line).contains("ERROR TARGET_UNSUITABLE signless"),
              line -> assertThat(line).contains("ERROR COLUMN_UNFAITHFUL timed", "time zone"),
              line ->
                  assertThat(line)
                      .contains(
                          "WARNING COLUMN_UNFAITHFUL signed", "column never", "as \"clamped\""),
              line ->
                  assertThat(line)
                      .contains("ERROR TARGET_UNSUITABLE bits", "b is String", "column twice"),
              line ->
                  assertThat(line)
                      .contains("WARNING COLUMN_UNFAITHFUL", "column day", "1970 to 2149"),
              line ->
                  assertThat(line).contains("WARNING COLUMN_UNFAITHFUL", "column real", "rounds"),
              line -> assertThat(line).contains("WARNING COLUMN_UNFAITHFUL", "column flag"),
              line -> assertThat(line).contains("WARNING COLUMN_UNFAITHFUL", "column big"),
              line ->
                  assertThat(line)
                      .contains("WARNING COLUMN_UNFAITHFUL", "column local", "America/Chicago"),
              line -> assertThat(line).contains("WARNING SCHEMA_CHANGED altered", "copied again"),
              line -> assertThat(line).contains("WARNING SCHEMA_CHANGED fresh"),
              line -> assertThat(line).contains("WARNING SCHEMA_CHANGED gone"),
              line -> assertThat(line).contains("WARNING NOT_IMPORTED", "miss the changes"));
      assertThat(cluster.baton("import").expect(1).out())
          .contains("after the connector's offset", "Nothing was imported");
      scene.clickhouse("ALTER TABLE $db.timed COMMENT COLUMN at '[baton:zoned America/Chicago]'");
      Checked.by(cluster, 1).mend(stack);

      assertThat(cluster.baton("import").expect(0).out())
          .contains(
              "without a snapshot: 3",
              "will be copied: moved.altered, moved.bits, moved.fresh, moved.keyless, moved.signless, moved.timed.",
              "start empty: moved.untargeted.");
      cluster.start();

      String[] expected = {
        "0a01 cafe ab +/8= 01:02:03.500000 2024-07-01 12:00:00.125 2024-07-01 12:00:00 2024-07-01 {\"a\":[1,\"b c\"]} 0.1 true 7",
        "0a03 00ff cd /w== -01:00:00.000000 1900-01-01 00:00:00.000 2024-01-01 06:00:00 1970-01-01 [1, 2] 3.4028235e38 true -1"
      };
      assertThat(scene.select(VALUES)).containsExactly(expected);
      assertThat(
              scene.select(
                  "SELECT _version = %s, _version > %1$s AND _version %% 2 = 0 FROM $db.kinds FINAL ORDER BY id"
                      .formatted(VERSION)))
          .containsExactly("1 0", "0 1");
      assertThat(scene.select("SELECT id, at, n FROM $db.plain FINAL ORDER BY id"))
          .containsExactly("1 2299-12-31 23:59:59.999 1", "2 2024-01-01 00:00:00.000 20");
      scene.requireEqual("altered", "bits", "fresh", "keyless", "signed", "signless", "timed");
      assertThat(scene.select("SELECT id, _sign FROM $db.signed__changes")).containsExactly("1 1");
      assertThat(scene.history("IMPORT")).hasSize(1);
      assertThat(verify(scene, false).getEqual()).isTrue();

      // A repair and a copy write what the stream does, also after the columns have moved.
      scene.clickhouse(
          "ALTER TABLE $db.kinds UPDATE bytes = 'beef' WHERE id = '0a03' SETTINGS mutations_sync = 1");
      assertThat(verify(scene, false).toString()).contains("x\\'0A03\\'");
      assertThat(verify(scene, true).getEqual()).isTrue();
      assertThat(scene.select(VALUES)).containsExactly(expected);
      scene.mysql(
          "ALTER TABLE kinds RENAME COLUMN bytes TO photo, RENAME COLUMN id TO uid, ADD later BLOB",
          "UPDATE kinds SET later = 'x'");
      cluster.awaitCaughtUp();
      cluster
          .leader()
          .call(api -> api.resync(ResyncRequest.newBuilder().addTables("moved.kinds").build()));
      cluster.awaitCaughtUp();
      expected[0] = expected[0].replace(":[1,", ": [1, ");
      assertThat(scene.select(VALUES.replace(" id", " uid").replace("bytes", "photo")))
          .containsExactly(expected);
      assertThat(scene.select("SELECT DISTINCT later, _version % 2 FROM $db.kinds FINAL"))
          .as("the snapshot has found the streamed rows equal, and left them")
          .containsExactly("x 0");
      assertThat(
              scene.select(
                  "SELECT comment FROM system.columns WHERE database = '$db' AND table = 'kinds' AND name = 'photo'"))
          .containsExactly("a photo [baton:hex]");
      assertThat(connector.isUntouched()).isTrue();

      assertThat(cluster.baton("import").expect(1).out())
          .contains("IMPORT_REFUSED", "already has a position");

      scene.clickhouse(
          "INSERT INTO $db.offsets SELECT 'x', replace(offset_key, 'moved', 'second'), offset_val, now(), 1 FROM $db.offsets");
      assertThat(cluster.baton("import", "--set", "name=second").expect(1).out())
          .contains("TARGET_CLAIMED", "Nothing was imported");
      // To a cluster of other tables, this node looks like a connector that has nothing to store.
      scene.mysql("CREATE DATABASE beside", "CREATE TABLE beside.t (id INT PRIMARY KEY)");
      cluster.set("database.include.list", "beside");
      assertThat(cluster.baton("import", "--set", "name=second").expect(1).out())
          .contains("still running", "reads the binlog");
    }
  }

  @Test
  void refusesWhatIsUnsafeAndRunsWithoutAnImport(Stack stack) {
    MySql mysql = stack.mysql();
    try (Scene scene = new Scene(stack, "unmoved", 1)) {
      Connector connector = new Connector(scene);
      scene.mysql(
          "CREATE TABLE t (id INT PRIMARY KEY, b BLOB NOT NULL, clock TIME NOT NULL)",
          "INSERT INTO t VALUES (1, x'cafe', '01:00')");
      connector.target(
          "t", "id Int32, b String, clock String", "id", "1, 'cafe', '01:00:00', " + VERSION);
      String reached = mysql.position();
      connector.reach(reached);

      Predicate<Request> offsetRead = Request.containing("record_insert_seq DESC");
      try (Trap unused = scene.traps().rewrite(offsetRead, unchanged -> connector.reach(reached))) {
        assertThat(refusal(scene)).contains("still running", "has just changed");
      }

      scene.mysql("INSERT INTO t VALUES (2, x'beef', '02:00')");
      mysql.execute("PURGE BINARY LOGS TO '" + mysql.rotateBinlog() + "'");
      assertThat(refusal(scene)).contains("BINLOG_PURGED", "the connector had not read");

      scene.cluster.set("snapshot.mode", "initial").set("ignore_delete", "true").start();
      assertThat(scene.cluster.leader().log().text())
          .contains("NOT_IMPORTED", "offset.storage is ignored");
      assertThat(scene.select("SELECT b, clock FROM $db.t FINAL ORDER BY id"))
          .containsExactly("cafe 01:00:00", "beef 02:00:00");
      assertThat(connector.isUntouched()).isTrue();

      // A target that is made by hand after the move is not the connector's.
      connector.target("late", "id String", "id");
      scene.mysql(
          "CREATE TABLE late (id VARBINARY(9) PRIMARY KEY)", "INSERT INTO late VALUES ('ab')");
      scene.cluster.awaitCaughtUp();
      assertThat(scene.select("SELECT id FROM $db.late FINAL")).containsExactly("ab");

      // An archive would keep its rows under the old keys too.
      scene.clickhouse("ALTER TABLE $db.late COMMENT COLUMN id '[baton:hex]'");
      scene.mysql("ALTER TABLE late ADD n INT");
      assertThat(scene.awaitHalted("late", "TARGET_UNSUITABLE").getMessage())
          .contains("under two keys");
    }
  }

  @Test
  void takesTheOffsetOfItsOwnTopicPrefix(Stack stack) {
    try (Scene scene = new Scene(stack, "prefixed", 1)) {
      Connector connector = new Connector(scene);
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)");
      connector.target("t", "id Int32", "id");
      String own = stack.mysql().position();
      scene.mysql("INSERT INTO t VALUES (1)");
      String row =
          "INSERT INTO $db.offsets VALUES ('%1$s', '[\"prefixed\",{\"server\":\"%1$s\"}]', '{\"gtids\":\"%2$s\"}', now(), %3$d)";
      scene.clickhouse(row.formatted("eu", own, 1));
      scene.clickhouse(row.formatted("us", stack.mysql().position(), 2));

      assertThat(refusal(scene))
          .contains("prefixed with topic.prefix eu", "prefixed with topic.prefix us");
      assertThat(scene.cluster.set("topic.prefix", "eu").baton("import").expect(0).out())
          .contains("Imported the position " + own + ",");
      scene.cluster.start();
      scene.requireEqual("t");
    }
  }

  private static String refusal(Scene scene) {
    return scene.cluster.baton("import").expect(1).out();
  }

  private static VerifyResponse verify(Scene scene, boolean repair) {
    return scene
        .cluster
        .leader()
        .call(api -> api.verify(VerifyRequest.newBuilder().setRepair(repair).build()));
  }
}
