package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The copy in chunks: across a change of leader, and over keys that are hard to cut at. */
@ExtendWith(Servers.class)
class CopyIT {
  private static final int TINY_CHUNK = 2;

  /** A table's key columns, and the values of its rows. */
  private record Keys(String table, String columns, String key, String rows) {
    static Keys of(String table, String type, String... values) {
      return new Keys(table, "k " + type, "k", "(" + String.join("), (", values) + ")");
    }
  }

  private static final List<Keys> KEYS =
      List.of(
          new Keys(
              "composite",
              "a INT, b VARCHAR(5), c DATE",
              "b, a, c",
              """
              (1, 'x', '2024-01-01'), (1, 'X', '2024-01-02'), (1, 'x', '2024-01-03'), (-1, 'x', '2024-01-03'),
              (2, 'x', '2020-01-01'), (0, 'Y', '2020-01-01'), (0, 'a', '2030-01-01'), (9, '', '2024-01-01')
              """),
          Keys.of(
              "unsigned_extremes",
              "BIGINT UNSIGNED",
              "0",
              "9223372036854775807",
              "9223372036854775808",
              "18446744073709551612",
              "18446744073709551613",
              "18446744073709551614",
              "18446744073709551615"),
          Keys.of(
              "signed_extremes",
              "BIGINT",
              "-9223372036854775808",
              "-9223372036854775807",
              "-9223372036854775806",
              "0",
              "9223372036854775805",
              "9223372036854775806",
              "9223372036854775807"),
          Keys.of(
              "bytes",
              "VARBINARY(4)",
              "''",
              "0x00",
              "0x0000",
              "0x27",
              "0x5c",
              "0x80",
              "0xc328",
              "0xff",
              "0xff00"),
          Keys.of(
              "padded_bytes", "BINARY(3)", "''", "0x0001", "0x20", "0x2020", "0x80", "0xffffff"),
          Keys.of(
              "any_case",
              "VARCHAR(5) COLLATE utf8mb4_0900_ai_ci",
              "'a'",
              "'B'",
              "'c'",
              "'D'",
              "'é'",
              "'F'",
              "'z'",
              "'_'",
              "'🚚'",
              "'a '",
              "'o''k'"),
          Keys.of(
              "latin",
              "VARCHAR(5) CHARACTER SET latin1 COLLATE latin1_swedish_ci",
              "'a'",
              "'Z'",
              "'å'",
              "'Ä'",
              "'ö'",
              "'é'",
              "'€'",
              "'ÿ'",
              "'ß'"),
          Keys.of(
              "labels",
              "ENUM('z', 'm', '3', 'a', '1', 'y', 'b')",
              "1",
              "2",
              "3",
              "4",
              "5",
              "6",
              "7"),
          Keys.of(
              "instants",
              "DATETIME(6)",
              "'1000-01-01'",
              "'1969-12-31 23:59:59.999999'",
              "'2024-03-31 02:30:00.000001'",
              "'2024-03-31 02:30:00.000002'",
              "'2024-03-31 02:30:00.000003'",
              "'9999-12-31 23:59:59.999999'"),
          Keys.of(
              "decimals",
              "DECIMAL(40,20)",
              "-99999999999999999999.99999999999999999999",
              "-0.00000000000000000001",
              "0",
              "1.00000000000000000001",
              "1.00000000000000000002",
              "1.00000000000000000003",
              "99999999999999999999.99999999999999999999"));

  @Test
  void chunksOfTwoRowsCoverKeysOfEveryKind(Stack stack) {
    try (Scene scene = new Scene(stack, "copy_keys", 1)) {
      Map<String, Trap> inserts = new LinkedHashMap<>();
      for (Keys keys : KEYS) {
        scene.mysql(
            "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
                .formatted(keys.table(), keys.columns(), keys.key()),
            "INSERT INTO %s VALUES %s".formatted(keys.table(), keys.rows()));
        inserts.put(keys.table(), scene.traps().watch(Wire.copiedInto(keys.table())));
      }

      scene.cluster.set("incremental.snapshot.chunk.size", "" + TINY_CHUNK).start();

      inserts.forEach(
          (table, trap) -> {
            scene.requireEqual(table);
            int rows =
                Integer.parseInt(stack.mysql().value("SELECT COUNT(*) FROM copy_keys." + table));
            assertThat(trap.hits() * TINY_CHUNK)
                .as("room in the chunks of %s", table)
                .isGreaterThanOrEqualTo(rows);
          });
    }
  }

  @Test
  void aSuccessorGoesOnWithACopyAfterItsRecordedRanges(Stack stack) {
    try (Scene scene = new Scene(stack, "copy_resumed", 2);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 600, 1)) {
      // Without a first copy, the views are in place to see each row of the one that is asked for.
      Cluster cluster = scene.cluster.set("snapshot.mode", "no_data");
      cluster.set("incremental.snapshot.chunk.size", "25").start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();
      AtomicInteger chunks = new AtomicInteger();
      long recordedBound;

      try (Dam later =
          new Dam(
              scene.traps(),
              Wire.copiedInto("orders").and(chunk -> chunks.incrementAndGet() > 8))) {
        cluster.baton("resync", "--all").expect(0);
        later.await();
        recordedBound = Await.value("a recorded range", Await.PATIENCE, () -> recordedBound(scene));
        writer.awaitMore(200);
        Status held = cluster.status().orElseThrow();
        assertThat(scene.state(held, "orders")).contains(Table.State.COPYING);
        cluster.leader().kill();
        cluster.await("a successor", status -> status.getEpoch() > held.getEpoch());
      }
      cluster.awaitCaughtUp();
      writer.stop();

      scene.requireEqual("orders", "payments");
      views.requireExactlyOnce();
      String copies =
          "SELECT count() FROM $db.orders_seen WHERE version % 2 = 1 AND id <= "
              + recordedBound
              + " GROUP BY id";
      assertThat(scene.select(copies)).as("times that a recorded row was copied").containsOnly("1");
    }
  }

  /** The key up to which the copy of the orders is recorded as done. */
  private static Optional<Long> recordedBound(Scene scene) {
    return scene
        .select(
            """
            SELECT JSONExtractString(progress, 'bound', 1) FROM baton.schema_history_copies
            WHERE cluster = '$db' AND source LIKE '%orders%' ORDER BY chunks DESC LIMIT 1
            """)
        .stream()
        .map(Long::valueOf)
        .findFirst();
  }
}
