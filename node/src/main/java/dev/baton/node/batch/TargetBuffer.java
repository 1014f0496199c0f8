package dev.baton.node.batch;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.sink.Layout;
import dev.baton.node.sink.Rows;
import dev.baton.node.types.DateRange;
import dev.baton.node.types.PartialEncoder;
import dev.baton.node.types.RowBuffer;
import dev.baton.node.types.RowEncoder;
import dev.baton.node.types.RowImage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One target's rows in the open batch, and where the last transaction among them ended. */
final class TargetBuffer {
  /** How much of the open transaction a buffer holds. */
  record Extent(int rows, int bytes) {
    static final Extent NOTHING = new Extent(0, 0);
  }

  private static final RowBuffer NONE = new RowBuffer(0);
  private static final int FIRST_CAPACITY = 1024;

  private final TableDefinition table;
  private final Layout layout;
  private final DateRange dates;
  private final boolean primary;
  private final RowEncoder encoder;
  private @Nullable PartialEncoder partialEncoder;

  private RowBuffer buffer = NONE;
  private int rows;
  private int wholeBytes;
  private int wholeRows;
  private int capacity = FIRST_CAPACITY;

  /** A target is {@code primary} unless it is a changelog beside another. */
  TargetBuffer(TableDefinition table, Layout layout, DateRange dates, boolean primary) {
    this.table = table;
    this.layout = layout;
    this.dates = dates;
    this.primary = primary;
    this.encoder = new RowEncoder(table, layout.columns(), dates);
  }

  TableId source() {
    return table.id();
  }

  boolean isPrimary() {
    return primary;
  }

  RowEncoder encoder() {
    return encoder;
  }

  /** How many dates were adjusted since the last call. A second target would count them again. */
  long takeAdjusted() {
    long count =
        encoder.takeAdjusted() + (partialEncoder == null ? 0 : partialEncoder.takeAdjusted());
    return primary ? count : 0;
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** Whether it holds rows of a transaction that has not ended. */
  boolean isOpen() {
    return rows > wholeRows;
  }

  /** Gives the number of bytes added. {@code flag} is the row's delete mark or its sign. */
  int write(RowImage image, long version, int flag) {
    if (rows == 0) {
      buffer = new RowBuffer(capacity);
    }
    int before = buffer.size();
    if (image.complete()) {
      encoder.encode(image, buffer);
    } else {
      partialEncoder().encode(image, buffer);
    }
    buffer.writeLong(version);
    buffer.writeByte(flag);
    rows++;
    return buffer.size() - before;
  }

  Extent extent() {
    return new Extent(rows - wholeRows, buffer.size() - wholeBytes);
  }

  /** Drops the open transaction's rows beyond an earlier {@link #extent}. */
  void truncate(Extent kept) {
    rows = wholeRows + kept.rows();
    buffer.truncate(wholeBytes + kept.bytes());
  }

  void endTransaction() {
    wholeBytes = buffer.size();
    wholeRows = rows;
  }

  /** Hands over the rows up to the last {@link #endTransaction}, and keeps the rest. */
  Optional<Rows> cut() {
    if (wholeRows == 0) {
      return Optional.empty();
    }
    RowBuffer full = buffer;
    Rows block = new Rows(table.id(), layout, full.array(), wholeBytes, wholeRows);
    int rest = full.size() - wholeBytes;
    // A table under backlog fills batch after batch: spare it the growing.
    capacity = Math.max(FIRST_CAPACITY, full.size() + full.size() / 16);
    rows -= wholeRows;
    buffer = NONE;
    if (rows > 0) {
      buffer = new RowBuffer(capacity);
      buffer.write(full.array(), wholeBytes, rest);
    }
    wholeBytes = 0;
    wholeRows = 0;
    return Optional.of(block);
  }

  /** Forgets how large its blocks were, once it has sat out a batch. */
  void shrink() {
    capacity = FIRST_CAPACITY;
  }

  private PartialEncoder partialEncoder() {
    if (partialEncoder == null) {
      partialEncoder = new PartialEncoder(table, layout.columns(), dates);
    }
    return partialEncoder;
  }
}
