package dev.baton.coordinator.election;

/** An election's row that never fails. */
public final class MemoryRow implements ElectionRow {
  private Value value = new Value(0, "", 0);

  @Override
  public Value read() {
    return value;
  }

  @Override
  public Value swap(long revision, String text) {
    if (value.revision() == revision) {
      value = new Value(revision + 1, text, 0);
    }
    return value;
  }
}
