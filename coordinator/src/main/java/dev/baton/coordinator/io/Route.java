package dev.baton.coordinator.io;

import java.time.Duration;

/**
 * Where requests go, and how they are paced.
 *
 * @param backoff before the first retry; it doubles with each further one
 */
public record Route(Loop loop, Replicas replicas, Duration backoff) {
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(2);

  long backoffNanos(int failures) {
    long first = backoff.toNanos();
    return Math.max(
        first, Math.min(first << Math.min(failures - 1, 10), LONGEST_BACKOFF.toNanos()));
  }
}
