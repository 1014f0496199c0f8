package dev.baton.node.util;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Named daemon threads. Whatever one of them fails to catch ends the node. */
public final class Threads {
  private Threads() {}

  public static Thread start(String name, Runnable work) {
    Thread thread = named(name).newThread(work);
    thread.start();
    return thread;
  }

  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(work, "baton-" + name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Runs a step again and again, with a pause after each, until the thread is interrupted. */
  public static Thread repeat(String name, Supplier<Duration> pause, Step step) {
    return start(
        name,
        () -> {
          try {
            while (true) {
              step.run();
              Thread.sleep(pause.get().toMillis());
            }
          } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
          }
        });
  }

  /** Work that may block. */
  public interface Step {
    void run() throws InterruptedException;
  }
}
