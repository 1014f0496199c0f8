package dev.baton.node.cli;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.altinity.ConnectorTables;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.ConfigurationException;
import dev.baton.node.server.NodeHost;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Runs one node in the foreground. SIGTERM hands over.",
    exitCodeList = {
      "0:stopped by a signal",
      "1:it had to stop; the log says why",
      "2:the configuration, a password, a port or a server keeps it from starting",
      "3:out of heap"
    },
    footer = {"%nExample:", "  baton run --config shop.yaml --node-id n1"})
final class RunCommand implements Callable<Integer> {
  /** Blocks until the node must exit. */
  interface Fate {
    Problem await() throws InterruptedException;
  }

  /** Starts the node that the process hosts. */
  interface Starter {
    Running start(Configuration configuration, Supplier<Configuration> reader)
        throws InterruptedException;
  }

  /** What the process needs of the node that it hosts. */
  record Running(Fate fate, Runnable close) {}

  /** Below the 30 s that Kubernetes grants. Giving up is safe: any node may die at any time. */
  private static final long HAND_OVER_SECONDS = 20;

  @Mixin ConfigFile config = new ConfigFile();

  @Option(names = "--node-id", paramLabel = "ID", description = "Overrides node.id.")
  @Nullable String nodeId;

  private final Starter starter;
  private volatile @Nullable Running node;
  private volatile int exitCode;

  RunCommand() {
    this(
        (configuration, reader) -> {
          NodeHost node = new NodeHost(configuration, reader, RunCommand::logUnder);
          return new Running(node::awaitFatal, node::close);
        });
  }

  RunCommand(Starter starter) {
    this.starter = starter;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (nodeId != null) {
      config.overrides.add("node.id=" + nodeId);
    }
    Configuration configuration = config.read();
    Logging.start(configuration);
    configuration = ConnectorTables.avoid(configuration);
    configuration.warnings().forEach(log()::warn);
    Thread.setDefaultUncaughtExceptionHandler(RunCommand::crash);
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "baton-stop"));
    try {
      Running started = starter.start(configuration, () -> ConnectorTables.avoid(config.read()));
      node = started;
      log().error("{}", started.fate().await());
      exitCode = Failure.BAD_ANSWER;
    } catch (ProblemException | ConfigurationException e) {
      log().error("{}", e.getMessage());
      exitCode = Failure.WRONG_CALL;
    } catch (RuntimeException | Error e) {
      log().error("The node failed unexpectedly", e);
      exitCode = Failure.BAD_ANSWER;
    }
    return exitCode;
  }

  private static void logUnder(Configuration next) {
    Logging.start(next);
    next.warnings().forEach(log()::warn);
  }

  /** Ends in a halt, since a JVM that a signal stops would otherwise exit with 128 + its number. */
  private void stop() {
    // Read first: what fails because the node closes is no reason for the exit.
    int code = exitCode;
    Running running = node;
    try {
      if (running != null) {
        CompletableFuture.runAsync(running.close(), task -> new Thread(task, "baton-close").start())
            .get(HAND_OVER_SECONDS, TimeUnit.SECONDS);
      }
    } catch (TimeoutException | InterruptedException e) {
      log().warn("Stopping without a handover, which took over {} s", HAND_OVER_SECONDS);
    } catch (ExecutionException e) {
      log().error("The handover failed unexpectedly", e);
      code = Failure.BAD_ANSWER;
    } finally {
      Runtime.getRuntime().halt(code);
    }
  }

  /** A node that lacks a thread could hold the lead and do nothing. A dead one is replaced. */
  private static void crash(Thread thread, Throwable failure) {
    try {
      log().error("The thread {} failed unexpectedly", thread.getName(), failure);
    } finally {
      Runtime.getRuntime().halt(Failure.BAD_ANSWER);
    }
  }

  /** Not a constant, as every command loads this class and only this one starts Logback. */
  private static Logger log() {
    return LoggerFactory.getLogger(RunCommand.class);
  }
}
