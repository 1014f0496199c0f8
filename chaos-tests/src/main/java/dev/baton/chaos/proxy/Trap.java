package dev.baton.chaos.proxy;

import dev.baton.chaos.process.Await;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A fault that waits for matching requests. Closing it ends the fault. */
public sealed class Trap implements AutoCloseable permits Hold {
  private static final int MAX_KEPT = 1000;

  private final Predicate<Request> matcher;
  private final Effect effect;
  private final List<Request> caught = new ArrayList<>();
  private int remaining;
  private int hits;

  Trap(Predicate<Request> matcher, int times, Effect effect) {
    this.matcher = matcher;
    this.remaining = times;
    this.effect = effect;
  }

  /** How many requests it has caught. */
  public synchronized int hits() {
    return hits;
  }

  /** The first thousand requests that it caught, as their senders wrote them. */
  public synchronized List<Request> caught() {
    return List.copyOf(caught);
  }

  /** Waits until the fault has fired, and returns the first request that it caught. */
  public Request await() {
    Await.until("a request that springs the trap", () -> hits() > 0);
    return caught().get(0);
  }

  @Override
  public synchronized void close() {
    remaining = 0;
  }

  Answer apply(Request request, Next next) throws IOException {
    return springs(request) ? effect.apply(request, next) : next.send(request);
  }

  private synchronized boolean springs(Request request) {
    if (remaining == 0 || !matcher.test(request)) {
      return false;
    }
    remaining--;
    if (hits++ < MAX_KEPT) {
      caught.add(request);
    }
    return true;
  }

  /** The rest of the way to the server. */
  interface Next {
    Answer send(Request request) throws IOException;
  }

  /** Throws to close the sender's connection without an answer. */
  interface Effect {
    Answer apply(Request request, Next next) throws IOException;
  }
}
