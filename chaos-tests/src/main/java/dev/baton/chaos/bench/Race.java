package dev.baton.chaos.bench;

import dev.baton.chaos.cluster.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Baton beside the floor and the baseline, on one kind of load. Each round has a new backlog, and
 * the contenders take turns on it, so that a slow minute of the machine falls on all.
 */
final class Race {
  /**
   * @param cold the first backlog of nodes that were started after it was written
   * @param floor empty, like {@code baseline}, if that contender took no part
   */
  record Result(Rounds cold, Rounds own, Optional<Rounds> floor, Optional<Rounds> baseline) {}

  private final Bench bench;
  private final BatonNodes baton;
  private final Load load;
  private long written;

  /** The load is that of one round. The nodes are stopped. */
  Race(Bench bench, BatonNodes baton, Load load) {
    this.bench = bench;
    this.baton = baton;
    this.load = load;
  }

  /** Leaves the nodes paused. Fails unless the targets equal MySQL's tables in the end. */
  Result run(boolean withFloor, boolean withBaseline) {
    StockDebezium debezium = withBaseline ? StockDebezium.before(load, bench.stack()) : null;
    baton.startPaused();
    baton.kill();
    Backlog first = next();
    baton.restartWith(Map.of(), "");
    Timing cold = baton.catchUp(first.changes());
    if (debezium != null) {
      Timing unusedWarmUp = debezium.read(first.changes());
    }

    List<Timing> own = new ArrayList<>();
    List<Timing> floors = new ArrayList<>();
    List<Timing> baselines = new ArrayList<>();
    try (Floor floor =
        withFloor ? new Floor(bench.stack(), first, () -> baton.replay(first)) : null) {
      baton.takeFollowerLoads();
      for (int round = 1; round <= bench.rounds(); round++) {
        Backlog backlog = next();
        bench.screen().live("round " + round);
        if (floor != null) {
          floors.add(floor.time(backlog));
        }
        if (debezium != null) {
          baselines.add(debezium.read(backlog.changes()));
        }
        own.add(baton.catchUp(backlog.changes()));
      }
    }
    baton.requireRight();
    return new Result(new Rounds(List.of(cold)), new Rounds(own), ran(floors), ran(baselines));
  }

  /** Starts the nodes, and has them take a backlog that is not timed. */
  Race warmedUp() {
    baton.startPaused();
    Timing unused = round();
    return this;
  }

  /** Times a new backlog. */
  Timing round() {
    return baton.catchUp(next().changes());
  }

  /** Times a new backlog on the follower that has just replaced a killed leader. */
  Timing afterTakeover() {
    Backlog backlog = next();
    Node killed = baton.cluster().leader();
    killed.kill();
    baton.cluster().awaitMembers();
    Timing timing = baton.catchUp(backlog.changes());
    killed.start();
    baton.cluster().awaitMembers();
    return timing;
  }

  private Backlog next() {
    Backlog backlog =
        Backlog.write(load.part(written, load.changes()), bench.stack().mysql(), bench.screen());
    written += load.changes();
    BenchStack.awaitMerges(bench.stack());
    return backlog;
  }

  private static Optional<Rounds> ran(List<Timing> timings) {
    return timings.isEmpty() ? Optional.empty() : Optional.of(new Rounds(timings));
  }
}
