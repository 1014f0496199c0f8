package dev.baton.chaos.proxy;

import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** One request, or its answer, held up until the scenario decides. Closing it drops it. */
public final class Hold extends Trap {
  private final Gate gate;

  Hold(Predicate<Request> matcher, boolean afterServer) {
    this(matcher, new Gate(afterServer));
  }

  private Hold(Predicate<Request> matcher, Gate gate) {
    super(matcher, 1, gate);
    this.gate = gate;
  }

  /** Waits until something is held. A held answer means that the server has run the request. */
  @Override
  public Request await() {
    Request request = super.await();
    Await.until("the server's answer to " + request, gate.holding::isDone);
    return request;
  }

  /**
   * Lets it go on, even if its sender is dead, and returns the server's answer with its headers.
   * The body may be compressed; {@code X-ClickHouse-Exception-Code} tells an error.
   */
  public String release() {
    Request request = await();
    gate.released.complete(true);
    Await.until("the server's answer to " + request, gate.answer::isDone);
    if (gate.answer.isCompletedExceptionally()) {
      throw new Failure("The server didn't answer " + request);
    }
    Answer answer = gate.answer.join();
    return answer.head() + "\r\n\r\n" + answer.body();
  }

  /** Throws away what is held, and closes its sender's connection. */
  public void drop() {
    gate.released.complete(false);
  }

  @Override
  public synchronized void close() {
    super.close();
    drop();
  }

  private static final class Gate implements Effect {
    final CompletableFuture<Boolean> holding = new CompletableFuture<>();
    final CompletableFuture<Boolean> released = new CompletableFuture<>();
    final CompletableFuture<Answer> answer = new CompletableFuture<>();
    private final boolean afterServer;

    Gate(boolean afterServer) {
      this.afterServer = afterServer;
    }

    @Override
    public Answer apply(Request request, Next next) throws IOException {
      try {
        if (!afterServer) {
          hold();
        }
        answer.complete(next.send(request));
        if (afterServer) {
          hold();
        }
        return answer.join();
      } catch (IOException e) {
        answer.completeExceptionally(e);
        throw e;
      }
    }

    private void hold() throws IOException {
      holding.complete(true);
      if (!released.join()) {
        throw new IOException("Dropped");
      }
    }
  }
}
