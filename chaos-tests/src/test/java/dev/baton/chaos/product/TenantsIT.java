package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.Stack;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Many tenants' tables in one target. */
@ExtendWith(Servers.class)
@Tag("long")
@OneServer
class TenantsIT {
  private static final int TENANTS = Integer.getInteger("tenants", 1000);
  private static final String SUMS =
      "SELECT uniqExact(_source), count(), sum(n) FROM $db.everyone FINAL";

  @Test
  void aBatchMakesOneInsertAndAMigrationAltersTheTargetOnce(Stack stack) {
    try (Scene scene = new Scene(stack, "tenants", 2)) {
      scene.mysql(
          each("CREATE TABLE t%d (id INT PRIMARY KEY, n INT NOT NULL)"),
          each("INSERT INTO t%d VALUES (1, 1)"));
      Cluster cluster =
          scene
              .cluster
              .set("tables.all.match", "tenants[.]t\\d+")
              .set("tables.all.target", "tenants.everyone")
              .set("verify.interval", "0")
              .start();
      assertThat(scene.select(SUMS)).containsExactly(sums(TENANTS, TENANTS, TENANTS));

      double inserts = cluster.leader().metric("baton_inserts_seconds_count");
      scene.mysql("BEGIN", each("INSERT INTO t%d VALUES (2, 10)"), "COMMIT");
      cluster.awaitCaughtUp();
      assertThat(cluster.leader().metric("baton_inserts_seconds_count")).isEqualTo(inserts + 1);
      assertThat(cluster.leader().metric("baton_target_rows_total{target=\"tenants.everyone\"}"))
          .isEqualTo(TENANTS);
      assertThat(
              cluster
                  .leader()
                  .metric("baton_table_state{state=\"STREAMING\",table=\"tenants.t7\"}"))
          .isEqualTo(1);

      String marker = marker(scene);
      scene.mysql(
          each(
              "ALTER TABLE t%1$d ADD COLUMN vat INT NOT NULL DEFAULT 7; UPDATE t%1$d SET n = n + 1 WHERE id = 1"));
      cluster.leader().kill();
      scene.mysql("TRUNCATE t1", "DROP TABLE t2");
      // Each statement is an amendment of its own.
      Await.until(
          "the migration",
          Duration.ofMinutes(10),
          () ->
              scene
                  .select("SELECT count() FROM $db.everyone WHERE _source = 'tenants.t2'")
                  .equals(List.of("0")));
      cluster.awaitCaughtUp();
      assertThat(scene.select(SUMS + " WHERE vat = 7"))
          .containsExactly(sums(TENANTS - 2, 2 * (TENANTS - 2), 12 * (TENANTS - 2)));
      assertThat(
              scene.select(
                  "SELECT count() FROM $db.everyone WHERE _source IN ('tenants.t1', 'tenants.t2')"))
          .containsExactly("0");
      assertThat(marker(scene)).isEqualTo(marker.replaceFirst("_0$", "_1"));
      assertThat(cluster.leader().metric("baton_rows_copied_total")).isZero();
      cluster.baton("verify", "tenants.t0", "tenants.t1").expect(0);
    }
  }

  private static String marker(Scene scene) {
    return scene
        .select(
            "SELECT extract(create_table_query, 'baton_[0-9a-f]{16}_[0-9]+') FROM system.tables WHERE name = 'everyone'")
        .get(0);
  }

  private static String each(String statement) {
    return IntStream.range(0, TENANTS)
        .mapToObj(statement::formatted)
        .collect(Collectors.joining(";"));
  }

  private static String sums(int sources, int rows, int total) {
    return sources + " " + rows + " " + total;
  }
}
