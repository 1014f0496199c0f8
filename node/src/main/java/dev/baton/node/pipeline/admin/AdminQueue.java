package dev.baton.node.pipeline.admin;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Turns;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/** Operators' requests, which wait here until the feed's thread is between two transactions. */
public final class AdminQueue {
  private static final int MAX_WAITING = 16;

  private record Request<T>(AdminRequest<T> work, CompletableFuture<T> answer) {
    void serve(AdminCommands commands, Runnable beforeAnswer) throws InterruptedException {
      try {
        // One whose caller has given up must not take effect unannounced.
        if (!answer.isDone()) {
          T result = work.apply(commands);
          beforeAnswer.run();
          answer.complete(result);
        }
      } catch (Turns.Missed again) {
        throw again;
      } catch (ProblemException | IllegalArgumentException e) {
        answer.completeExceptionally(e);
      }
    }
  }

  private final Deque<Request<?>> waiting = new ArrayDeque<>();
  private boolean closed;

  /** The answer is cancelled if the feed closes first. */
  public synchronized <T> CompletableFuture<T> add(AdminRequest<T> work) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    waiting.removeIf(request -> request.answer().isDone());
    if (closed) {
      answer.cancel(false);
    } else if (waiting.size() >= MAX_WAITING) {
      answer.completeExceptionally(
          new RejectedExecutionException(MAX_WAITING + " requests are waiting already."));
    } else {
      waiting.add(new Request<>(work, answer));
      notifyAll();
    }
    return answer;
  }

  public synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  @SuppressWarnings("WaitNotInLoop") // Returning early only brings a retry forward.
  public synchronized void await(Duration atMost) throws InterruptedException {
    if (waiting.isEmpty()) {
      wait(atMost.toMillis());
    }
  }

  /**
   * Serves the oldest request, if there is one. It stays listed meanwhile, for {@link #close}, and
   * if it misses its turn.
   */
  public void serveOne(AdminCommands commands, Runnable beforeAnswer) throws InterruptedException {
    Request<?> request;
    synchronized (this) {
      request = waiting.peek();
    }
    if (request != null) {
      request.serve(commands, beforeAnswer);
      synchronized (this) {
        waiting.remove(request);
      }
    }
  }

  public synchronized void refuse(Problem why) {
    waiting.forEach(request -> request.answer().completeExceptionally(new ProblemException(why)));
    waiting.clear();
  }

  public synchronized void close() {
    closed = true;
    waiting.forEach(request -> request.answer().cancel(false));
    waiting.clear();
  }
}
