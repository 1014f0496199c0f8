package dev.baton.chaos.bench;

import java.time.Duration;

/**
 * How long one contender took over a backlog.
 *
 * @param cpu its own processes' time, without the servers'
 */
record Timing(long changes, Duration elapsed, Duration cpu) {
  double perSecond() {
    return changes * 1e9 / elapsed.toNanos();
  }

  double cpuSecondsPerMillion() {
    return cpu.toNanos() / 1e3 / changes;
  }
}
