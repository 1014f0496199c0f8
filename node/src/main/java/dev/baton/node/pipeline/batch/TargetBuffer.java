package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.codec.RowImage;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The rows of one insert in the open batch, and where the last transaction among them ended. The
 * tables of a merged target share one, if they have the same columns.
 */
final class TargetBuffer {
  /** How much of the open transaction a buffer holds. */
  record Extent(int rows, int bytes) {
    static final Extent NOTHING = new Extent(0, 0);
  }

  /** The same on every node, whichever was written first. */
  static final Comparator<TargetBuffer> ORDER =
      Comparator.comparing((TargetBuffer it) -> !it.primary).thenComparing(it -> it.shape);

  private final TableId queue;
  private final Layout layout;
  private final boolean primary;
  private final String shape;
  private final ChunkedBuffer chunks;
  private final List<TargetEncoder> encoders = new ArrayList<>();
  private int rows;
  private int wholeBytes;
  private int wholeRows;

  /** A target is {@code primary} unless it is a changelog beside another. */
  TargetBuffer(TableId queue, Layout streamed, boolean primary, ChunkPool pool) {
    this.chunks = new ChunkedBuffer(pool);
    this.queue = queue;
    this.layout = streamed;
    this.primary = primary;
    this.shape =
        List.of(
                streamed.columns(),
                streamed.types(),
                streamed.identity(),
                new TreeMap<>(streamed.kept()))
            .toString();
  }

  TableId queue() {
    return queue;
  }

  void add(TargetEncoder encoder) {
    encoders.add(encoder);
  }

  /**
   * Counts the dates that were adjusted since the last call. A second target would count them
   * again.
   */
  void countAdjusted(AdjustedValues adjustments) {
    encoders.forEach(it -> adjustments.add(it.table(), primary ? it.takeAdjusted() : 0));
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** Whether it holds rows of a transaction that has not ended. */
  boolean isOpen() {
    return rows > wholeRows;
  }

  /**
   * Gives the number of bytes added, or throws {@link RowBuffer.Overflow} if they exceed {@code
   * room}.
   *
   * @param flag the row's delete mark or its sign
   */
  int write(
      TargetEncoder encoder, RowImage image, long commitMicros, long version, int flag, long room) {
    long expected = image.span() < ChunkedBuffer.LARGE_ROW ? 0 : encoder.expectedBytes(image);
    RowBuffer buffer =
        expected < ChunkedBuffer.LARGE_ROW
            ? chunks.forRow()
            : chunks.forRow(RowBuffer.within(expected, room));
    int before = buffer.size();
    encoder.encode(image, commitMicros, buffer);
    buffer.writeLong(version);
    buffer.writeByte(flag);
    rows++;
    return buffer.size() - before;
  }

  Extent extent() {
    return new Extent(rows - wholeRows, chunks.size() - wholeBytes);
  }

  /** Drops the open transaction's rows beyond an earlier {@link #extent}. */
  void truncate(Extent kept) {
    rows = wholeRows + kept.rows();
    chunks.truncate(wholeBytes + kept.bytes());
  }

  void endTransaction() {
    wholeBytes = chunks.size();
    wholeRows = rows;
  }

  /** Hands over the rows up to the last {@link #endTransaction}, and keeps the rest. */
  Optional<Rows> cut() {
    if (wholeRows == 0) {
      return Optional.empty();
    }
    Rows block = new Rows(queue, layout, chunks.take(wholeBytes), wholeRows);
    rows -= wholeRows;
    wholeBytes = 0;
    wholeRows = 0;
    return Optional.of(block);
  }
}
