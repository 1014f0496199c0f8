package dev.baton.node.pipeline.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.Fingerprint;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.codec.RowImage;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects rows into batches. It gives each row its version, and cuts a batch at the end of a
 * transaction, unless one alone overfills it. While replaying, it cuts exactly where the
 * predecessor did.
 */
public final class Batcher {
  /** How far the open transaction had got after {@code row} rows of the source. */
  public record Savepoint(long row, Map<TargetBuffer, TargetBuffer.Extent> extents) {
    public static final Savepoint START = new Savepoint(0, Map.of());
  }

  private record Read(TransactionId transaction, long originalCommitMicros) {}

  /** Each table of a pending batch has a digest in the ledger's row, which travels in one query. */
  private static final int MAX_LEDGER_BYTES = 160 << 10;

  private static final int DIGEST_BYTES = 40;
  private static final long NANOS_PER_INSERT = Duration.ofMillis(20).toNanos();
  private static final long MOST_EXTRA_NANOS = Duration.ofSeconds(3).toNanos();
  private static final long NEVER = Long.MAX_VALUE;

  private final StreamCheckpoint checkpoint;
  private final PipelineServices services;
  private final BufferSettings limits;
  private final HeapBudget heapBudget;
  private final ChunkPool pool = new ChunkPool();
  private final AdjustedValues adjustments;
  private final SourcePosition.Parser positions;
  private final SourcePosition.Mutable complete;

  /** The buffers that hold rows, and those of them that hold rows of the open transaction. */
  private final List<TargetBuffer> used = new ArrayList<>();

  private final List<TargetBuffer> open = new ArrayList<>();

  /**
   * Of each origin, the last transaction that counts as read since the last cut. The latest is
   * last.
   */
  private final Map<String, Read> lastRead = new LinkedHashMap<>();

  /** The XA transactions among the complete ones that have not ended. */
  private SourcePosition prepared;

  /** How many rows of the open transaction are in earlier batches. */
  private long handedOn;

  private long version;
  private int rows;
  private long bytes;
  private int ledgerBytes;

  private long wholeVersion;
  private int wholeRows;
  private long wholeBytes;
  private boolean advanced;
  private long firstCommitMicros;
  private long lastCommitMicros;
  private long originalCommitMicros;
  private long cutAt;

  /** Where the batch that is being rebuilt ends; NEVER otherwise. */
  private long endTransactions = NEVER;

  private long endRow = NEVER;
  private long endVersion = NEVER;

  public Batcher(
      StreamCheckpoint checkpoint,
      PipelineServices services,
      SourcePosition.Parser positions,
      BufferSettings limits,
      AdjustedValues adjustments) {
    this.checkpoint = checkpoint;
    this.services = services;
    this.limits = limits;
    this.heapBudget = new HeapBudget(checkpoint, limits.heap());
    this.adjustments = adjustments;
    this.positions = positions;
    this.complete = positions.parse(checkpoint.mark().position().complete()).mutableCopy();
    this.prepared = positions.parse(checkpoint.mark().position().prepared());
    this.cutAt = System.nanoTime() - limits.flushTime().toNanos();
    rebase();
  }

  /**
   * Goes on from the checkpoint's counter, which an amendment may have raised. Needs an empty
   * batch.
   */
  public void rebase() {
    if (rows > 0 || advanced) {
      throw new IllegalStateException("the catalog changed under an open batch");
    }
    version = checkpoint.mark().version().value();
    wholeVersion = version;
    aim();
  }

  /** The transactions that have been read to their end. It grows as more are. */
  public SourcePosition complete() {
    return complete;
  }

  /**
   * The times are those of the commit on the server that is read, and on the first; 0 if unknown.
   */
  public void beginTransaction(long commitMicros, long originalMicros, long done) {
    originalCommitMicros = originalMicros;
    handedOn = done;
    lastCommitMicros = commitMicros;
    if ((rows == 0 && !advanced) || firstCommitMicros == 0) {
      firstCommitMicros = commitMicros;
    }
  }

  /** Takes a part of the source's log between two transactions, like an empty one. */
  public void pass(TransactionId gap) throws InterruptedException {
    originalCommitMicros = 0;
    if (rows == 0 && !advanced) {
      firstCommitMicros = 0;
    }
    endTransaction(gap, prepared);
  }

  SourcePosition.Parser positions() {
    return positions;
  }

  ChunkPool pool() {
    return pool;
  }

  HeapBudget heapBudget() {
    return heapBudget;
  }

  Source source() {
    return services.source();
  }

  /** When the open transaction was committed. The time on its first server is the same on all. */
  public long commitMicros() {
    return originalCommitMicros == 0 ? lastCommitMicros : originalCommitMicros;
  }

  void write(TargetEncoder encoder, RowImage image, int flag) {
    TargetBuffer target = encoder.buffer();
    if (!target.isOpen()) {
      open.add(target);
      if (target.isEmpty()) {
        used.add(target);
        ledgerBytes += ledgerBytes(target);
      }
    }
    version += 2;
    bytes += heapBudget.write(encoder, image, commitMicros(), version, flag);
    rows++;
  }

  /** Called after each row of the source, of whatever table; {@code row} counts from 1. */
  void endRow(TransactionId transaction, long row) throws InterruptedException {
    if (endTransactions != NEVER) {
      if (bytes > limits.maxBytes()) {
        heapBudget.makeRoomToRebuild(bytes);
      }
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

  public Savepoint savepoint(long row) {
    Map<TargetBuffer, TargetBuffer.Extent> extents = new HashMap<>();
    open.forEach(target -> extents.put(target, target.extent()));
    return new Savepoint(row, extents);
  }

  /**
   * Drops the rows after a savepoint, and tells whether all of them were still here. Their versions
   * stay used, so that the counter only ever rises, in a replay too.
   */
  boolean undo(Savepoint point) {
    boolean all = point.row() >= handedOn;
    for (TargetBuffer target : open) {
      TargetBuffer.Extent now = target.extent();
      TargetBuffer.Extent kept =
          all
              ? point.extents().getOrDefault(target, TargetBuffer.Extent.NOTHING)
              : TargetBuffer.Extent.NOTHING;
      rows -= now.rows() - kept.rows();
      bytes -= now.bytes() - kept.bytes();
      target.truncate(kept);
    }
    open.removeIf(target -> !target.isOpen());
    used.removeIf(TargetBuffer::isEmpty);
    return all;
  }

  /**
   * Hands on all that is read, though the transaction does not count as ended yet. A successor then
   * passes over its rows, so the catalog may change first. The cut lies one past its last row,
   * since a rollback may have followed that row.
   */
  public void seal(TransactionId transaction, long lastRow) throws InterruptedException {
    flush();
    if (lastRow > handedOn) {
      split(transaction, lastRow + 1);
    }
  }

  /** Called once a transaction has no more events. Repeats a predecessor's {@link #seal}. */
  public void endEvents(TransactionId transaction, long lastRow) throws InterruptedException {
    if (endRow == lastRow + 1 && complete.count() == endTransactions) {
      split(transaction, endRow);
    }
  }

  public void endTransaction(TransactionId transaction, SourcePosition stillPrepared)
      throws InterruptedException {
    prepared = stillPrepared;
    complete.add(transaction);
    markWhole(transaction);
    advanced = true;
    if (complete.count() > endTransactions
        || (complete.count() == endTransactions && endRow == 0)) {
      cut("", 0);
    } else if (rows > 0
        && bytes >= (long) limits.tableBytes() * used.size()
        && !checkpoint.replaying()) {
      flush();
      // The next batch is filled while this one is inserted, and no sooner: it would only wait.
      checkpoint.awaitTurn();
      cutAt = System.nanoTime();
    }
  }

  /**
   * Cuts if whole transactions have waited long enough, and the coordinator is ready for them.
   *
   * @param behind whether more are known to follow. Each table costs an insert, so a batch that
   *     touches many then waits for more rows
   */
  public void linger(boolean behind) throws InterruptedException {
    long longer = behind ? Math.min(MOST_EXTRA_NANOS, used.size() * NANOS_PER_INSERT) : 0;
    if (advanced && nanosToLinger() <= -longer && !checkpoint.backedUp()) {
      flush();
    }
  }

  public long nanosToLinger() {
    return advanced && !checkpoint.replaying()
        ? cutAt + limits.flushTime().toNanos() - System.nanoTime()
        : NEVER;
  }

  /** Hands over the transactions that have ended, unless they belong to a batch being rebuilt. */
  public void flush() throws InterruptedException {
    if (advanced && !checkpoint.replaying()) {
      cut("", 0);
    }
  }

  private boolean isFull() {
    return rows >= limits.maxRecords()
        || bytes >= limits.maxBytes()
        || ledgerBytes >= MAX_LEDGER_BYTES / limits.maxInFlightBatches();
  }

  private static int ledgerBytes(TargetBuffer target) {
    return target.queue().toString().getBytes(UTF_8).length + DIGEST_BYTES;
  }

  private void split(TransactionId transaction, long row) throws InterruptedException {
    markWhole(transaction);
    handedOn = row;
    cut(transaction.toString(), row);
  }

  private void markWhole(TransactionId transaction) {
    if (originalCommitMicros != 0) {
      lastRead.remove(transaction.origin());
      lastRead.put(transaction.origin(), new Read(transaction, originalCommitMicros));
    }
    open.forEach(TargetBuffer::endTransaction);
    open.clear();
    wholeVersion = version;
    wholeRows = rows;
    wholeBytes = bytes;
  }

  private Position position(String partial, long skip) {
    List<Fingerprint> read = new ArrayList<>();
    lastRead.forEach(
        (origin, it) ->
            read.add(
                new Fingerprint(origin, it.transaction().toString(), it.originalCommitMicros())));
    lastRead.clear();
    if (checkpoint.replaying()) {
      // A predecessor may have listed prepares that have been purged since, and may have read a
      // server that orders the origins' transactions otherwise.
      Position recorded = checkpoint.toRebuild().get(0).end().position();
      return new Position(
          complete.toString(), partial, skip, recorded.prepared(), recorded.fingerprints());
    }
    return new Position(
            complete.toString(),
            partial,
            skip,
            prepared.toString(),
            checkpoint.mark().position().fingerprints())
        .with(checkpoint.isUpgraded() ? read : List.of());
  }

  private void cut(String partial, long skip) throws InterruptedException {
    Position position = position(partial, skip);
    Map<TableId, List<Rows>> tables = new LinkedHashMap<>();
    Map<TableId, List<TargetBuffer>> buffers = new LinkedHashMap<>();
    used.forEach(
        target -> buffers.computeIfAbsent(target.queue(), it -> new ArrayList<>()).add(target));
    buffers.forEach(
        (queue, targets) -> {
          targets.forEach(target -> target.countAdjusted(adjustments));
          // A block's digest must not depend on which of its targets happened to be written first.
          tables.put(
              queue,
              targets.stream()
                  .sorted(TargetBuffer.ORDER)
                  .flatMap(it -> it.cut().stream())
                  .toList());
        });
    tables.values().removeIf(List::isEmpty);
    List<EncodedBlock> blocks = new ArrayList<>();
    tables.forEach(
        (table, parts) ->
            blocks.add(
                new EncodedBlock(
                    parts,
                    checkpoint.catalog().backlogs().has(table),
                    firstCommitMicros,
                    services)));
    used.removeIf(TargetBuffer::isEmpty);
    ledgerBytes = used.stream().mapToInt(Batcher::ledgerBytes).sum();
    int count = wholeRows;
    long size = wholeBytes;
    rows -= wholeRows;
    bytes -= wholeBytes;
    wholeRows = 0;
    wholeBytes = 0;
    advanced = false;
    Mark end = new Mark(position, new Version(wholeVersion), checkpoint.mark().catalogId());
    checkpoint.emit(
        new Step.Batch(end, List.copyOf(blocks)),
        size,
        count,
        firstCommitMicros,
        () -> blocks.forEach(block -> block.committed(pool)));
    firstCommitMicros = lastCommitMicros;
    cutAt = System.nanoTime();
    aim();
  }

  private void aim() {
    if (checkpoint.replaying()) {
      Mark end = checkpoint.toRebuild().get(0).end();
      endTransactions = positions.parse(end.position().complete()).count();
      endRow = end.position().skip();
      endVersion = end.version().value();
    } else {
      endTransactions = NEVER;
      endRow = NEVER;
      endVersion = NEVER;
    }
  }
}
