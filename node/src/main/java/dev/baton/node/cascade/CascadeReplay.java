package dev.baton.node.cascade;

import dev.baton.coordinator.ledger.Position;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.codec.RowCursor;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.mysql.binlog.QueryClassifier;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.pipeline.cascade.CascadeCollector;
import dev.baton.node.pipeline.cascade.CascadeQueue;
import dev.baton.node.pipeline.stream.DryRun;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queues the cascades that an earlier leader may have left undone, by reading that part of the
 * binlog again.
 */
final class CascadeReplay {
  private static final Duration SILENCE = Duration.ofSeconds(30);

  private CascadeReplay() {}

  /** False if the binlog from {@code done} to {@code upTo} is not there, or doesn't tell. */
  static boolean run(
      MySqlSource source,
      SourcePosition done,
      Position upTo,
      CascadeQueue queue,
      Supplier<Catalog> catalog)
      throws InterruptedException {
    SourcePosition end = source.parse(upTo.complete());
    if (done.includes(end)) {
      return true;
    }
    MySqlSource.Choice choice = source.choose(end);
    if (!end.includes(done) || !done.includes(choice.state().purged())) {
      return false;
    }
    CascadeCollector collector = new CascadeCollector(queue, choice.server(), catalog);
    SourcePosition.Mutable read = done.mutableCopy();
    TransactionId transaction = null;
    try (BinlogReader reader = BinlogReader.open(choice.server(), done.toString(), DryRun.LIMITS)) {
      for (Deadline deadline = Deadline.after(SILENCE); !read.includes(end); ) {
        for (BinlogEvent event : reader.poll(TimeUnit.SECONDS.toNanos(1))) {
          deadline = Deadline.after(SILENCE);
          if (event.type() == BinlogEvent.GTID || event.type() == BinlogEvent.TAGGED_GTID) {
            Optional.ofNullable(transaction).ifPresent(read::add);
            transaction = event.gtid();
          } else if (event.type() == BinlogEvent.GAP) {
            read.add(event.gtid());
          } else if (transaction != null) {
            Statement statement =
                event.type() == BinlogEvent.QUERY ? QueryClassifier.classify(event.query()) : null;
            // Its rows may lie before where this began.
            if (statement instanceof Statement.XaCommit) {
              return false;
            }
            show(collector, event, statement, transaction);
            if (event.type() == BinlogEvent.XID
                || event.type() == BinlogEvent.XA_PREPARE
                || ends(statement)) {
              read.add(transaction);
            }
          }
        }
        if (deadline.hasPassed()) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean ends(@Nullable Statement statement) {
    return statement instanceof Statement.Commit
        || statement instanceof Statement.Rollback
        || statement instanceof Statement.XaRollback
        || statement instanceof Statement.Irrelevant
        || statement instanceof Statement.Schema;
  }

  private static void show(
      CascadeCollector collector,
      BinlogEvent event,
      @Nullable Statement statement,
      TransactionId transaction) {
    switch (event.type()) {
      case BinlogEvent.TABLE_MAP -> collector.tableMap(event.body());
      case BinlogEvent.WRITE_ROWS ->
          collector.rows(RowCursor.Kind.INSERT, event.body(), transaction);
      case BinlogEvent.UPDATE_ROWS ->
          collector.rows(RowCursor.Kind.UPDATE, event.body(), transaction);
      case BinlogEvent.PARTIAL_UPDATE_ROWS ->
          collector.rows(RowCursor.Kind.PARTIAL_UPDATE, event.body(), transaction);
      case BinlogEvent.DELETE_ROWS ->
          collector.rows(RowCursor.Kind.DELETE, event.body(), transaction);
      case BinlogEvent.OVERSIZE_ROWS -> collector.oversize(event.body(), transaction);
      default -> {
        if (statement instanceof Statement.Schema schema) {
          collector.ddl(schema.changes(), transaction);
        }
      }
    }
  }
}
