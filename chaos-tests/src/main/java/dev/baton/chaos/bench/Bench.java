package dev.baton.chaos.bench;

import static dev.baton.chaos.terminal.Screen.count;
import static dev.baton.chaos.terminal.Screen.seconds;

import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;

/** One backlog in one binlog, drained first by stock Debezium and then by Baton. */
record Bench(Screen screen, Stack stack, long changes) {
  private static final long MAX_WARM_UP = 100_000;

  record Result(Timing debezium, Timing baton, Comparison table) {
    double ratio() {
      return baton.perSecond() / debezium.perSecond();
    }
  }

  Result run() {
    Backlog backlog = Backlog.create(stack.mysql());
    StockDebezium debezium = new StockDebezium(stack.mysql());
    try (BatonNodes baton = new BatonNodes(stack, Backlog.DATABASE)) {
      long warmUp = Math.min(changes, MAX_WARM_UP);
      screen.step("Start both, and warm them up on the same " + count(warmUp) + " changes");
      baton.start();
      debezium.consume(warmUp, () -> backlog.write(warmUp, done -> {}));
      baton.pause();
      screen.good("Debezium is stopped, and Baton's three nodes are paused");

      screen.step("Write the backlog");
      long sent = bytesSent();
      backlog.write(changes, done -> screen.live(count(done) + " changes"));
      requireNoHeadStart(bytesSent() - sent);
      screen.good(count(changes) + " changes: 70% inserts, 25% updates, 5% deletes");

      screen.step("Stock Debezium delivers it to a consumer that does nothing");
      Timing baseline = debezium.consume(changes, () -> {});
      screen.good(
          seconds(baseline.elapsed()) + ", from restarting its engine until the last record");

      screen.step("Baton delivers it into ClickHouse");
      Timing timing = baton.drain(changes);
      screen.good(seconds(timing.elapsed()) + ", from resuming until the last row is committed");
      screen.live("comparing with MySQL");
      return new Result(
          baseline, timing, Checker.of(stack).compare(Backlog.DATABASE, Backlog.TABLE));
    }
  }

  private long bytesSent() {
    return Long.parseLong(stack.mysql().rows("SHOW GLOBAL STATUS LIKE 'Bytes_sent'").get(0).get(1));
  }

  /** A change takes over 200 bytes in the binlog, so this allows for chatter but not for rows. */
  private void requireNoHeadStart(long bytes) {
    if (bytes > 100_000 + 2 * changes) {
      throw new Failure("Baton read " + count(bytes) + " bytes ahead while paused, off the clock");
    }
  }
}
