package dev.baton.coordinator.io;

/** One address of ClickHouse. */
public record Replica(String url) {
  @Override
  public String toString() {
    return url;
  }
}
