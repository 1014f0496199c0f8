package dev.baton.node.config;

/** A password or token, which never prints. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
