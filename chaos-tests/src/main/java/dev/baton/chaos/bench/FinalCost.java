package dev.baton.chaos.bench;

import com.google.common.base.Stopwatch;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.terminal.Screen;
import java.util.Collections;

/** What FINAL adds to a query over a target, as the stream has left it and once it is merged. */
record FinalCost(ClickHouse clickhouse, String table) {
  private static final int ROUNDS = 9;

  void print(Screen screen) {
    clickhouse.execute("SYSTEM STOP MERGES " + table);
    String parts = clickhouse.value("SELECT uniqExact(_part) FROM " + table);
    screen.line("without FINAL: " + millis(""));
    screen.line("FINAL, in " + parts + " parts: " + millis("FINAL"));
    screen.line("FINAL, on one thread: " + millis("FINAL SETTINGS max_final_threads = 1"));
    screen.line("FINAL, 10,000 keys: " + millis("FINAL WHERE id < 10000"));
    clickhouse.execute("SYSTEM START MERGES " + table);
    clickhouse.execute("OPTIMIZE TABLE " + table + " FINAL");
    screen.line("FINAL, merged into one part: " + millis("FINAL"));

    FinalCost split = new FinalCost(clickhouse, table + "_partitioned");
    clickhouse.execute(
        "CREATE TABLE %s ENGINE = ReplacingMergeTree(_version, is_deleted) PARTITION BY k %% 12 ORDER BY id AS SELECT * FROM %s"
            .formatted(split.table, table));
    clickhouse.execute("OPTIMIZE TABLE " + split.table + " FINAL");
    screen.line("FINAL, in 12 merged partitions: " + split.millis("FINAL"));
    screen.line(
        "FINAL, not across them: "
            + split.millis("FINAL SETTINGS do_not_merge_across_partitions_select_final = 1"));
    clickhouse.execute("DROP TABLE " + split.table + " SYNC");
  }

  private String millis(String rest) {
    return millis(clickhouse, "SELECT sum(amount) FROM " + table + " " + rest).show(0) + " ms";
  }

  /** Of several runs of a query. */
  static Spread millis(ClickHouse clickhouse, String sql) {
    return Spread.of(
        Collections.nCopies(ROUNDS, sql),
        query -> {
          Stopwatch clock = Stopwatch.createStarted();
          clickhouse.execute(query);
          return clock.elapsed().toNanos() / 1e6;
        });
  }
}
