package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Rules;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.schema.Statement;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.Gtid;
import dev.baton.node.types.RowCursor;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows the transactions of one binlog connection. What it can't follow, it throws. */
final class Interpreter {
  /** Brings the catalog in line with a statement, before its transaction counts as read. */
  interface SchemaChanges {
    void apply(Statement.Schema change, Gtid transaction) throws InterruptedException;
  }

  private static final int MAX_PREPARED = 10_000;

  private final Head head;
  private final Batcher batcher;
  private final SchemaChanges schemaChanges;

  /** XA transactions that were prepared without touching a replicated table. */
  private final Set<String> harmless = new HashSet<>();

  private RowRouter router;
  private Rules rules;
  private @Nullable Position resumed;
  private @Nullable Gtid transaction;
  private boolean begun;
  private @Nullable String xid;

  Interpreter(Head head, Batcher batcher, SchemaChanges schemaChanges) {
    this.head = head;
    this.batcher = batcher;
    this.schemaChanges = schemaChanges;
    this.router = new RowRouter(head.catalog(), batcher);
    this.rules = head.mark().rules();
    Position position = head.mark().position();
    this.resumed = position.partial().isEmpty() ? null : position;
  }

  boolean betweenTransactions() {
    return transaction == null;
  }

  /** Takes up the head's rules, if an amendment has changed them. */
  void adoptRules() {
    if (!rules.equals(head.mark().rules())) {
      rules = head.mark().rules();
      batcher.rebase();
      router = new RowRouter(head.catalog(), batcher);
    }
  }

  void accept(BinlogEvent event) throws InterruptedException {
    switch (event.type()) {
      case BinlogEvent.GTID, BinlogEvent.TAGGED_GTID -> begin(event);
      case BinlogEvent.TABLE_MAP -> router.map(event.body());
      case BinlogEvent.WRITE_ROWS -> rows(RowCursor.Kind.INSERT, event);
      case BinlogEvent.UPDATE_ROWS -> rows(RowCursor.Kind.UPDATE, event);
      case BinlogEvent.PARTIAL_UPDATE_ROWS -> rows(RowCursor.Kind.PARTIAL_UPDATE, event);
      case BinlogEvent.DELETE_ROWS -> rows(RowCursor.Kind.DELETE, event);
      case BinlogEvent.XID, BinlogEvent.XA_PREPARE -> end();
      case BinlogEvent.QUERY -> query(event.query());
      case BinlogEvent.INCIDENT ->
          throw Halts.event(transaction, "reports an incident: MySQL failed to log some changes");
      default ->
          throw Halts.event(
              transaction,
              "has an event of type %d, which this version can't follow".formatted(event.type()));
    }
  }

  private void begin(BinlogEvent event) {
    if (transaction != null) {
      throw Halts.event(transaction, "has no end in the binlog");
    }
    Gtid next = event.gtid();
    if (resumed != null && !resumed.partial().equals(next.toString())) {
      throw new Diverged(
          "the source now puts %s before the half-written %s".formatted(next, resumed.partial()));
    }
    router.begin(resumed == null ? 0 : resumed.skip());
    batcher.beginTransaction(event.commitMicros());
    resumed = null;
    transaction = next;
  }

  private void rows(RowCursor.Kind kind, BinlogEvent event) throws InterruptedException {
    router.rows(kind, event.body(), current(), xid != null);
  }

  private void end() throws InterruptedException {
    Gtid ended = current();
    if (xid != null && harmless.size() < MAX_PREPARED) {
      harmless.add(xid);
    }
    transaction = null;
    begun = false;
    xid = null;
    batcher.endTransaction(ended);
  }

  private void query(BinlogEvent.Query query) throws InterruptedException {
    Statement statement = Queries.classify(query);
    if (statement instanceof Statement.Begin) {
      begun = true;
    } else if (statement instanceof Statement.Commit) {
      begun = false;
    } else if (statement instanceof Statement.Rollback
        || statement instanceof Statement.RollbackToSavepoint) {
      // MySQL logs undone rows only beside changes that it could not undo.
      TableId table = router.written().orElse(null);
      if (table != null) {
        throw new ProblemException(
            Halts.incomplete(table, current(), "logs rows and then rolls back"));
      }
      begun &= statement instanceof Statement.RollbackToSavepoint;
    } else if (statement instanceof Statement.XaStart start) {
      begun = true;
      xid = start.xid();
    } else if (statement instanceof Statement.XaCommit commit) {
      if (xid == null && !harmless.remove(commit.xid())) {
        throw Halts.event(current(), "commits an XA transaction whose rows Baton has not seen");
      }
      begun = false;
    } else if (statement instanceof Statement.XaRollback rollback) {
      harmless.remove(rollback.xid());
      begun = false;
    } else if (statement instanceof Statement.Schema change) {
      batcher.flush();
      schemaChanges.apply(change, current());
      adoptRules();
      begun |= change.opensTransaction();
    } else if (statement instanceof Statement.Write) {
      throw Halts.event(current(), "is logged as a statement, not as rows (binlog_format)");
    } else if (statement instanceof Statement.Unknown unknown) {
      throw Halts.event(current(), "has a statement that Baton can't place: " + unknown.why());
    }
    if (!begun) {
      end();
    }
  }

  private Gtid current() {
    if (transaction == null) {
      throw Halts.event(null, "has a transaction without a GTID");
    }
    return transaction;
  }
}
