package dev.baton.node.tls;

/** A file holds no usable certificate or key. The message goes on from the setting's name. */
public final class BadStore extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadStore(String message) {
    super(message);
  }
}
