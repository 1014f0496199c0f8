package dev.baton.coordinator.io;

import java.time.Duration;

/** The one thread that owns the protocol's state, and its clock. */
public interface Loop {
  /** Monotonic. Paces retries, and never decides what is safe. */
  long nanoTime();

  /** Runs a task on the loop, after those handed in before. Any thread may call. */
  void execute(Runnable task);

  void schedule(Duration delay, Runnable task);
}
