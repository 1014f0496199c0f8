package dev.baton.coordinator.simulation;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Time, in milliseconds, and chance. Everything that happens is a task in its queue. */
final class World {
  private record Task(long at, long order, Runnable action) {}

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::order));
  private final Set<Event> events = EnumSet.noneOf(Event.class);
  private final Map<Event, Double> rates = new EnumMap<>(Event.class);
  private final SplittableRandom random;
  private final @Nullable Consumer<String> trace;
  private long now;
  private long order;
  private boolean calm;

  World(long seed, @Nullable Consumer<String> trace) {
    this.random = new SplittableRandom(seed);
    this.trace = trace;
    // Each seed has its own weather, as a fault that is always there hides the rarer paths.
    for (Event event : Event.values()) {
      rates.put(event, pick(List.of(0.0, 0.3, 1.0, 3.0)));
    }
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable action) {
    tasks.add(new Task(now + delay, order++, action));
  }

  /** Runs {@code action} at random intervals of up to {@code longest}, while it returns true. */
  void repeat(int longest, BooleanSupplier action) {
    after(
        between(1, longest),
        () -> {
          if (action.getAsBoolean()) {
            repeat(longest, action);
          }
        });
  }

  void step() {
    Task task = tasks.remove();
    now = task.at();
    task.action().run();
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Whether a fault strikes now, given its usual probability. */
  boolean strikes(Event fault, double usual) {
    return !calm && random.nextDouble() < usual * rates.get(fault);
  }

  /** Like {@link #strikes}, for a fault that is sure to have an effect. */
  boolean suffers(Event fault, double usual, Object victim) {
    boolean struck = strikes(fault, usual);
    if (struck) {
      note(fault, victim);
    }
    return struck;
  }

  void calmDown() {
    calm = true;
    log(() -> "faults stop");
  }

  boolean calm() {
    return calm;
  }

  void note(Event event, Object subject) {
    events.add(event);
    log(() -> event + " " + subject);
  }

  void log(Supplier<String> line) {
    if (trace != null) {
      trace.accept("%6d %s".formatted(now, line.get()));
    }
  }

  Set<Event> events() {
    return events;
  }
}
