package dev.baton.node.util;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;

/**
 * One source's equal share of the heap, and each use's part of that. The stream's half and the
 * snapshots' 3/16 leave 5/16 for large rows and the program.
 */
public record Heap(long bytes, int sources) {
  private static volatile Heap current = new Heap(Runtime.getRuntime().maxMemory());

  /** In any heap, since an event and its rows must each fit into an array. */
  private static final long MOST_ROW = 1 << 29;

  public Heap(long bytes) {
    this(bytes, 1);
  }

  public static Heap shareOf(long whole, int sources) {
    return new Heap(whole / Math.max(1, sources), Math.max(1, sources));
  }

  /** The share of each source that this process runs. */
  public static Heap ofThisProcess() {
    return current;
  }

  public static void setForThisProcess(Heap share) {
    current = share;
  }

  /** The shares of all sources together. */
  public long whole() {
    return bytes * sources;
  }

  /** For the read queue and all batches, whatever the settings ask. */
  public long stream() {
    return bytes / 2;
  }

  /** For one batch, by default. */
  public long batch() {
    return bytes / 10;
  }

  /** For events that are read and not encoded, by default. */
  public long readQueue() {
    return bytes / 16;
  }

  /** For the blocks of all snapshots. */
  public long snapshots() {
    return bytes * 3 / 16;
  }

  /** For each list of keys that a verification keeps. */
  public long keyList() {
    return Math.min(bytes / 64, 16 << 20);
  }

  /** The largest JSON document to build a tree of, which can take thirty times its bytes. */
  public long mostParsed() {
    return bytes / 128;
  }

  /** A row or an event of more bytes passes alone, once the queues are empty. */
  public long large() {
    return Math.min(bytes / 32, mostEvent() / 3);
  }

  /** The most that a row may hold. An update's event has it twice, and its block once more. */
  public long mostRow() {
    return Math.min(bytes / 6, MOST_ROW);
  }

  public long mostEvent() {
    return 2 * mostRow();
  }

  /** For an event together with all that it is encoded to. */
  public long mostChange() {
    return 3 * mostRow();
  }

  /** Halts a table, of which a change or a row takes about so many bytes. */
  public Problem exceededBy(TableId table, long needed) {
    return new Problem(
        Code.VALUE_UNSUPPORTED,
        table,
        "a row of about %d MiB is too large: a heap of %d MiB carries %d MiB, and less with a changelog, a changed key or text that grows as it is converted"
            .formatted(needed >> 20, whole() >> 20, mostRow() >> 20),
        (needed > MOST_ROW
                ? "Leave"
                : "Restart the nodes with BATON_OPTS=-Xmx%dm or more, or leave"
                    .formatted((sources * Math.max(2 * bytes, 8 * needed)) >> 20))
            + " the column out with column.exclude.list. Then run \"baton resync %s\"."
                .formatted(table));
  }
}
