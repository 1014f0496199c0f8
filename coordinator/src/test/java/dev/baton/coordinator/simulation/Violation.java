package dev.baton.coordinator.simulation;

/** A broken promise. It ends the run. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  final Promise promise;

  Violation(Promise promise, String message) {
    super(message);
    this.promise = promise;
  }
}
