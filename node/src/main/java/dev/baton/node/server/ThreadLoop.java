package dev.baton.node.server;

import dev.baton.coordinator.io.Loop;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The thread that runs the coordinator's protocol. A task that throws has found a broken invariant,
 * and ends the node.
 */
final class ThreadLoop implements Loop {
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(
          1, Threads.named("protocol"), new ThreadPoolExecutor.DiscardPolicy());

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    schedule(Duration.ZERO, task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    Future<?> unused = thread.schedule(() -> run(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Late answers are dropped from now on. */
  void close() {
    thread.shutdownNow();
  }

  private static void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Threads.fail(e);
    }
  }
}
