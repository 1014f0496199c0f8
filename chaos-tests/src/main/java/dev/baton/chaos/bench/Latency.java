package dev.baton.chaos.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Stack;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Commits one row after another at a fixed pace, and asks ClickHouse for the newest all the while.
 * A row's delay runs from when it was due, so that a stall of the writer hides nothing, until the
 * first answer that shows it.
 */
record Latency(Stack stack, String table) {
  static final int PER_SECOND = 1000;

  private static final long PACE_NANOS = TimeUnit.SECONDS.toNanos(1) / PER_SECOND;
  private static final Duration POLL = Duration.ofMillis(10);

  /** Each round's delays, after half a round for the JVM to compile in. */
  List<Spread> rounds(int rows, int rounds) {
    Spread unusedWarmUp = measure(rows / 2);
    return Stream.generate(() -> measure(rows)).limit(rounds).toList();
  }

  /** The delays of so many rows, in milliseconds. */
  private Spread measure(int rows) {
    long first = newest() + 1;
    long start = System.nanoTime() + 20 * POLL.toNanos();
    CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> write(first, rows, start));
    List<Double> delays = new ArrayList<>();
    long deadline = start + rows * PACE_NANOS + Await.PATIENCE.toNanos();
    while (delays.size() < rows && !writer.isCompletedExceptionally()) {
      long visible = newest() - first + 1;
      long now = System.nanoTime();
      while (delays.size() < visible) {
        delays.add((now - start - delays.size() * PACE_NANOS) / 1e6);
      }
      if (now - deadline > 0) {
        throw new Failure("Only %d of %d rows arrived".formatted(delays.size(), rows));
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    writer.join();
    return new Spread(delays);
  }

  private long newest() {
    return stack.clickhouse().number("SELECT max(id) FROM " + table);
  }

  private void write(long first, int rows, long start) {
    try (Connection connection = stack.mysql().connect();
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO " + table + " VALUES (?, 1, 1, NOW(6), SHA2(RAND(), 384), 'x')")) {
      for (int i = 0; i < rows; i++) {
        for (long due = start + i * PACE_NANOS; due - System.nanoTime() > 0; ) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        insert.setLong(1, first + i);
        insert.executeUpdate();
      }
    } catch (SQLException e) {
      throw new Failure("MySQL refused a row", e);
    }
  }
}
