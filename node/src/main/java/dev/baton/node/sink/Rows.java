package dev.baton.node.sink;

import dev.baton.coordinator.ledger.TableId;

/** Encoded rows of one table: the first {@code length} bytes of an array that no longer changes. */
public final class Rows {
  final TableId source;
  final Layout layout;
  final byte[] bytes;
  final int length;
  final int count;

  public Rows(TableId source, Layout layout, byte[] bytes, int length, int count) {
    this.source = source;
    this.layout = layout;
    this.bytes = bytes;
    this.length = length;
    this.count = count;
  }

  public int count() {
    return count;
  }

  /** The memory that they hold. */
  public int footprint() {
    return bytes.length;
  }
}
