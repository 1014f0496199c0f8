package dev.baton.chaos.process;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process that ends with this JVM at the latest. */
public final class Child {
  private static final Duration TO_EXIT = Duration.ofSeconds(60);

  private final String name;
  private final Process process;
  private final Log log;
  private volatile boolean frozen;

  private Child(String name, Process process, Log log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  public static Child start(String name, List<String> command, Path log) {
    return start(name, command, Map.of(), log, log);
  }

  /** Starts a command, and appends what it prints to the files, which may be the same. */
  public static Child start(
      String name, List<String> command, Map<String, String> environment, Path out, Path err) {
    // The shell holds the command back until the watchdog knows its pid.
    List<String> gated =
        new ArrayList<>(List.of("/bin/sh", "-c", "read -r _ && exec \"$@\"", name));
    gated.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(gated)
            .redirectOutput(Redirect.appendTo(out.toFile()))
            .redirectError(Redirect.appendTo(err.toFile()));
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      try (OutputStream gate = process.getOutputStream()) {
        Watchdog.killAtExit(process.pid());
        var unused = process.onExit().thenRun(() -> Watchdog.spare(process.pid()));
        gate.write('\n');
      }
      return new Child(name, process, new Log(err));
    } catch (IOException e) {
      throw new Failure("Can't start " + name, e);
    }
  }

  /** The command that runs a class of this module in a JVM of its own. */
  public static List<String> java(List<String> options, String main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main));
    command.addAll(List.of(arguments));
    return command;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public boolean isFrozen() {
    return frozen && isAlive();
  }

  /** The processor time that it has used, while it lives. */
  public Duration cpuTime() {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  /** Fails with the end of its log if it has ended. */
  public void requireAlive() {
    if (!isAlive()) {
      throw new Failure(name + " exited with " + process.exitValue() + "\n" + log.tail());
    }
  }

  /** Sends SIGTERM, waits, and returns the exit code. */
  public int stop() {
    process.destroy();
    thaw();
    return awaitExit(TO_EXIT);
  }

  /** Sends SIGKILL, and waits. */
  public void kill() {
    process.destroyForcibly();
    awaitExit(TO_EXIT);
  }

  /** Sends SIGSTOP. */
  public void freeze() {
    requireAlive();
    frozen = true;
    signal("STOP");
  }

  /** Sends SIGCONT. */
  public void thaw() {
    if (isFrozen()) {
      signal("CONT");
      frozen = false;
    }
  }

  /** Returns the exit code; kills it and fails if it takes longer. */
  public int awaitExit(Duration timeout) {
    if (!exitsWithin(timeout)) {
      process.destroyForcibly();
      throw new Failure(name + " didn't end in " + timeout.toSeconds() + " s\n" + log.tail());
    }
    return process.exitValue();
  }

  public void awaitSuccess(Duration timeout) {
    if (awaitExit(timeout) != 0) {
      requireAlive();
    }
  }

  public boolean exitsWithin(Duration timeout) {
    try {
      return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("Interrupted while waiting for " + name, e);
    }
  }

  private void signal(String signal) {
    start("kill", List.of("/bin/sh", "-c", "kill -" + signal + " " + pid()), log.file())
        .awaitSuccess(TO_EXIT);
  }
}
