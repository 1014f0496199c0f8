package dev.baton.node.copy;

import dev.baton.node.source.GtidSet;
import dev.baton.node.store.CopyLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** A copy's chunks: hands them out in key order, and knows up to where all are finished. */
final class Plan {
  /** Numbered from 0. */
  record Chunk(long number, KeyRanges.Range range) {}

  private final Deque<Chunk> failed = new ArrayDeque<>();
  private final SortedMap<Long, Chunk> finished = new TreeMap<>();
  private final Object cutting = new Object();
  private CopyLog.Progress progress;
  private GtidSet seen;
  private long cut;
  private List<String> bound;
  private volatile boolean allCut;

  Plan(CopyLog.Progress from) {
    this.progress = from;
    this.seen = GtidSet.parse(from.seen());
    this.cut = from.chunks();
    this.bound = from.bound();
    this.allCut = from.complete();
  }

  synchronized boolean hasChunks() {
    return !allCut || !failed.isEmpty();
  }

  /** A chunk that failed before, else the next one, else none. */
  Optional<Chunk> take(Connection connection, KeyRanges ranges, int rows) throws SQLException {
    synchronized (this) {
      if (!failed.isEmpty()) {
        return Optional.of(failed.removeFirst());
      }
    }
    synchronized (cutting) {
      if (allCut) {
        return Optional.empty();
      }
      KeyRanges.Range range = ranges.next(connection, bound, rows);
      bound = range.upper();
      allCut = bound.isEmpty();
      return Optional.of(new Chunk(cut++, range));
    }
  }

  synchronized void fail(Chunk chunk) {
    failed.add(chunk);
  }

  /** Gives the progress, if this chunk has moved it. */
  synchronized Optional<CopyLog.Progress> finish(Chunk chunk, GtidSet executed) {
    seen = seen.plus(executed);
    finished.put(chunk.number(), chunk);
    CopyLog.Progress before = progress;
    for (Chunk next = finished.remove(progress.chunks());
        next != null;
        next = finished.remove(progress.chunks())) {
      List<String> upper = next.range().upper();
      progress = new CopyLog.Progress(next.number() + 1, upper, upper.isEmpty(), seen.toString());
    }
    return progress.equals(before) ? Optional.empty() : Optional.of(progress);
  }

  synchronized CopyLog.Progress progress() {
    return progress;
  }
}
