package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.Stack;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A table rule that can't work is named, by the check and by the table that it halts. */
@ExtendWith(Servers.class)
@Tag("long")
class RulesIT {
  private static final String COLUMNS = " (id INT PRIMARY KEY, sold DATETIME NOT NULL)";

  @Test
  void theCheckShowsWhatRulesLeadToAndRefusesThoseThatCannotWork(Stack stack) {
    Map<String, String> refusals = new LinkedHashMap<>();
    refusals.put("order.by=shpo", "shpo");
    refusals.put("partition.by=_version", "_version");
    refusals.put("ttl=soldd + INTERVAL 1 DAY", "soldd");
    refusals.put("ttl=sold SETTINGS index_granularity = 1", "more than its own clause");
    refusals.put("ttl=sold PARALLEL WITH DROP TABLE t", "no query");
    refusals.put("ttl=sold AS numbers(1)", "Syntax error");
    refusals.put("settings=granularity = 1", "no table setting granularity");
    refusals.put("codecs.nope=ZSTD", "no column nope");
    refusals.put("codecs.sold=ZSTDX", "Unknown codec");
    refusals.put("ttl=toString(sold)", "TTL expression");
    refusals.put("order.by=rand()", "deterministic");
    try (Scene scene = new Scene(stack, "ruled", 1)) {
      scene.mysql("CREATE TABLE good" + COLUMNS);
      scene
          .cluster
          .set("tables.good.match", "ruled[.]good")
          .set("tables.good.order.by", "toDate( sold )");
      scene
          .cluster
          .set("tables.good.codecs.sold", "CODEC(Delta, ZSTD)")
          .set("tables.none.match", "ruled[.]absent");
      int number = 0;
      for (String rule : refusals.keySet()) {
        String table = "t" + number++;
        String[] pair = rule.split("=", 2);
        scene.mysql("CREATE TABLE " + table + COLUMNS);
        scene.cluster.set("tables.%s.match".formatted(table), "ruled[.]" + table);
        scene.cluster.set("tables.%s.%s".formatted(table, pair[0]), pair[1]);
      }

      String report = scene.cluster.baton("check").expect(1).out();

      assertThat(report)
          .contains(
              "CREATE TABLE `ruled`.`good` (`id` Int32, `sold` DateTime64(0, 'UTC') CODEC(Delta, ZSTD), `_version` UInt64, `is_deleted` UInt8)"
                  + " ENGINE = ReplacingMergeTree(`_version`, `is_deleted`) ORDER BY (toDate(sold), `id`);",
              "tables.none.match matches no captured table");
      number = 0;
      for (Map.Entry<String, String> refusal : refusals.entrySet()) {
        String key = "tables.t%d.%s".formatted(number++, refusal.getKey().split("=", 2)[0]);
        assertThat(report.lines().filter(line -> line.contains(key + " can't work")))
            .singleElement()
            .asString()
            .contains(refusal.getValue());
      }
    }
  }

  @Test
  void aTableThatARuleHaltsComesBackOnceTheRuleIsCorrected(Stack stack) {
    try (Scene scene = new Scene(stack, "misruled", 1)) {
      scene.mysql("CREATE TABLE t" + COLUMNS, "CREATE TABLE other" + COLUMNS);
      scene.cluster.set("tables.t.match", "misruled[.]t").set("tables.t.order.by", "solt").launch();
      assertThat(scene.awaitHalted("t", "TABLE_UNSUPPORTED").getMessage())
          .contains("tables.t.order.by", "solt");
      scene.mysql("INSERT INTO t VALUES (1, NOW())", "INSERT INTO other VALUES (1, NOW())");

      scene.cluster.stop();
      scene.cluster.set("tables.t.order.by", "sold").start();

      scene.requireEqual("t", "other");
    }
  }
}
