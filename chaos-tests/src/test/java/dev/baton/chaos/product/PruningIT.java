package dev.baton.chaos.product;

import dev.baton.chaos.Servers;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.Stack;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Baton's own tables keep only what is read, or is recent. */
@ExtendWith(Servers.class)
@Tag("long")
class PruningIT {
  private static final String OLD = "now() - INTERVAL 31 DAY";

  @Test
  void oldRowsGoAndTheCatalogStillLoads(Stack stack) {
    try (Scene scene = new Scene(stack, "pruned", 1)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)");
      scene.cluster.start();
      // With a row after it, each is one record of the history. Every 64th record is whole.
      for (int i = 0; i < 33; i++) {
        scene.mysql(
            "CREATE INDEX i ON t (id)",
            "INSERT INTO t VALUES (0)",
            "DROP INDEX i ON t",
            "DELETE FROM t");
      }
      scene.cluster.awaitCaughtUp();
      scene.cluster.stop();
      scene.clickhouse(
          "INSERT INTO baton.schema_history SELECT * REPLACE (%s AS time) FROM baton.schema_history WHERE cluster = 'pruned' AND id > '0000000001'"
              .formatted(OLD));
      scene.clickhouse("OPTIMIZE TABLE baton.schema_history FINAL");
      scene.clickhouse(
          "INSERT INTO baton.schema_history_copies (cluster, copy) SELECT 'pruned', toString(number) FROM numbers(100)");
      scene.clickhouse(
          "INSERT INTO baton.schema_history_events (cluster, id, time, kind) SELECT 'pruned', toString(number), %s - number, 'PAUSE' FROM numbers(1500)"
              .formatted(OLD));

      scene.cluster.start();

      Await.until("old events to go", () -> count(scene, "schema_history_events").equals("1000"));
      Await.until("finished copies to go", () -> count(scene, "schema_history_copies").equals("0"));
      Await.until(
          "old records to go, but those that the catalog builds on",
          () ->
              scene
                  .select(
                      "SELECT left(id, 10) FROM baton.schema_history FINAL WHERE cluster = 'pruned' ORDER BY id LIMIT 2")
                  .equals(List.of("0000000000", "0000000064")));
      scene.cluster.stop();
      scene.cluster.start();
      scene.mysql("INSERT INTO t VALUES (1)");
      scene.requireEqual("t");
    }
  }

  private static String count(Scene scene, String table) {
    return scene
        .select("SELECT count() FROM baton.%s FINAL WHERE cluster = 'pruned'".formatted(table))
        .get(0);
  }
}
