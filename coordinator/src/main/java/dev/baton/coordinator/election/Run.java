package dev.baton.coordinator.election;

import java.util.UUID;

/** One life of a node's process. A restart keeps the {@link NodeId} and changes this. */
record Run(String value) {
  static Run random() {
    return new Run(UUID.randomUUID().toString());
  }

  @Override
  public String toString() {
    return value;
  }
}
