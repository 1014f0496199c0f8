package dev.baton.coordinator.io;

import dev.baton.coordinator.problem.Problem;

/** What came of one request. Not knowing is a result. */
public sealed interface Outcome<T> {
  /** The server answered. */
  record Known<T>(T value) implements Outcome<T> {}

  /**
   * The request may or may not have taken effect, and may yet: send the same one again.
   *
   * @param elsewhere whether the replica is at fault, so that another should be tried
   */
  record Unknown<T>(Problem why, boolean elsewhere) implements Outcome<T> {}
}
