package dev.baton.coordinator.simulation;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.io.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One life of a node's process: its loop, which can freeze or die, and its own clock. */
final class Host implements Loop {
  private final Deque<Runnable> inbox = new ArrayDeque<>();
  private final World world;
  private final Checker checker;
  private final NodeId id;
  private final String name;
  private final long clockOffset;
  private long frozenUntil;
  private boolean alive = true;

  Host(World world, Checker checker, NodeId id) {
    this.world = world;
    this.checker = checker;
    this.id = id;
    name = id + "@" + world.now();
    // A monotonic clock may start anywhere, and may wrap round.
    clockOffset = world.pick(List.of(0L, -5_000_000_000L, Long.MAX_VALUE - 5_000_000_000L));
  }

  NodeId id() {
    return id;
  }

  boolean alive() {
    return alive;
  }

  boolean running() {
    return alive && world.now() >= frozenUntil;
  }

  void kill() {
    alive = false;
  }

  void freeze(int millis) {
    frozenUntil = Math.max(frozenUntil, world.now() + millis);
  }

  @Override
  public long nanoTime() {
    return clockOffset + world.now() * 1_000_000;
  }

  @Override
  public void execute(Runnable task) {
    inbox.add(task);
    world.after(0, this::runOldest);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    world.after(delay.toMillis(), () -> execute(task));
  }

  @Override
  public String toString() {
    return name;
  }

  private void runOldest() {
    if (running()) {
      try {
        inbox.remove().run();
      } catch (RuntimeException e) {
        kill();
        checker.threw(this, e);
      }
    } else if (alive) {
      world.after(frozenUntil - world.now(), this::runOldest);
    }
  }
}
