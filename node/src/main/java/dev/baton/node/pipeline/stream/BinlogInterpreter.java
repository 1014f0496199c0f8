package dev.baton.node.pipeline.stream;

import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.RowCursor;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.PreparedTransactions;
import dev.baton.node.mysql.binlog.QueryClassifier;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.mysql.sql.TemporaryTables;
import dev.baton.node.pipeline.ReplayDivergedException;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.pipeline.batch.Batcher;
import dev.baton.node.pipeline.batch.RowRouter;
import dev.baton.node.pipeline.batch.Savepoints;
import dev.baton.node.pipeline.cascade.RowsObserver;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.schema.TableChange;
import dev.baton.node.source.IncompleteChanges;
import dev.baton.node.source.TransactionId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Interprets the events of one binlog connection, transaction by transaction. It requests a
 * snapshot for a change that it can't follow, and throws on one that it can't even place.
 */
final class BinlogInterpreter {
  /** Brings the catalog in line with a statement, before its transaction counts as read. */
  interface SchemaChanges {
    void apply(List<TableChange> changes, TransactionId transaction) throws InterruptedException;
  }

  private final StreamCheckpoint checkpoint;
  private final Batcher batcher;
  private final SchemaChanges schemaChanges;
  private final IncompleteChangeHandler incompleteHandler;
  private final PreparedTransactions prepares;
  private final RowsObserver observer;
  private final IncompleteChanges incomplete = new IncompleteChanges();
  private final Savepoints savepoints = new Savepoints();
  private final TemporaryTables temporaries = new TemporaryTables();

  /** What the open transaction's statements may have written, and why that is thought. */
  private final Map<TableId, String> stated = new TreeMap<>();

  private RowRouter router;
  private CatalogId catalogId;
  private @Nullable Position resumed;
  private @Nullable TransactionId transaction;
  private @Nullable TransactionId lastEnded;
  private long commitMicros;
  private boolean begun;
  private boolean readDdl;

  /** The XA transaction that is being read; and whether only again, having counted before. */
  private PreparedTransactions.@Nullable Held holding;

  private boolean rereading;

  BinlogInterpreter(
      StreamCheckpoint checkpoint,
      Batcher batcher,
      PreparedTransactions prepares,
      SchemaChanges schemaChanges,
      IncompleteChangeHandler incompleteHandler,
      RowsObserver observer) {
    this.observer = observer;
    this.checkpoint = checkpoint;
    this.batcher = batcher;
    this.prepares = prepares;
    this.schemaChanges = schemaChanges;
    this.incompleteHandler = incompleteHandler;
    this.router = new RowRouter(checkpoint.catalog(), batcher, incomplete);
    this.catalogId = checkpoint.mark().catalogId();
    Position position = checkpoint.mark().position();
    this.resumed = position.partial().isEmpty() ? null : position;
  }

  boolean betweenTransactions() {
    return transaction == null;
  }

  /** The last transaction that this connection has brought whole. */
  Optional<TransactionId> lastEnded() {
    return Optional.ofNullable(lastEnded);
  }

  /** Whether it has read DDL since the last call, of a kind that matters to the targets or not. */
  boolean takeReadDdl() {
    boolean read = readDdl;
    readDdl = false;
    return read;
  }

  /** Takes up the checkpoint's catalog, if an amendment has changed it. */
  void adoptCatalog() {
    if (!catalogId.equals(checkpoint.mark().catalogId())) {
      catalogId = checkpoint.mark().catalogId();
      batcher.rebase();
      router = new RowRouter(checkpoint.catalog(), batcher, incomplete);
    }
  }

  void accept(BinlogEvent event) throws InterruptedException {
    if (event.type() == BinlogEvent.GAP) {
      if (transaction == null) {
        batcher.pass(event.gtid());
      }
      return;
    }
    if (holding != null && hold(holding, event)) {
      return;
    }
    switch (event.type()) {
      case BinlogEvent.GTID, BinlogEvent.TAGGED_GTID -> begin(event);
      case BinlogEvent.TABLE_MAP -> {
        router.map(event.body());
        observer.tableMap(event.body());
      }
      case BinlogEvent.WRITE_ROWS -> rows(RowCursor.Kind.INSERT, event);
      case BinlogEvent.UPDATE_ROWS -> rows(RowCursor.Kind.UPDATE, event);
      case BinlogEvent.PARTIAL_UPDATE_ROWS -> rows(RowCursor.Kind.PARTIAL_UPDATE, event);
      case BinlogEvent.DELETE_ROWS -> rows(RowCursor.Kind.DELETE, event);
      case BinlogEvent.OVERSIZE_ROWS -> {
        observer.oversize(event.body(), current());
        router.oversize(event.body(), event.oversizeRowBytes(), current());
      }
      case BinlogEvent.XID -> end();
      case BinlogEvent.QUERY, BinlogEvent.EXECUTE_LOAD -> query(event.query());
      case BinlogEvent.INCIDENT -> incident();
      case BinlogEvent.VIEW_CHANGE -> {}
      default ->
          throw StreamProblems.event(
              transaction,
              "has an event of type %d, which this version can't follow".formatted(event.type()));
    }
  }

  private void begin(BinlogEvent event) {
    if (transaction != null) {
      throw StreamProblems.event(transaction, "has no end in the binlog");
    }
    TransactionId next = event.gtid();
    rereading = prepares.listed().count() > 0 && prepares.listed().includes(next);
    if (!rereading) {
      if (batcher.complete().includes(next)) {
        throw MySqlSource.lacking(
            "MySQL sends another transaction as %s than Baton has applied".formatted(next));
      }
      if (resumed != null && !resumed.partial().equals(next.toString())) {
        throw new ReplayDivergedException(
            "the source now puts %s before the half-written %s".formatted(next, resumed.partial()));
      }
      long done = resumed == null ? 0 : resumed.skip();
      commitMicros = event.commitMicros();
      router.begin(done);
      batcher.beginTransaction(commitMicros, event.originalCommitMicros(), done);
      resumed = null;
    }
    transaction = next;
  }

  private void rows(RowCursor.Kind kind, BinlogEvent event) throws InterruptedException {
    observer.rows(kind, event.body(), current());
    router.rows(kind, event.body(), current());
  }

  private void query(BinlogEvent.Query query) throws InterruptedException {
    Statement statement = QueryClassifier.classify(query);
    if (statement instanceof Statement.Schema || statement instanceof Statement.Irrelevant) {
      readDdl = true;

      incompleteHandler.forgetEngines();
    }
    if (statement instanceof Statement.Begin) {
      begun = true;
    } else if (statement instanceof Statement.Commit) {
      endWithoutXid();
    } else if (statement instanceof Statement.Rollback) {
      router.undo(Batcher.Savepoint.START);
      endWithoutXid();
    } else if (statement instanceof Statement.Savepoint) {
      savepoints.set(query.sql(), batcher.savepoint(router.row()));
    } else if (statement instanceof Statement.RollbackToSavepoint) {
      savepoints.find(query.sql()).ifPresentOrElse(router::undo, () -> router.markRolledBack(0));
    } else if (statement instanceof Statement.XaStart start) {
      begun = true;
      holding = prepares.begin(start.xid(), current());
    } else if (statement instanceof Statement.XaCommit commit) {
      commitPrepared(commit.xid());
    } else if (statement instanceof Statement.XaRollback rollback) {
      prepares.take(rollback.xid()).ifPresent(PreparedTransactions.Held::release);
    } else if (statement instanceof Statement.Schema change) {
      if (!current().isIncludedIn(checkpoint.catalog().applied())) {
        batcher.flush();
        schemaChanges.apply(
            query.isThreadSpecific() ? ofRealTables(query, change.changes()) : change.changes(),
            current());
        adoptCatalog();
      }
      observer.ddl(change.changes(), current());
      begun |= change.opensTransaction();
    } else if (statement instanceof Statement.Irrelevant && query.isThreadSpecific()) {
      temporaries.note(query.thread(), query.database(), QueryClassifier.text(query));
    } else if (statement instanceof Statement.Irrelevant) {
      // It may have added a foreign key on an index that was there.
      observer.ddl(List.of(), current());
    } else if (statement instanceof Statement.Write write) {
      incompleteHandler
          .affectedTables(write, query, current(), commitMicros)
          .forEach(stated::putIfAbsent);
    } else if (statement instanceof Statement.Unknown unknown) {
      throw StreamProblems.event(
          current(), "has a statement that Baton can't place: " + unknown.why());
    }
    if (!begun) {
      end();
    }
  }

  /**
   * Whoever recorded a batch that is being rebuilt knew better, or has settled any doubt already.
   */
  private List<TableChange> ofRealTables(BinlogEvent.Query query, List<TableChange> changes) {
    List<TableChange> real =
        temporaries.ofRealTables(
            query.thread(),
            changes,
            query.isAtomicDdl(),
            // Only MySQL 8 has atomic DDL, which tells a real InnoDB table's.
            table ->
                query.version().isMySqlFrom(80_000)
                    && incompleteHandler.wasInnoDb(table, commitMicros));
    return checkpoint.replaying() && !real.equals(changes) ? List.of() : real;
  }

  /** MySQL ends with an XID each transaction that has changed a row of an InnoDB table. */
  private void endWithoutXid() {
    begun = false;
    if (!stated.isEmpty()) {
      stated.keySet().removeIf(table -> incompleteHandler.wasInnoDb(table, commitMicros));
    }
  }

  private void incident() throws InterruptedException {
    if (transaction == null) {
      throw StreamProblems.event(null, "reports an incident outside any transaction");
    }
    incomplete.addAll("is an incident: MySQL failed to log some changes, and doesn't say which");
    if (!begun) {
      end();
    }
  }

  /** Takes an event of an XA transaction, unless it is one that no such transaction can have. */
  private boolean hold(PreparedTransactions.Held held, BinlogEvent event)
      throws InterruptedException {
    int type = event.type();
    if (type == BinlogEvent.GTID || type == BinlogEvent.TAGGED_GTID) {
      return false;
    }
    Statement statement =
        type == BinlogEvent.QUERY || type == BinlogEvent.EXECUTE_LOAD
            ? QueryClassifier.classify(event.query())
            : null;
    if (type == BinlogEvent.XA_PREPARE && !event.isOnePhase()) {
      prepares.prepare(held);
    } else if (type == BinlogEvent.XA_PREPARE || statement instanceof Statement.XaCommit) {
      holding = null;
      apply(held);
    } else if (statement instanceof Statement.XaRollback
        || statement instanceof Statement.Rollback) {
      held.release();
    } else {
      held.add(event, statement instanceof Statement.Write);
      return true;
    }
    holding = null;
    end();
    return true;
  }

  private void commitPrepared(String xid) throws InterruptedException {
    PreparedTransactions.Held held = prepares.take(xid).orElse(null);
    if (held == null) {
      incomplete.addAll("commits an XA transaction whose rows Baton has not seen");
    } else {
      // Its statements ran at some earlier time.
      commitMicros = 0;
      apply(held);
    }
  }

  /** Its rows count as those of the transaction that commits it. */
  private void apply(PreparedTransactions.Held held) throws InterruptedException {
    begun = true;
    for (BinlogEvent event : held.events()) {
      accept(event);
    }
    begun = false;
    held.report(incomplete);
    held.release();
  }

  private void end() throws InterruptedException {
    TransactionId ended = current();
    savepoints.clear();
    begun = false;
    if (!rereading) {
      batcher.endEvents(ended, router.row());
      if (!stated.isEmpty() || !incomplete.isEmpty()) {
        requestSnapshots(ended);
      }
      batcher.endTransaction(ended, prepares.listed());
    }
    lastEnded = ended;
    transaction = null;
  }

  /**
   * Requests the snapshots before the transaction counts as read. Whoever recorded a batch that is
   * being rebuilt has done so already for each transaction that ends in it.
   */
  private void requestSnapshots(TransactionId ended) throws InterruptedException {
    stated.forEach(incomplete::add);
    if (!checkpoint.replaying()) {
      incompleteHandler.requestSnapshot(incomplete, ended, () -> batcher.seal(ended, router.row()));
      adoptCatalog();
    }
    stated.clear();
    incomplete.clear();
  }

  private TransactionId current() {
    if (transaction == null) {
      throw StreamProblems.event(null, "has a transaction without a GTID");
    }
    return transaction;
  }
}
