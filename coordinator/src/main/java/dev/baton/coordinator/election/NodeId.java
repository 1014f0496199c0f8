package dev.baton.coordinator.election;

/** A node's name, unique among the live nodes of a cluster. */
public record NodeId(String value) {
  @Override
  public String toString() {
    return value;
  }
}
