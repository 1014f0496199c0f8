package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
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
    refusals.put("order.by=sold) ENGINE = Null; DROP TABLE t", "a stray )");
    refusals.put("partition.by=(SELECT 1)", "no query");
    refusals.put("types.sold=Date) ENGINE = Null PARALLEL WITH DROP TABLE t", "a stray )");
    refusals.put("codecs.sold=ZSTD), x UInt8 CODEC(ZSTD", "a stray )");
    refusals.put("settings=index_granularity = 1 AS SELECT 1", "no query");
    refusals.put("where=id = 1; DROP TABLE t", "can't evaluate ;");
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
  void tablesThatCannotMergeAreNamedBeforeTheyHalt(Stack stack) {
    try (Scene scene = new Scene(stack, "unlike", 1)) {
      scene.mysql(
          "CREATE TABLE t1 (id INT PRIMARY KEY, cents INT)",
          "CREATE TABLE t2 (id BIGINT PRIMARY KEY, cents SMALLINT, more TEXT)",
          "CREATE TABLE t3 (id INT PRIMARY KEY, cents TEXT)",
          "CREATE TABLE t4 (code INT PRIMARY KEY)");
      Cluster cluster = scene.cluster.start();
      cluster.set("tables.m.match", "unlike[.]t.").set("tables.m.target", "unlike.all");

      assertThat(
              cluster
                  .baton("check")
                  .expect(1)
                  .out()
                  .lines()
                  .filter(it -> it.contains("can't share")))
          .satisfiesExactly(
              line -> assertThat(line).contains("unlike.t3", "column cents needs Nullable(String)"),
              line -> assertThat(line).contains("unlike.t4", "key column id"));
      assertThat(cluster.baton("reload").expect(2).err()).contains("unlike.t3", "cents");

      cluster.set("tables.m.match", "unlike[.]t[12]");
      assertThat(cluster.baton("reload", "--dry-run").expect(0).out())
          .contains("unlike.t2 gets a snapshot into unlike.all");
      assertThat(scene.select("EXISTS $db.all")).containsExactly("0");
    }
  }

  @Test
  void aValueThatATypeCannotHoldHaltsItsTableAndNoHashedOneIsShown(Stack stack) {
    Map<String, String> types =
        Map.of("uuid", "UUID", "address", "IPv6", "label", "Enum8('a' = 1)");
    try (Scene scene = new Scene(stack, "typed", 1)) {
      Cluster cluster =
          scene
              .cluster
              .set("hash.salt", "pepper")
              .set("tables.h.match", "typed[.].*")
              .set("tables.h.hash", "mail");
      types.forEach(
          (table, type) -> {
            scene.mysql(
                "CREATE TABLE %s (mail VARCHAR(20) PRIMARY KEY, v VARCHAR(40) NOT NULL)"
                    .formatted(table));
            cluster
                .set("tables.%s.match".formatted(table), "typed[.]" + table)
                .set("tables.%s.types.v".formatted(table), type);
          });
      scene.mysql("CREATE TABLE plain (mail VARCHAR(20) PRIMARY KEY)");
      cluster.start();
      scene.mysql("SET sql_log_bin = 0", "INSERT INTO plain VALUES ('ada@secret')");
      String differences = cluster.baton("verify", "typed.plain").expect(1).out();

      for (String table : types.keySet()) {
        scene.mysql("INSERT INTO %s VALUES ('bob@secret', 'none of them')".formatted(table));
        assertThat(scene.awaitHalted(table, "TARGET_REJECTS").getMessage())
            .containsPattern("v is .*, which can't hold one of its values. \\([A-Z_]+\\)$");
        assertThat(scene.select("SELECT count() FROM $db." + table)).containsExactly("0");
      }
      assertThat(differences).contains("1 missing");
      assertThat(differences + cluster.status().orElseThrow() + cluster.node("n1").log().text())
          .doesNotContain("@secret", "pepper");
    }
  }

  @Test
  void aHaltedTableIsNotErasedAndSaysSo(Stack stack) {
    try (Scene scene = new Scene(stack, "unerased", 1)) {
      scene.mysql("CREATE TABLE t" + COLUMNS);
      scene.cluster.set("tables.t.match", "unerased[.]t").set("tables.t.erase.after", "2s").start();
      scene.mysql("ALTER TABLE t ADD _row_exists INT");
      assertThat(scene.cluster.awaitProblem("ERASE_OVERDUE").toString())
          .contains("unerased.t may hold deleted rows");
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
