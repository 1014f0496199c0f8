package dev.baton.node.batch;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.catalog.Entry;
import dev.baton.node.schema.Column;
import dev.baton.node.sink.Rows;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.types.DateRange;
import dev.baton.node.types.RowBuffer;
import dev.baton.node.types.RowCursor;
import dev.baton.node.types.RowEncoder;
import dev.baton.node.types.RowImage;
import java.util.List;
import java.util.Optional;

/** Encodes one table's rows for the open batch, and knows where its last transaction ended. */
final class TableWriter {
  private static final RowBuffer NONE = new RowBuffer(0);
  private static final int FIRST_CAPACITY = 1024;

  private final Entry.Live entry;
  private final RowEncoder encoder;
  private final int[] identity;
  private final GtidSet since;

  private RowBuffer buffer = NONE;
  private int rows;
  private int wholeBytes;
  private int wholeRows;
  private int capacity = FIRST_CAPACITY;

  TableWriter(Entry.Live entry, DateRange dates) {
    this.entry = entry;
    this.encoder = new RowEncoder(entry.definition(), entry.layout().columns(), dates);
    List<String> names = entry.definition().columns().stream().map(Column::name).toList();
    this.identity = entry.layout().identity().stream().mapToInt(names::indexOf).toArray();
    this.since = GtidSet.parse(entry.since());
  }

  TableId table() {
    return entry.id();
  }

  RowEncoder encoder() {
    return encoder;
  }

  /** Whether the transaction came before the table was looked up, and so is left to its copy. */
  boolean passesOver(Gtid transaction) {
    return since.contains(transaction);
  }

  boolean changesIdentity(RowCursor update) {
    return update.changed(identity);
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** Whether it holds rows of a transaction that has not ended. */
  boolean isOpen() {
    return rows > wholeRows;
  }

  /** Gives the number of bytes added. */
  int write(RowImage image, long version, boolean deleted) {
    if (rows == 0) {
      buffer = new RowBuffer(capacity);
    }
    int before = buffer.size();
    encoder.encode(image, buffer);
    buffer.writeLong(version);
    buffer.writeByte(deleted ? 1 : 0);
    rows++;
    return buffer.size() - before;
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
    Rows block = new Rows(entry.id(), entry.layout(), full.array(), wholeBytes, wholeRows);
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
}
