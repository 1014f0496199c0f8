package dev.baton.coordinator.election;

/** One life of a node's process. A restart keeps the {@link NodeId} and changes this. */
record Run(String value) {

  @Override
  public String toString() {
    return value;
  }
}
