package dev.baton.chaos.bench;

import java.time.Duration;

/**
 * How long one contender took over a backlog.
 *
 * @param cpu the time of its own process, which for Baton is the leader
 */
record Timing(long changes, Duration elapsed, Duration cpu) {
  Timing plus(Timing other) {
    return new Timing(changes + other.changes, elapsed.plus(other.elapsed), cpu.plus(other.cpu));
  }

  double perSecond() {
    return changes * 1e9 / elapsed.toNanos();
  }

  double cpuSecondsPerMillion() {
    return cpu.toNanos() / 1e3 / changes;
  }
}
