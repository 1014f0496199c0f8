package dev.baton.chaos.cluster;

import dev.baton.chaos.process.Failure;

/** How a {@code baton} command ended. */
public record Outcome(String command, int exitCode, String out, String err) {
  /** Fails, with what the command printed, if it had another exit code. */
  public Outcome expect(int expected) {
    if (exitCode != expected) {
      throw new Failure(
          "'%s' exited with %d, not %d\n%s%s".formatted(command, exitCode, expected, out, err));
    }
    return this;
  }
}
