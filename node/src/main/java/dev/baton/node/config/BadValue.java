package dev.baton.node.config;

/** A value can't be used. The message goes on from the key's name, with the cause and the fix. */
final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadValue(String message) {
    super(message);
  }
}
