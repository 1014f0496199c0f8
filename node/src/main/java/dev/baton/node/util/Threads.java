package dev.baton.node.util;

import dev.baton.coordinator.problem.ProblemException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Named daemon threads. Whatever one of them fails to catch ends the node. */
public final class Threads {
  private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
  private static final Duration LASTING = Duration.ofSeconds(5);

  private Threads() {}

  public static Thread start(String name, Runnable work) {
    Thread thread = named(name).newThread(work);
    thread.start();
    return thread;
  }

  /** So many threads at most, which end when they have been idle for a while. */
  public static Executor pool(String name, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size, size, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Ends the node for a failure that a future or an executor would keep to itself. */
  public static void fail(Throwable bug) {
    Thread current = Thread.currentThread();
    current.getUncaughtExceptionHandler().uncaughtException(current, bug);
  }

  public static ThreadFactory named(String name) {
    // A pool starts its threads from whichever thread gives it work.
    String source = LogScope.source();
    return work -> {
      Thread thread = new Thread(() -> LogScope.run(source, work), "baton-" + name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * A background task: runs a step again and again, with a pause after each, until the thread is
   * interrupted. A step that meets a problem is tried again in the next round.
   */
  public static Thread repeat(String name, Supplier<Duration> pause, Step step) {
    Thread task = new Repeated(name, pause, step);
    task.start();
    return task;
  }

  /** It ends after an interrupt even if a library has swallowed that. */
  private static final class Repeated extends Thread {
    private final String task;
    private final Supplier<Duration> pause;
    private final Step step;
    private volatile boolean stopped;

    Repeated(String task, Supplier<Duration> pause, Step step) {
      super("baton-" + task);
      setDaemon(true);
      this.task = task;
      this.pause = pause;
      this.step = step;
    }

    @Override
    public void interrupt() {
      stopped = true;
      super.interrupt();
    }

    @Override
    public void run() {
      FailureLog failures = new FailureLog(task, LASTING, LOG);
      try {
        while (!stopped) {
          try {
            step.run();
            failures.succeeded();
          } catch (ProblemException e) {
            failures.failed(e.problem());
          }
          Thread.sleep(pause.get().toMillis());
        }
      } catch (InterruptedException e) {
        interrupt();
      } catch (RuntimeException e) {
        // What it was using may have been closed under it.
        if (!stopped) {
          throw e;
        }
      }
    }
  }

  /** Work that may block. */
  public interface Step {
    void run() throws InterruptedException;
  }
}
