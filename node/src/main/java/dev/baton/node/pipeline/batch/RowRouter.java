package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.RowCursor;
import dev.baton.node.codec.TableMap;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.source.IncompleteChanges;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.Layout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the rows of each rows event to their table's writer, and counts those of all tables. */
public final class RowRouter {
  /** MySQL numbers a table afresh whenever it reopens it, so old numbers pile up. */
  private static final int MAX_MAPS = 20_000;

  /** What a table map says, worked out once for as long as its bytes stay the same. */
  private static final class Route {
    final byte[] bytes;
    final TableMap map;
    final RowCursor cursor;
    final boolean captured;
    final @Nullable TableWriter writer;
    boolean verified;

    Route(byte[] bytes, TableMap map, boolean captured, @Nullable TableWriter writer) {
      this.bytes = bytes;
      this.map = map;
      this.cursor = new RowCursor(map);
      this.captured = captured;
      this.writer = writer;
    }
  }

  private final Catalog catalog;
  private final Batcher batcher;
  private final IncompleteChanges incomplete;
  private final Map<Long, Route> routes = new HashMap<>();
  private final Map<TableId, TableWriter> writers = new HashMap<>();
  private final Map<Layout, TargetBuffer> buffers = new HashMap<>();

  /** The rows of all earlier transactions, and of the open one. */
  private long earlierRows;

  private long row;
  private long skip;

  public RowRouter(Catalog catalog, Batcher batcher, IncompleteChanges incomplete) {
    this.incomplete = incomplete;
    this.catalog = catalog;
    this.batcher = batcher;
  }

  /** Starts a transaction whose first {@code done} rows are in earlier batches. */
  public void begin(long done) {
    earlierRows += row;
    row = 0;
    skip = done;

    if (routes.size() > MAX_MAPS) {
      routes.clear();
    }
  }

  /** How many rows the open transaction has had. */
  public long row() {
    return row;
  }

  public void undo(Batcher.Savepoint point) {
    if (!batcher.undo(point)) {
      markRolledBack(point.row());
    }
  }

  /** Some rows after that one were rolled back, and can't be taken back here. */
  public void markRolledBack(long after) {
    for (TableWriter writer : writers.values()) {
      if (writer.lastRow() > earlierRows + after) {
        incomplete.add(writer.table(), "rolls back rows that Baton had sent already");
      }
    }
  }

  public void map(byte[] body) {
    long number = TableMap.tableNumber(body);
    Route known = routes.get(number);
    if (known == null || !Arrays.equals(known.bytes, body)) {
      TableMap map = TableMap.parse(body);
      TableWriter writer =
          catalog.tables().get(map.table()) instanceof TableState.Live live
              ? writers.computeIfAbsent(
                  live.id(), id -> new TableWriter(live, catalog, batcher, buffers))
              : null;
      routes.put(number, new Route(body, map, catalog.capture().captures(map.table()), writer));
    }
  }

  public void rows(RowCursor.Kind kind, byte[] body, TransactionId transaction)
      throws InterruptedException {
    Route route = routeOf(body, transaction);
    batcher.heapBudget().beginEvent(body.length);
    RowCursor cursor = route.cursor;
    cursor.open(kind, body);
    TableWriter writer = writerFor(route, transaction);
    boolean complete = cursor.complete();
    // A table that does hide them never has a writer, so each leader counts its rows alike.
    boolean guesses = writer == null && route.map.mayHideSizes();
    while (guesses ? cursor.nextIfItFits() : cursor.next()) {
      boolean due = ++row > skip;
      if (writer != null) {
        // Rows that are done are checked again: the snapshot is requested only at the end.
        if (!complete && !writer.complete(kind, cursor)) {
          incomplete.add(writer.table(), "logs only parts of its rows (binlog_row_image)");
        }
        if (due) {
          writer.write(kind, cursor, complete);
        }
      }
      if (due) {
        batcher.endRow(transaction, row);
      }
    }
    if (writer != null) {
      writer.setLastRow(earlierRows + row);
    }
  }

  /**
   * Counts the row of an event that was too large to read, and halts its table. MySQL begins a new
   * event for any row that would take one past binlog_row_event_max_size, so it has just the one.
   */
  public void oversize(byte[] body, long rowBytes, TransactionId transaction)
      throws InterruptedException {
    Route route = routeOf(body, transaction);
    if (++row > skip) {
      if (writerFor(route, transaction) != null) {
        throw batcher.heapBudget().tooLarge(route.map.table(), rowBytes);
      }
      batcher.endRow(transaction, row);
    }
  }

  private Route routeOf(byte[] rows, TransactionId transaction) {
    Route route = routes.get(TableMap.tableNumber(rows));
    if (route == null) {
      throw StreamProblems.event(transaction, "has rows without a table map");
    }
    return route;
  }

  /** Null if the rows are rightly passed over. Throws the table's problem if they can't be read. */
  private @Nullable TableWriter writerFor(Route route, TransactionId transaction) {
    TableId table = route.map.table();
    TableWriter writer = route.writer;
    if (writer == null) {
      if (route.captured && !route.map.mayBeSequence()) {
        TableState entry = catalog.tables().get(table);
        if (entry == null
            || (entry instanceof TableState.Absent && !transaction.isIncludedIn(entry.since()))) {
          throw new ProblemException(StreamProblems.unseen(table));
        }
      }
      return null;
    }
    if (writer.passesOver(transaction)) {
      return null;
    }
    if (!route.verified) {
      String difference = writer.disagreement(route.map).orElse(null);
      if (difference != null) {
        throw new ProblemException(
            StreamProblems.schemaChanged(
                table,
                "the binlog's columns at %s are not the known ones: %s"
                    .formatted(transaction, difference)));
      }
      route.verified = true;
    }
    return writer;
  }
}
