package dev.baton.chaos.stack;

/** Tells a waiting person what the stack is doing. */
@FunctionalInterface
public interface Progress {
  Progress STDERR = line -> System.err.println(line);

  void report(String line);
}
