package dev.baton.chaos.demo;

import static dev.baton.chaos.terminal.Screen.count;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Status;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Predicate;

/** The live status: a table that gains a row each second. */
record Ticker(Screen screen, Cluster cluster, SteadyWriter writer, CountingViews views) {
  static final String NONE = "-";
  private static final String ROW = "%5s  %-6s  %5s  %-7s  %-8s  %9s  %13s";
  private static final Duration TICK = Duration.ofMillis(200);

  /**
   * Shows the status for at least so long, and until the goal is met and changes that were made
   * after that have arrived. Returns the last status.
   */
  Status show(Duration atLeast, Predicate<Status> goal) {
    screen.aside(
        ROW.formatted("time", "leader", "epoch", "replica", "state", "in MySQL", "in ClickHouse"));
    Stopwatch clock = Stopwatch.createStarted();
    long writtenAtGoal = Long.MAX_VALUE;
    long printed = -1;
    while (clock.elapsed().compareTo(Await.PATIENCE) < 0) {
      Status status = cluster.status().orElse(Status.getDefaultInstance());
      long seen = views.seen();
      if (goal.test(status)) {
        writtenAtGoal = Math.min(writtenAtGoal, writer.count());
      }
      long second = clock.elapsed().toSeconds();
      String row = row(second, status, seen);
      if (second == printed) {
        screen.live(row);
      } else {
        screen.line(row);
        printed = second;
        if (second >= atLeast.toSeconds() && seen > writtenAtGoal && goal.test(status)) {
          return status;
        }
      }
      Uninterruptibles.sleepUninterruptibly(TICK);
    }
    throw new Failure("The stream didn't go on.\n" + cluster.report());
  }

  /** The letter of the replica that takes the inserts. */
  String activeReplica(Status status) {
    for (int i = 0; i < status.getReplicasCount(); i++) {
      if (status.getReplicas(i).getActive()) {
        return Character.toString('A' + i);
      }
    }
    return NONE;
  }

  private String row(long second, Status status, long seen) {
    return ROW.formatted(
        second + " s",
        status.getLeader().isEmpty() ? NONE : status.getLeader(),
        status.getEpoch() == 0 ? NONE : status.getEpoch(),
        activeReplica(status),
        status.getStateValue() == 0 ? NONE : status.getState().name().toLowerCase(Locale.ROOT),
        count(writer.count()),
        count(seen));
  }
}
