package dev.baton.chaos.drill;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;

/**
 * The record of a drill whose servers a {@link Rig} can't describe. It learns of new rows by
 * counting them ten times a second, so its gaps are that much coarser.
 */
final class Logbook implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final int FLOW_ROWS = 500;

  private final Screen screen;
  private final Instant start = Instant.now();
  private final Monitor monitor = new Monitor();
  private final List<Timeline.Arrival> arrivals = new CopyOnWriteArrayList<>();
  private final List<Timeline.Event> events = new ArrayList<>();
  private final List<Check> checks = new ArrayList<>();
  private final CompletableFuture<Void> counting;
  private volatile boolean open = true;
  private volatile long counted;

  /** {@code rows} must be able to answer throughout the drill. */
  Logbook(Screen screen, Cluster cluster, LongSupplier rows) {
    this.screen = screen;
    cluster.nodes().forEach(monitor::watch);
    counting =
        CompletableFuture.runAsync(
            () -> count(rows),
            task -> {
              Thread thread = new Thread(task, "logbook");
              thread.setDaemon(true);
              thread.start();
            });
  }

  void fault(String text) {
    events.add(new Timeline.Event(Instant.now(), true, text));
    screen.fault(text);
  }

  void repair(String text) {
    events.add(new Timeline.Event(Instant.now(), false, text));
    screen.aside("  " + text);
  }

  void check(boolean held, String text) {
    checks.add(new Check(held, text));
  }

  /** Checks that a database has tables, and that each is equal. */
  void compare(Checker checker, String database, String ifEqual) {
    List<Comparison> tables = checker.compare(database);
    boolean equal = !tables.isEmpty() && tables.stream().allMatch(Comparison::isEqual);
    check(equal, equal ? ifEqual : tables.toString());
  }

  /** Checks that the views saw each change once, and nothing else. */
  Rows tally(CountingViews views) {
    Tally tally = views.tally();
    if (!tally.isExactlyOnce()) {
      check(false, "the views saw " + tally);
    }
    return new Rows(tally.committed(), tally.lost(), tally.duplicated());
  }

  /** Waits until some hundred more rows have arrived. */
  void awaitFlow() {
    long goal = counted + FLOW_ROWS;
    Await.until("new rows in ClickHouse", () -> counted >= goal || counting.isDone());
  }

  /** Ends the record. Call it while the writer still runs. */
  Timeline finish() {
    close();
    try {
      counting.join();
    } catch (CompletionException e) {
      throw new Failure("Can't count the rows in ClickHouse", e);
    }
    check(monitor.copying().isEmpty(), "no copy was caused");
    return new Timeline(
        start,
        Instant.now(),
        List.copyOf(arrivals),
        monitor.phasesSince(start),
        List.copyOf(events));
  }

  Result result(Drill drill, Timeline timeline, Rows rows) {
    return new Result(
        drill,
        Optional.of(timeline.longestGap().length()),
        Optional.of(rows),
        List.copyOf(checks),
        Optional.of(timeline));
  }

  @Override
  public void close() {
    open = false;
    monitor.close();
  }

  private void count(LongSupplier rows) {
    while (open) {
      long now = rows.getAsLong();
      if (now > counted) {
        arrivals.add(new Timeline.Arrival(Instant.now(), now - counted));
        counted = now;
      }
      Uninterruptibles.sleepUninterruptibly(INTERVAL);
    }
  }
}
