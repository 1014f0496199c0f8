package dev.baton.node.api;

/** Why an operation was not done. The message is for the operator. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Decides the gRPC status, and so the command's exit code. */
  public enum Kind {
    /** This node does not lead, or stopped leading meanwhile: ask the leader. */
    NOT_LEADER,
    /** The request is wrong in itself. */
    INVALID,
    /** The request is fine, but the cluster's state does not allow it. */
    NOT_NOW
  }

  private final Kind kind;

  public Refusal(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
