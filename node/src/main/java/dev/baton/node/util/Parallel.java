package dev.baton.node.util;

import com.google.common.base.Throwables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Runs blocking work for several items at once, as for the shards of a table. */
public final class Parallel {
  /** Work that may block. */
  public interface Work<T, R> {
    R on(T item) throws InterruptedException;
  }

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Threads.named("shard"));

  private Parallel() {}

  /** Gives the results in the items' order. Throws the first failure once all have ended. */
  public static <T, R> List<R> map(Collection<T> items, Work<T, R> work)
      throws InterruptedException {
    if (items.size() == 1) {
      return List.of(work.on(items.iterator().next()));
    }
    List<R> results = new ArrayList<>();
    for (Future<R> result :
        THREADS.invokeAll(items.stream().<Callable<R>>map(item -> () -> work.on(item)).toList())) {
      try {
        results.add(result.get());
      } catch (ExecutionException e) {
        Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
        throw new IllegalStateException(e);
      }
    }
    return results;
  }

  public static <T> void each(Collection<T> items, Function<T, Threads.Step> work)
      throws InterruptedException {
    List<Boolean> unused =
        map(
            items,
            item -> {
              work.apply(item).run();
              return true;
            });
  }
}
