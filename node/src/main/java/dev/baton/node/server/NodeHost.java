package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Configuration;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a process's node, and replaces it when a reload has brought another configuration. That
 * takes up any setting in the way in which a start does.
 */
public final class NodeHost implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeHost.class);

  /** For the answer to the reload to leave. */
  private static final Duration ANSWER = Duration.ofMillis(200);

  /** For the requests of the old node that are still under way. */
  private static final Duration LAST_REQUESTS = Duration.ofSeconds(10);

  private sealed interface Event {}

  private record Fatal(Problem problem) implements Event {}

  private record Reloaded(Configuration configuration, Connections connections) implements Event {}

  private final Supplier<Configuration> reader;
  private final Consumer<Configuration> onReload;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private Connections connections;
  private Node node;
  private boolean closed;

  /**
   * Joins the cluster. Throws a {@link ProblemException} for what only a person can fix; servers
   * that are merely down are waited for.
   *
   * @param reader reads the configuration again
   */
  public NodeHost(
      Configuration first, Supplier<Configuration> reader, Consumer<Configuration> onReload)
      throws InterruptedException {
    this.reader = reader;
    this.onReload = onReload;
    this.connections = Connections.open(first);
    this.node = start(first, connections, reader, events);
  }

  /** Blocks until the process must exit, and says why. */
  public Problem awaitFatal() throws InterruptedException {
    while (true) {
      Event event = events.take();
      if (event instanceof Fatal fatal) {
        return fatal.problem();
      }
      Thread.sleep(ANSWER.toMillis());
      replace((Reloaded) event);
    }
  }

  /** Hands the lead over, if it has it, and leaves. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      node.stop("was stopped");
      connections.close();
      LOG.info("Stopped");
    }
  }

  private synchronized void replace(Reloaded next) {
    if (closed) {
      return;
    }
    // If the new one fails to start, there is nothing left to stop.
    closed = true;
    node.stop("reloads its configuration");
    CompletableFuture.delayedExecutor(LAST_REQUESTS.toMillis(), TimeUnit.MILLISECONDS)
        .execute(connections::close);
    onReload.accept(next.configuration());
    connections = next.connections();
    node = start(next.configuration(), connections, reader, events);
    closed = false;
  }

  private static Node start(
      Configuration configuration,
      Connections connections,
      Supplier<Configuration> reader,
      BlockingQueue<Event> events) {
    return Node.start(
        connections,
        new Reloads(
            configuration, reader, (next, opened) -> events.add(new Reloaded(next, opened))),
        problem -> events.add(new Fatal(problem)));
  }
}
