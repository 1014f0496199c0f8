package dev.baton.coordinator.ledger;

/** One leader's term. Raising it in the ledger is what deposes every earlier leader. */
public record Epoch(long value) {
  public Epoch next() {
    return new Epoch(value + 1);
  }

  @Override
  public String toString() {
    return Long.toString(value);
  }
}
