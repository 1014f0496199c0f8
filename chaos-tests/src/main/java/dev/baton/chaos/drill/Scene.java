package dev.baton.chaos.drill;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Problem;
import dev.baton.v1.Replica;
import dev.baton.v1.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One drill in progress: what its script can do and wait for, and what it has found so far. */
final class Scene {
  /** Undisturbed streaming before a fault, and after it. */
  private static final Duration CALM = Duration.ofMillis(1500);

  private final Site site;
  private final Rig rig;
  private final List<Timeline.Event> events = new ArrayList<>();
  private final Set<Check> checks = new LinkedHashSet<>();
  private Rows rows = new Rows(0, 0, 0);
  private Duration longestGap = Duration.ZERO;

  Scene(Site site, Rig rig) {
    this.site = site;
    this.rig = rig;
  }

  Site site() {
    return site;
  }

  Rig rig() {
    return rig;
  }

  Stack stack() {
    return rig.cluster().stack();
  }

  /** Runs the plays of a drill under the steady writer, and audits the outcome. */
  Result record(Drill drill, Runnable plays) {
    startWriter();
    Instant start = Instant.now();
    try {
      plays.run();
      Timeline timeline = timeline(start, rig.arrivals(start, Instant.now()));
      audit();
      return new Result(
          drill,
          Optional.of(longestGap),
          Optional.of(rows),
          List.copyOf(checks),
          Optional.of(timeline));
    } catch (Failure e) {
      check(false, String.valueOf(e.getMessage()));
      site.screen().aside("The nodes' logs are in " + rig.cluster().configFile().getParent());
      Timeline timeline = timeline(start, arrivalsIfAny(start));
      return new Result(
          drill, Optional.empty(), Optional.empty(), List.copyOf(checks), Optional.of(timeline));
    }
  }

  /** Makes a fault, mends it, waits until all is well again, and returns the longest gap. */
  Duration play(Fault fault) {
    Instant start = Instant.now();
    long epoch = status().getEpoch();
    int eventsBefore = events.size();
    hold(CALM);
    fault.script().accept(this);
    if (events.stream().skip(eventsBefore).noneMatch(Timeline.Event::isFault)) {
      throw new Failure("The fault of " + fault.name() + " never fired");
    }
    settle();
    hold(CALM);
    Instant end = Instant.now();
    long changes = status().getEpoch() - epoch;
    if (fault.leader() == Fault.Leader.STAYS) {
      check(changes == 0, changes == 0 ? "the leader stayed" : fault.name() + " changed leaders");
    } else if (fault.leader() == Fault.Leader.CHANGES && changes == 0) {
      throw new Failure("The leader outlasted " + fault.name());
    }
    Duration gap = Timeline.longestGap(start, end, rig.arrivals(start, end)).length();
    longestGap = Comparators.max(longestGap, gap);
    return gap;
  }

  void startWriter() {
    rig.writer().start();
    settle();
  }

  /** Stops the writer and compares. Returns whether all has held so far. */
  boolean audit() {
    Rig.Audit audit = rig.audit();
    rows = rows.plus(audit.rows());
    checks.addAll(audit.checks());
    return rows.isExactlyOnce() && checks.stream().allMatch(Check::held);
  }

  Rows rows() {
    return rows;
  }

  /** Tells of a fault that is made now. */
  void fault(String text) {
    events.add(new Timeline.Event(Instant.now(), true, text));
    site.screen().fault(text);
  }

  /** Tells of a repair that is made now. */
  void repair(String text) {
    events.add(new Timeline.Event(Instant.now(), false, text));
    site.screen().aside("  " + text);
  }

  void check(boolean held, String text) {
    checks.add(new Check(held, text));
  }

  /** Breaks the drill off unless there is this sign that its fault has fired. */
  void requireFired(boolean fired, String sign) {
    if (!fired) {
      throw new Failure("The fault never fired: expected " + sign);
    }
  }

  /** Lets a fault, or the calm around it, last. */
  void hold(Duration duration) {
    Stopwatch clock = Stopwatch.createStarted();
    while (clock.elapsed().compareTo(duration) < 0) {
      requireNoCrash();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
  }

  Node leader() {
    return sight("a leader", status -> true).leader();
  }

  Status status() {
    return await("a leader", status -> true);
  }

  /** Waits until a leader, asked after this call, gives such a status. */
  Status await(String what, Predicate<Status> condition) {
    return sight(what, condition).status();
  }

  /** Does something to the leader, and waits until its successor has written. */
  void depose(Consumer<Node> how) {
    Monitor.Sighting before = sight("a leader", status -> true);
    how.accept(before.leader());
    await("a new leader", status -> status.getEpoch() > before.status().getEpoch());
    awaitFlow();
  }

  /** Waits until a transaction that is committed after this call is in ClickHouse. */
  void awaitFlow() {
    rig.writer().awaitMore(1);
    MySql mysql = stack().mysql();
    String executed = mysql.position();
    await("new rows", status -> mysql.isSubset(executed, status.getPosition().getGtids()));
  }

  /** Waits until the status is WAITING, and names one of these problems. */
  void awaitWaiting(String... codes) {
    List<String> expected = List.of(codes);
    Status waiting =
        await(
            "the state WAITING with one of " + expected,
            status ->
                status.getState() == Status.State.WAITING
                    && !Collections.disjoint(problems(status), expected));
    check(true, "status said WAITING, for " + String.join(" and ", problems(waiting)));
  }

  static List<String> problems(Status status) {
    return status.getProblemsList().stream().map(Problem::getCode).distinct().sorted().toList();
  }

  /** Mends all faults, and waits until the three nodes are there and rows flow. */
  void settle() {
    rig.mend();
    await(
        "three nodes that run with healthy replicas",
        status ->
            status.getState() == Status.State.RUNNING
                && Cluster.liveNodes(status).size() == rig.nodes().size()
                && status.getReplicasList().stream().allMatch(Replica::getHealthy)
                && rig.nodes().stream().allMatch(node -> node.get("/readiness").isPresent()));
    awaitFlow();
  }

  private Monitor.Sighting sight(String what, Predicate<Status> condition) {
    // Each status is judged once, as a condition may cost a query.
    AtomicReference<Instant> judged = new AtomicReference<>(Instant.now());
    return Await.value(
        what,
        Await.PATIENCE,
        () -> {
          requireNoCrash();
          Optional<Monitor.Sighting> fresh =
              rig.monitor().latest().filter(sighting -> sighting.asked().isAfter(judged.get()));
          fresh.ifPresent(sighting -> judged.set(sighting.asked()));
          return fresh.filter(sighting -> condition.test(sighting.status()));
        });
  }

  private void requireNoCrash() {
    rig.cluster().nodes().forEach(Node::requireNoCrash);
  }

  private Timeline timeline(Instant start, List<Timeline.Arrival> arrivals) {
    return new Timeline(
        start, Instant.now(), arrivals, rig.monitor().phasesSince(start), List.copyOf(events));
  }

  private List<Timeline.Arrival> arrivalsIfAny(Instant start) {
    try {
      return rig.arrivals(start, Instant.now());
    } catch (Failure e) {
      check(false, "the timeline lacks its rows: " + e.getMessage());
      return List.of();
    }
  }
}
