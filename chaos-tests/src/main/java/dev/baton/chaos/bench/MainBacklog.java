package dev.baton.chaos.bench;

import dev.baton.chaos.stack.MySql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The mixed backlog in one table: Baton beside the floor and the baseline, and over other links.
 */
record MainBacklog(Bench bench, BatonNodes baton, Backlog backlog) {

  /** The contenders take turns, so that a slow minute of the machine falls on all. */
  Rounds race(@Nullable StockDebezium debezium) {
    List<Timing> floors = new ArrayList<>();
    List<Timing> reads = new ArrayList<>();
    List<Timing> baselines = new ArrayList<>();
    List<Timing> drains = new ArrayList<>();
    try (Floor floor = new Floor(bench.stack(), backlog, () -> baton.drain(backlog))) {
      baton.takeFollowerLoads();
      for (int round = 1; round <= bench.rounds(); round++) {
        bench.screen().live("round " + round);
        baton.empty(backlog.load());
        if (bench.has(Part.FLOOR)) {
          Duration read = floor.read();
          reads.add(new Timing(backlog.changes(), read, Duration.ZERO));
          floors.add(new Timing(backlog.changes(), read.plus(floor.insert()), Duration.ZERO));
        }
        if (debezium != null) {
          baselines.add(debezium.read(backlog.changes()));
        }
        drains.add(baton.drain(backlog));
      }
    }
    baton.requireRight();
    Scores scores = bench.scores();
    Rounds own = bench.note("Baton", new Rounds(drains));
    if (!floors.isEmpty()) {
      Rounds floor = new Rounds(floors);
      bench
          .screen()
          .line(
              "the floor: %s s, of which mysqlbinlog %s"
                  .formatted(floor.seconds().show(2), new Rounds(reads).seconds().show(2)));
      scores.bar("the floor", floor.rate());
      scores.atMost("backlog: time, in floors", own.seconds().over(floor.seconds()), 2);
    }
    if (!baselines.isEmpty()) {
      Rounds baseline = bench.note("Debezium, into nothing", new Rounds(baselines));
      scores.atLeast("backlog: rate, in baselines", own.rate().over(baseline.rate()), 3);
    }
    scores.atMost("leader: CPU-s per million", own.cost(), 2);
    scores.atMost("follower: percent of a core", new Spread(baton.takeFollowerLoads()), 5);
    return own;
  }

  void overDistance(Rounds local) {
    try (LongLinks links = new LongLinks(bench.stack())) {
      Rounds far = with("Baton, 50 ms from both", links.settings());
      bench
          .scores()
          .atLeast("50 ms round trips: share of the rate", far.rate().over(local.rate()), 0.7);
      baton.kill();
    }
  }

  void overTls(Rounds plain) {
    MySql mysql = bench.stack().mysql();
    String reload = "SET GLOBAL tls_version = '%s'; ALTER INSTANCE RELOAD TLS NO ROLLBACK ON ERROR";
    String before = mysql.value("SELECT @@tls_version");
    mysql.execute("SET sql_log_bin = 0", reload.formatted("TLSv1.3"));
    Rounds tls = with("Baton, TLS to MySQL", Map.of("database.ssl.mode", "required"));
    mysql.execute("SET sql_log_bin = 0", reload.formatted(before));
    bench.scores().report("TLS to MySQL: share of the rate", tls.rate().over(plain.rate()).show(2));
  }

  private Rounds with(String name, Map<String, String> settings) {
    baton.restartWith(settings, "");
    Rounds rounds = bench.note(name, baton.drain(backlog, bench.rounds()));
    baton.requireRight();
    return rounds;
  }
}
