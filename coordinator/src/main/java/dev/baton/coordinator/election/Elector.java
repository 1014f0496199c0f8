package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * One node's part in the election, in Keeper or in a row. {@link Reconciler} makes the moves, at
 * each {@link #step}. An {@link ElectionThread} takes the steps, or the simulation.
 */
public final class Elector implements Election, Roster, Challenger, CrashSimulator {
  /**
   * Time and chance.
   *
   * @param clock a monotonic one, which starts at zero
   * @param wake asks for the next step at once
   */
  public record Host(Supplier<Duration> clock, LongSupplier random, Runnable wake) {}

  private static final Duration LONGEST_SIMULATED_CRASH = Duration.ofSeconds(10);

  private final Tenure tenure = new Tenure();
  private final Doubt doubt = new Doubt();
  private final Member self;
  private final AtomicBoolean able;
  private final Supplier<Duration> clock;
  private final Runnable wake;
  private final Tree tree;
  private final Contact contact;
  private final Liveness liveness;
  private final Reconciler reconciler;

  private Elector(Tree tree, String cluster, Duration sessionTimeout, Member self, Host host) {
    this.self = self;
    this.tree = tree;
    able = new AtomicBoolean(self.able());
    clock = host.clock();
    wake = host.wake();
    Run run = new Run(new UUID(host.random().getAsLong(), host.random().getAsLong()).toString());
    contact = new Contact(tree, Reading.ofOnly(new Presence(run, self, 0)), clock);
    liveness = new Liveness(self, clock);
    reconciler = new Reconciler(tree, cluster, run, tenure, doubt, liveness, sessionTimeout, clock);
  }

  /** In ClickHouse Keeper or ZooKeeper. It joins the roster once this node stands. */
  public static Elector inKeeper(
      Ensemble ensemble,
      String cluster,
      Duration sessionTimeout,
      Duration connectionTimeout,
      Member self,
      Host host) {
    return new Elector(
        new Keeper(ensemble, sessionTimeout, connectionTimeout, host.wake()),
        cluster,
        sessionTimeout,
        self,
        host);
  }

  /** The same in a row. */
  public static Elector inRow(
      ElectionRow row, String cluster, Duration sessionTimeout, Member self, Host host) {
    return new Elector(
        new RowTree(row, sessionTimeout, host.clock(), host.random()),
        cluster,
        sessionTimeout,
        self,
        host);
  }

  /** Reads, and makes the move that is due. Blocks, and tells how soon the next step is due. */
  public Duration step() {
    Duration longest = tree.pollInterval().isZero() ? Reconciler.TICK : tree.pollInterval();
    try {
      Duration due = reconciler.step(self.withAble(able.get()), contact::read);
      return due.compareTo(longest) < 0 ? due : longest;
    } catch (IOException e) {
      contact.failed(e);
      return longest;
    }
  }

  @Override
  public void stand(Listener listener) {
    tenure.stand(listener);
    wake.run();
  }

  @Override
  public void resign(Optional<NodeId> successor, String why) {
    tenure.resign(new Handover(successor, why));
    wake.run();
  }

  @Override
  public void suspect(Member leader, Suspicion why) {
    if (doubt.raise(leader, why, clock.get())) {
      wake.run();
    }
  }

  @Override
  public void simulateCrash() {
    tenure.fallSilent(clock.get().plus(LONGEST_SIMULATED_CRASH));
  }

  @Override
  public boolean isSimulatingCrash() {
    return tenure.silent(clock.get());
  }

  @Override
  public List<Member> members() {
    return contact.reading().members();
  }

  @Override
  public List<KnownNode> nodes() {
    return liveness.nodes();
  }

  @Override
  public boolean hasHadFollowers() {
    return liveness.hasHadFollowers();
  }

  @Override
  public void setAnswering(NodeId id, boolean answering) {
    liveness.setAnswering(id, answering);
  }

  @Override
  public Optional<Member> seated() {
    return contact.reading().seated();
  }

  @Override
  public boolean current() {
    return contact.current() && !tenure.closed();
  }

  @Override
  public void setAble(boolean now) {
    if (able.getAndSet(now) != now) {
      wake.run();
    }
  }

  @Override
  public List<Problem> problems() {
    return contact.problems();
  }

  void start() {
    tree.start();
  }

  void failed(RuntimeException bug) {
    contact.failed(new IOException(bug.toString()));
  }

  /** The listener hears nothing more. */
  void beginLeaving() {
    tenure.close(new Handover(Optional.empty(), self.id() + " shut down"));
    wake.run();
  }

  boolean isLeaving() {
    return tenure.closed();
  }

  /** The last step: resigns, and leaves the roster. */
  void leave() throws IOException {
    try (tree) {
      reconciler.retire(self.id());
    }
  }
}
