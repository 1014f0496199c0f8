package dev.baton.node.cli;

/** Ends a command with a message and an exit code, and without a stack trace. */
final class Failure extends RuntimeException {
  static final int BAD_ANSWER = 1;
  static final int WRONG_CALL = 2;
  static final int UNREACHABLE = 3;

  private static final long serialVersionUID = 1;

  private final int exitCode;

  Failure(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  int exitCode() {
    return exitCode;
  }
}
