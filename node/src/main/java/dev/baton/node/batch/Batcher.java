package dev.baton.node.batch;

import dev.baton.coordinator.commit.Block;
import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.catalog.Adjustments;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.sink.Rows;
import dev.baton.node.sink.Sink;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.types.RowImage;
import java.util.ArrayList;
import java.util.List;

/**
 * The open batch. It gives each row its version, and cuts at the end of a transaction, unless one
 * alone overfills it. While replaying, it cuts exactly where the predecessor did.
 */
final class Batcher {
  /** Each table of a pending batch has a digest in the ledger's row, which must stay small. */
  private static final int MAX_TABLES = 256;

  private static final long NEVER = Long.MAX_VALUE;

  private final Head head;
  private final Sink sink;
  private final BufferSettings limits;
  private final Adjustments adjustments;
  private final GtidSet complete;

  /** The writers that hold rows, and those of them that hold rows of the open transaction. */
  private final List<TableWriter> used = new ArrayList<>();

  private final List<TableWriter> open = new ArrayList<>();
  private List<TableWriter> usedBefore = List.of();

  private long version;
  private int rows;
  private long bytes;
  private long wholeVersion;
  private int wholeRows;
  private long wholeBytes;
  private boolean advanced;
  private long firstCommitMicros;
  private long lastCommitMicros;
  private long cutAt;

  /** Where the batch that is being rebuilt ends; NEVER otherwise. */
  private long endTransactions = NEVER;

  private long endRow = NEVER;
  private long endVersion = NEVER;

  Batcher(Head head, Sink sink, BufferSettings limits, Adjustments adjustments) {
    this.head = head;
    this.sink = sink;
    this.limits = limits;
    this.adjustments = adjustments;
    this.complete = GtidSet.parse(head.mark().position().complete());
    this.cutAt = System.nanoTime() - limits.flushTime().toNanos();
    rebase();
  }

  /** Goes on from the head's counter, which an amendment may have raised. Needs an empty batch. */
  void rebase() {
    if (rows > 0 || advanced) {
      throw new IllegalStateException("the rules changed under an open batch");
    }
    version = head.mark().version().value();
    wholeVersion = version;
    aim();
  }

  /** The transactions that have been read to their end. */
  GtidSet complete() {
    return complete;
  }

  void beginTransaction(long commitMicros) {
    lastCommitMicros = commitMicros;
    if (rows == 0 && !advanced) {
      firstCommitMicros = commitMicros;
    }
  }

  void write(TableWriter writer, RowImage image, boolean deleted) {
    if (!writer.isOpen()) {
      open.add(writer);
      if (writer.isEmpty()) {
        used.add(writer);
      }
    }
    version += 2;
    bytes += writer.write(image, version, deleted);
    rows++;
  }

  /** Called after each row of the source, of whatever table; {@code row} counts from 1. */
  void endRow(Gtid transaction, long row) throws InterruptedException {
    if (endTransactions != NEVER) {
      if ((row == endRow && complete.count() == endTransactions) || version > endVersion) {
        split(transaction, row);
      }
    } else if (isFull()) {
      flush();
      if (isFull()) {
        split(transaction, row);
      }
    }
  }

  void endTransaction(Gtid transaction) throws InterruptedException {
    complete.add(transaction);
    markWhole();
    advanced = true;
    if (complete.count() > endTransactions
        || (complete.count() == endTransactions && endRow == 0)) {
      cut(Position.after(complete.toString()));
    }
  }

  /** Cuts if whole transactions have waited long enough, and the coordinator is ready for them. */
  void linger() throws InterruptedException {
    if (advanced && nanosToLinger() <= 0 && !head.backedUp()) {
      flush();
    }
  }

  long nanosToLinger() {
    return advanced && !head.replaying()
        ? cutAt + limits.flushTime().toNanos() - System.nanoTime()
        : NEVER;
  }

  /** Hands over the transactions that have ended, unless they belong to a batch being rebuilt. */
  void flush() throws InterruptedException {
    if (advanced && !head.replaying()) {
      cut(Position.after(complete.toString()));
    }
  }

  private boolean isFull() {
    return rows >= limits.maxRecords() || bytes >= limits.maxBytes() || used.size() >= MAX_TABLES;
  }

  private void split(Gtid transaction, long row) throws InterruptedException {
    markWhole();
    cut(new Position(complete.toString(), transaction.toString(), row));
  }

  private void markWhole() {
    open.forEach(TableWriter::endTransaction);
    open.clear();
    wholeVersion = version;
    wholeRows = rows;
    wholeBytes = bytes;
  }

  private void cut(Position position) throws InterruptedException {
    List<Block> blocks = new ArrayList<>();
    long footprint = 0;
    for (TableWriter writer : used) {
      adjustments.add(writer.table(), writer.encoder().takeAdjusted());
      Rows block = writer.cut().orElse(null);
      if (block != null) {
        blocks.add(sink.block(List.of(block)));
        footprint += block.footprint();
      }
    }
    usedBefore.stream().filter(writer -> !used.contains(writer)).forEach(TableWriter::shrink);
    usedBefore = List.copyOf(used);
    used.removeIf(TableWriter::isEmpty);
    int count = wholeRows;
    rows -= wholeRows;
    bytes -= wholeBytes;
    wholeRows = 0;
    wholeBytes = 0;
    advanced = false;
    Mark end = new Mark(position, new Version(wholeVersion), head.mark().rules());
    head.emit(new Step.Batch(end, blocks), footprint, count, firstCommitMicros);
    firstCommitMicros = lastCommitMicros;
    cutAt = System.nanoTime();
    aim();
  }

  private void aim() {
    if (head.replaying()) {
      Mark end = head.toRebuild().get(0).end();
      endTransactions = GtidSet.parse(end.position().complete()).count();
      endRow = end.position().skip();
      endVersion = end.version().value();
    } else {
      endTransactions = NEVER;
      endRow = NEVER;
      endVersion = NEVER;
    }
  }
}
