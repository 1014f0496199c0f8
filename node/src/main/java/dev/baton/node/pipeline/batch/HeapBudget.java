package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.codec.RowImage;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.util.Heap;

/**
 * Keeps within the heap the data that can't be split across batches: one event, or a batch being
 * rebuilt.
 */
final class HeapBudget {
  private final StreamCheckpoint checkpoint;
  private final Heap heap;
  private int eventBytes;

  /** What the rows of the event that is being read may still be encoded to. */
  private long room;

  HeapBudget(StreamCheckpoint checkpoint, Heap heap) {
    this.checkpoint = checkpoint;
    this.heap = heap;
  }

  void beginEvent(int size) {
    eventBytes = size;
    room = heap.mostChange() - size;
  }

  /** Writes a row of that event if it fits, and gives the bytes that it took. */
  int write(TargetEncoder target, RowImage image, long commitMicros, long version, int flag) {
    try {
      int written = target.buffer().write(target, image, commitMicros, version, flag, room);
      room -= written;
      return written;
    } catch (RowBuffer.Overflow e) {
      throw tooLarge(target.table(), Math.min(eventBytes, image.span()));
    }
  }

  /** The table's problem, if the heap can't carry one of its events. */
  ProblemException tooLarge(TableId table, long size) {
    return checkpoint.replaying()
        ? smallerHeap()
        : new ProblemException(heap.exceededBy(table, size));
  }

  /** The predecessor may have had a larger heap, and its batch can't be cut elsewhere. */
  void makeRoomToRebuild(long bytes) throws InterruptedException {
    if (bytes > heap.stream()) {
      throw smallerHeap();
    }
    if (bytes > heap.batch()) {
      checkpoint.awaitCommitted();
    }
  }

  private ProblemException smallerHeap() {
    return new ProblemException(
        Code.HEAP_TOO_SMALL,
        "an earlier leader left a batch that a heap of %d MiB can't hold"
            .formatted(heap.whole() >> 20),
        "Restart this node with the heap that the earlier leader had, through -Xmx in BATON_OPTS.");
  }
}
