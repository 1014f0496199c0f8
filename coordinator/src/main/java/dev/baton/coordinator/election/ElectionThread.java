package dev.baton.coordinator.election;

import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes an {@link Elector}'s steps on a thread of its own, so a leader answers challenges however
 * busy its other threads are.
 */
public final class ElectionThread implements AutoCloseable {
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(1);
  private static final Logger LOG = LoggerFactory.getLogger(ElectionThread.class);

  private final Semaphore wake = new Semaphore(0);
  private final Elector elector;
  private final Thread thread;

  private ElectionThread(Function<Elector.Host, Elector> create) {
    long origin = System.nanoTime();
    elector =
        create.apply(
            new Elector.Host(
                () -> Duration.ofNanos(System.nanoTime() - origin),
                new SecureRandom()::nextLong,
                wake::release));
    thread = new Thread(this::work, "baton-election");
    thread.setDaemon(true);
  }

  public static ElectionThread start(Function<Elector.Host, Elector> create) {
    ElectionThread started = new ElectionThread(create);
    started.thread.start();
    return started;
  }

  public Elector elector() {
    return elector;
  }

  /** Resigns and leaves the roster, or gives up on that after a second. */
  @Override
  public void close() {
    elector.beginLeaving();
    try {
      thread.join(LONGEST_CLOSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  private void work() {
    elector.start();
    try {
      while (!elector.isLeaving()) {
        if (wake.tryAcquire(step().toNanos(), TimeUnit.NANOSECONDS)) {
          wake.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    try {
      elector.leave();
    } catch (IOException e) {
      LOG.warn("Left the election without a word; the other nodes will notice");
    }
  }

  private Duration step() {
    try {
      return elector.step();
    } catch (RuntimeException bug) {
      // Were this thread to end, the session would keep a seat for which nobody answers.
      LOG.error("A step of the election failed, and will be tried again", bug);
      elector.failed(bug);
      return Reconciler.TICK;
    }
  }
}
