package dev.baton.coordinator.simulation;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.role.View;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One seed's run: a steady writer under faults, then calm until all is committed. */
final class Simulation {
  private static final int STORM_MILLIS = 10_000;
  private static final int RECOVERY_MILLIS = 30_000;
  private static final int MOST_STEPS = 500_000;

  private final List<Node> nodes = new ArrayList<>();
  private final World world;
  private final Cluster cluster;
  private final Nemesis nemesis;
  private int steps;

  Simulation(long seed, Sabotage sabotage, Set<Promise> watched, @Nullable Consumer<String> trace) {
    this(new World(seed, trace), sabotage, watched, world -> new FakeElection(world, sabotage));
  }

  Simulation(
      World world, Sabotage sabotage, Set<Promise> watched, Function<World, Elections> elections) {
    this.world = world;
    cluster = Cluster.in(world, sabotage, watched, elections.apply(world));
    nemesis = new Nemesis(cluster, nodes);
  }

  /** Returns what happened until the cluster first caught up, or throws a {@link Violation}. */
  Set<Event> run() {
    for (int number = world.between(1, 3); number > 0; number--) {
      nodes.add(Node.start(cluster, new NodeId("n" + number)));
    }
    always(600, this::restartTheDead);
    inStorm(world.pick(List.of(60, 150, 600)), cluster.source()::write);
    inStorm(200, nemesis::strike);
    runUntil(() -> false, STORM_MILLIS);

    world.calmDown();
    always(200, () -> nodes.forEach(node -> nemesis.setPaused(node, false)));
    Source.TABLES.forEach(cluster.target()::recover);
    settle();
    Set<Event> inStormOrRecovery = Set.copyOf(world.events());
    // A cluster that has caught up must show that it still works, also without one table.
    TableId broken = world.pick(Source.TABLES);
    cluster.target().breakTable(broken, world.pick(List.of(FakeTarget.Trouble.values())));
    for (int round = 0; round < 2; round++) {
      cluster.source().writeToAll();
      BooleanSupplier othersDone =
          () -> allCommitted() && cluster.spoolChecker().onlyWaitsFor(broken);
      runUntil(othersDone, RECOVERY_MILLIS);
      cluster
          .checker()
          .require(Promise.OTHERS_GO_ON, othersDone.getAsBoolean(), "held up by", broken);
    }
    cluster.target().recover(broken);
    settle();
    return inStormOrRecovery;
  }

  /**
   * After {@link #run}: requires a calm minute with one leader, kills it, and gives the
   * milliseconds until its successor has committed a new change.
   */
  long timeFailover() {
    runUntil(() -> false, RECOVERY_MILLIS);
    Epoch calm = cluster.ledger().current().epoch();
    runUntil(() -> false, 2 * RECOVERY_MILLIS);
    cluster
        .checker()
        .require(
            Promise.LIVE,
            cluster.ledger().current().epoch().equals(calm),
            "the leader changed after",
            calm);
    nodes.stream().filter(Node::leading).forEach(node -> node.host().kill());
    long killed = world.now();
    cluster.source().writeToAll();
    runUntil(this::allCommitted, RECOVERY_MILLIS);
    return world.now() - killed;
  }

  private void settle() {
    runUntil(this::settled, RECOVERY_MILLIS);
    cluster.checker().require(Promise.LIVE, settled(), "stuck at", cluster.ledger().current());
  }

  private boolean allCommitted() {
    return Source.offset(cluster.ledger().current().committed()) == cluster.source().size();
  }

  private void runUntil(BooleanSupplier done, int millis) {
    long deadline = world.now() + millis;
    while (world.now() < deadline && !done.getAsBoolean()) {
      if (++steps > MOST_STEPS) {
        throw new Violation(Promise.LIVE, "the nodes spin at " + world.now() + " ms");
      }
      world.step();
      int leaders = 0;
      for (Node node : nodes) {
        if (node.leading()) {
          leaders++;
          cluster.checker().shows(node.coordinator().view());
        }
      }
      if (leaders > 1 && !world.events().contains(Event.TWO_LEADERS)) {
        world.note(Event.TWO_LEADERS, "at once");
      }
    }
  }

  private boolean settled() {
    Ledger ledger = cluster.ledger().current();
    return allCommitted()
        && ledger.pending().isEmpty()
        && ledger.spooled().isEmpty()
        && cluster.source().backlogs(ledger).isEmpty()
        && nemesis.handoversDone()
        && nodes.stream()
            .filter(Node::leading)
            .map(node -> node.coordinator().view())
            .toList()
            .equals(List.of(new View(View.Standing.LEADER, ledger, Optional.empty())));
  }

  private void restartTheDead() {
    nodes.replaceAll(node -> node.host().alive() ? node : Node.start(cluster, node.host().id()));
  }

  private void always(int longest, Runnable action) {
    world.repeat(
        longest,
        () -> {
          action.run();
          return true;
        });
  }

  private void inStorm(int longest, Runnable action) {
    world.repeat(
        longest,
        () -> {
          if (!world.calm()) {
            action.run();
          }
          return !world.calm();
        });
  }
}
