package dev.baton.chaos.bench;

import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.terminal.Screen;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Times a shop's queries on a plain mirror, and again once the steps of docs/shaping.md are done.
 */
record ShopLayout(Bench bench) {

  private static final String DATABASE = "bench_shop";
  private static final String COLUMNS =
      "id BIGINT PRIMARY KEY, shop INT NOT NULL, sold DATETIME NOT NULL, state VARCHAR(12) NOT NULL, amount DECIMAL(10,2) NOT NULL, receipt CHAR(36) NOT NULL";
  private static final String ONE_SHOP =
      "SELECT state, sum(amount) FROM bench_shop.sales FINAL WHERE shop = 7 AND sold >= '2025-03-01' AND sold < '2025-04-01' GROUP BY state ORDER BY toString(state)";
  private static final String BY_MONTH =
      "SELECT toStartOfMonth(sold) AS month, sum(amount) FROM bench_shop.sales FINAL GROUP BY month ORDER BY month";
  private static final String BY_MONTH_FROM_VIEW =
      "SELECT month, sum(total) FROM bench_shop.revenue GROUP BY month ORDER BY month";

  /** An answer, and how long it took. */
  private record Timed(String answer, Spread millis) {}

  void run() {
    bench
        .screen()
        .step(
            "Queries on %s sales, before and after rules".formatted(Screen.count(bench.changes())));
    Load load =
        new Load(DATABASE, List.of("sales"), COLUMNS, bench.changes(), Load.STEP, this::insert);
    bench.on(
        load,
        baton -> {
          Backlog unused = Backlog.write(load, bench.stack().mysql(), bench.screen());
          Cluster cluster = baton.cluster().launch();
          baton.awaitCaughtUp();
          BenchStack.awaitMerges(bench.stack());
          Timed shop = time(ONE_SHOP);
          Timed months = time(BY_MONTH);
          double bytes = bytes();

          cluster
              .set("tables.sales.match", DATABASE + ".sales")
              .set("tables.sales.partition.by", "toYYYYMM(sold)")
              .set("tables.sales.order.by", "shop, sold")
              .set("tables.sales.types.state", "LowCardinality(String)")
              .set("tables.sales.types.receipt", "UUID")
              .set("table.changelog.list", DATABASE + ".sales")
              .baton("reload")
              .expect(0);
          baton.awaitCaughtUp();
          cluster
              .baton(
                  "view",
                  "create",
                  DATABASE + ".revenue",
                  "--select",
                  "SELECT toStartOfMonth(sold) AS month, sum(_sign * amount) AS total FROM bench_shop.sales__changes GROUP BY month")
              .expect(0);
          BenchStack.awaitMerges(bench.stack());
          compare("one shop's month", shop, time(ONE_SHOP));
          compare("all months", months, time(BY_MONTH));
          compare("all months, from the view", months, time(BY_MONTH_FROM_VIEW));
          bench
              .scores()
              .report("the target's share of its size before", "%.2f".formatted(bytes() / bytes));
          return baton.requireVerified();
        });
  }

  /** A year's sales in 200 shops, in the order of their time. */
  private String insert(long script) {
    SplittableRandom random = new SplittableRandom(script);
    return LongStream.range(script * Load.STEP, (script + 1) * Load.STEP)
        .mapToObj(
            id ->
                "(%d, %d, '2025-01-01' + INTERVAL %d SECOND, '%s', %d.%02d, '%s')"
                    .formatted(
                        id,
                        random.nextInt(200),
                        id * 365 * 86_400 / bench.changes(),
                        List.of("paid", "shipped", "returned").get(random.nextInt(3)),
                        random.nextInt(500),
                        random.nextInt(100),
                        new UUID(random.nextLong(), random.nextLong())))
        .collect(Collectors.joining(", ", "INSERT INTO sales VALUES ", ""));
  }

  private void compare(String what, Timed before, Timed after) {
    if (!before.answer().equals(after.answer())) {
      throw new Failure(
          "The answer for %s has changed from\n%s\nto\n%s"
              .formatted(what, before.answer(), after.answer()));
    }
    bench
        .scores()
        .report(
            what + ": ms before, and after",
            before.millis().show(0) + ", " + after.millis().show(0));
  }

  private Timed time(String query) {
    ClickHouse clickhouse = bench.stack().clickhouse();
    return new Timed(
        clickhouse.value(query),
        FinalCost.millis(clickhouse, query + " SETTINGS use_query_condition_cache = 0"));
  }

  private double bytes() {
    return (double)
        bench
            .stack()
            .clickhouse()
            .number(
                "SELECT total_bytes FROM system.tables WHERE database = '%s' AND name = 'sales'"
                    .formatted(DATABASE));
  }
}
