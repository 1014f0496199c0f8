package dev.baton.chaos.product;

import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Traps;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Keeps every matching request waiting until it is closed. Unlike a hold it also stops the retries,
 * so what a test sees meanwhile doesn't depend on how fast it looks.
 */
final class Dam implements AutoCloseable {
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final Trap trap;

  Dam(Traps traps, Predicate<Request> matcher) {
    trap = traps.rewrite(matcher, unchanged -> released.join());
  }

  /** Waits until a request waits. */
  void await() {
    trap.await();
  }

  int hits() {
    return trap.hits();
  }

  /** Lets all go on that waits, even if its sender is dead. */
  @Override
  public void close() {
    trap.close();
    released.complete(true);
  }
}
