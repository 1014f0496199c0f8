package dev.baton.chaos.drill;

import com.google.common.base.Stopwatch;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.Churn;
import java.util.ArrayList;
import java.util.List;

/** A large table is verified while rows all over it change, and one of them all the time. */
final class VerifyLive {
  private static final int ROWS = 1_000_000;
  private static final int CLEAN_RUNS = 3;

  /** The writer leaves these alone, or it would mend what is planted. */
  private static final int QUIET_ROWS = 10;

  private VerifyLive() {}

  static void prepare(Cluster cluster) {
    cluster
        .stack()
        .mysql()
        .execute(
            "USE " + cluster.name(),
            """
            CREATE TABLE accounts (
              id BIGINT PRIMARY KEY, owner VARCHAR(40) NOT NULL, balance DECIMAL(12,2) NOT NULL,
              score DOUBLE, opened DATETIME(3) NOT NULL);
            SET SESSION cte_max_recursion_depth = %1$d;
            INSERT INTO accounts
            WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < %1$d)
            SELECT id, CONCAT('owner ', id), id / 7, SQRT(id), NOW(3) - INTERVAL id SECOND FROM ids
            """
                .formatted(ROWS));
  }

  static void play(Scene scene) {
    Cluster cluster = scene.rig().cluster();
    String table = cluster.name() + ".accounts";
    try (Churn churn =
        Churn.start(
            scene.stack().mysql(),
            scene.site().seed(),
            random -> {
              long id = QUIET_ROWS + 1L + random.nextInt(ROWS);
              return """
              UPDATE %1$s SET balance = balance + 1 WHERE id = 1 OR id BETWEEN %2$d AND %2$d + 7;
              DELETE FROM %1$s WHERE id = %2$d + 8;
              REPLACE INTO %1$s VALUES (%2$d + %3$d, 'new', 0, NULL, NOW(3))"""
                  .formatted(table, id, ROWS);
            })) {
      Stopwatch clock = Stopwatch.createStarted();
      List<Outcome> runs = new ArrayList<>();
      while (runs.size() < CLEAN_RUNS) {
        runs.add(scene.leader().baton("verify", table));
      }
      long alarms = runs.stream().filter(run -> run.exitCode() != 0).count();
      scene.requireFired(churn.commits() > CLEAN_RUNS, "writes during the verifications");
      scene.check(
          alarms == 0,
          "%d of %d verifications of %s rows did not exit 0, at %s each, under %s more transactions a second"
              .formatted(
                  alarms,
                  CLEAN_RUNS,
                  Screen.count(ROWS),
                  Result.seconds(clock.elapsed().dividedBy(CLEAN_RUNS)),
                  Screen.count(churn.commits() * 1000 / clock.elapsed().toMillis())));
      plant(scene, table);
      clock.reset().start();
      Outcome found = scene.leader().baton("verify", table);
      scene.check(
          found.exitCode() == 1
              && found.out().contains("; 2 changed, 1 missing, 1 stray")
              && found
                  .out()
                  .lines()
                  .map(line -> line.strip().replaceAll(" +", " "))
                  .toList()
                  .containsAll(
                      List.of("changed id=1", "changed id=2", "missing id=3", "stray id=-4")),
          "verify named just those four keys, in " + Result.seconds(clock.elapsed()));
      scene.repair("baton verify --repair");
      scene.check(
          scene.leader().baton("verify", "--repair", table).exitCode() == 0, "the repair exited 0");
    }
    cluster.awaitCaughtUp();
    Comparison after = Checker.of(scene.stack()).compare(cluster.name(), "accounts");
    scene.check(after.isEqual(), after.isEqual() ? "the checker finds it equal" : after.toString());
  }

  private static void plant(Scene scene, String table) {
    scene.fault(
        "a wrong value, a tombstone, a stray row, and a row that hides the hot one's changes");
    ClickHouse clickhouse = scene.stack().clickhouse();
    clickhouse.execute(
        """
        INSERT INTO %1$s SELECT * REPLACE (
          if(id = 4, -4, id) AS id, if(id = 2, 'wrong', owner) AS owner,
          if(id = 1, 1000000000, 0) + _version AS _version, id = 3 AS is_deleted)
        FROM (SELECT * FROM %1$s FINAL WHERE id IN (1, 2, 3, 4))
        SETTINGS prefer_column_name_to_alias = 1"""
            .formatted(table));
  }
}
