package dev.baton.node.pipeline.stream;

import com.google.common.collect.Iterables;
import dev.baton.coordinator.ledger.Fingerprint;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.SnapshotWatermarks;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.mysql.binlog.Fingerprints;
import dev.baton.node.mysql.binlog.PreparedTransactions;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.ReplayDivergedException;
import dev.baton.node.pipeline.batch.Batcher;
import dev.baton.node.pipeline.cascade.CascadeCollector;
import dev.baton.node.pipeline.cascade.CascadeQueue;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.pipeline.schema.SchemaFollower;
import dev.baton.node.source.SourcePosition;
import java.time.Duration;
import java.util.List;
import java.util.ListIterator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Streams over one binlog connection, from the checkpoint on. */
final class BinlogSession {
  /** What the feed does between two transactions. */
  interface BetweenTransactions {
    boolean hasWork(SourcePosition complete);

    void runWork() throws InterruptedException;

    /** The stream has got past whatever stopped it before. */
    void onRecovered();

    /** DDL was read, whether or not it changed the catalog. */
    void onDdl();
  }

  private static final long WORK_NANOS = Duration.ofMillis(100).toNanos();
  private static final long BACKED_UP_NANOS = Duration.ofMillis(10).toNanos();

  private final StreamCheckpoint checkpoint;
  private final CatalogUpdater updater;
  private final MySqlSource mysql;
  private final PipelineServices services;
  private final SnapshotWatermarks watermarks;
  private final BetweenTransactions between;
  private final MySqlSource.Choice source;
  private final Batcher batcher;
  private final BinlogInterpreter interpreter;

  /** Whether it has yet to read some of what MySQL had executed as it connected. */
  private boolean behind = true;

  private long workAt = System.nanoTime();

  /** The events after the one that is being interpreted. */
  private Supplier<Iterable<BinlogEvent>> upcoming = List::of;

  BinlogSession(
      StreamCheckpoint checkpoint,
      SchemaFollower schemas,
      CatalogUpdater updater,
      MySqlSource mysql,
      PipelineServices services,
      SnapshotWatermarks watermarks,
      CascadeQueue cascades,
      BetweenTransactions between) {
    this.watermarks = watermarks;
    this.updater = updater;
    this.checkpoint = checkpoint;
    this.mysql = mysql;
    this.services = services;
    this.between = between;
    this.source = mysql.chooseToStream(checkpoint.mark().position());
    this.batcher =
        new Batcher(checkpoint, services, mysql, services.limits(), services.adjustments());
    this.interpreter =
        new BinlogInterpreter(
            checkpoint,
            batcher,
            new PreparedTransactions(
                PreparedTransactions.readable(
                    checkpoint.mark().position(), source.state().purged()),
                services.limits().preparedBytes()),
            (changes, transaction) ->
                schemas.follow(
                    changes,
                    transaction,
                    batcher.commitMicros(),
                    new UpcomingAlters(upcoming.get()),
                    source.state().foldsCase()),
            new ResnapshotHandler(checkpoint, updater, source.server()),
            new CascadeCollector(cascades, source.server(), checkpoint::catalog));
  }

  BinlogReader connect() {
    List<Pending> pending = checkpoint.toRebuild();
    if (!pending.isEmpty()) {
      requireAll(mysql.touchedAt(pending.get(pending.size() - 1).end().position()));
    }
    watermarks.streamsFrom(source.server().address());
    return BinlogReader.start(
        source.server(),
        mysql.parse(checkpoint.mark().position().complete()),
        PreparedTransactions.readable(checkpoint.mark().position(), source.state().purged()),
        services.limits(),
        checkpoint::awaitCommitted);
  }

  /**
   * Throws unless the server has the very transactions that led to the position. Called after
   * {@link #connect}, so that both connect, and MySQL searches its binlog for both, at once.
   */
  void requireSameHistory(BinlogReader reader) throws InterruptedException {
    Position position = checkpoint.mark().position();
    Fingerprints.require(source, position, DryRun.LIMITS);
    reader.awaitStart();
    // A snapshot, a dump or another program has brought the rows up to here.
    if (position.fingerprints().isEmpty() && checkpoint.isUpgraded() && !checkpoint.replaying()) {
      List<Fingerprint> found = Fingerprints.read(source, position, DryRun.LIMITS);
      if (!found.isEmpty()) {
        checkpoint.add(found);
      }
    }
  }

  /** Returns when a new connection is needed, and throws when the stream can't go on. */
  void run(BinlogReader reader) throws InterruptedException {
    SourceWatch watch = new SourceWatch(mysql, source, reader);
    try {
      while (step(reader, watch)) {
        behind = behind && !batcher.complete().includes(source.state().executed());
        batcher.linger(behind);
      }
    } catch (ProblemException e) {
      // The transactions before the trouble are whole, and need not wait for its cure.
      batcher.flush();
      throw e;
    }
  }

  private boolean step(BinlogReader reader, SourceWatch watch) throws InterruptedException {
    long patience = Math.min(WORK_NANOS, Math.max(batcher.nanosToLinger(), BACKED_UP_NANOS));
    List<BinlogEvent> events = reader.poll(patience);
    long now = System.nanoTime();
    boolean workDue = now - workAt >= 0;
    long before = batcher.complete().count();
    ListIterator<BinlogEvent> rest = events.listIterator();
    upcoming =
        () -> Iterables.concat(events.subList(rest.nextIndex(), events.size()), reader.peek());
    while (rest.hasNext()) {
      answerWatches();
      interpreter.accept(rest.next());
      if (workDue && interpreter.betweenTransactions()) {
        workDue = false;
        if (!runWork() || leaves(watch)) {
          return false;
        }
      }
    }
    // It would keep a large event alive while the next is read.
    upcoming = List::of;
    answerWatches();
    if (interpreter.takeReadDdl()) {
      between.onDdl();
    }

    // Silence alone proves nothing: MySQL may still be searching its binlog for the position.
    if (batcher.complete().count() > before
        || (events.isEmpty() && batcher.complete().includes(source.state().executed()))) {
      between.onRecovered();
    }
    return !workDue || !interpreter.betweenTransactions() || (runWork() && !leaves(watch));
  }

  private void answerWatches() throws InterruptedException {
    if (!interpreter.betweenTransactions() || watermarks.isEmpty()) {
      return;
    }
    List<CompletableFuture<Version>> due = watermarks.due(batcher.complete());
    try {
      if (!due.isEmpty() && !checkpoint.replaying()) {
        batcher.flush();
        due.forEach(version -> version.complete(checkpoint.mark().version()));
      }
    } finally {
      watermarks.pass(due);
    }
  }

  /** Tells whether this connection is still at the checkpoint's position. */
  private boolean runWork() throws InterruptedException {
    workAt = System.nanoTime() + WORK_NANOS;
    if (checkpoint.replaying() || !between.hasWork(batcher.complete())) {
      return true;
    }
    batcher.flush();
    Position position = checkpoint.mark().position();
    between.runWork();
    interpreter.adoptCatalog();
    return position.equals(checkpoint.mark().position());
  }

  /** Tells whether this connection is to be given up. */
  private boolean leaves(SourceWatch watch) throws InterruptedException {
    Set<TableId> leftOut = source.server().leftOut();
    if (!checkpoint.replaying() && watch.canDropOffsets(batcher.complete())) {
      batcher.flush();
      Position gtids = MySqlSource.withoutOffsets(checkpoint.mark().position()).orElse(null);
      if (gtids != null) {
        CatalogEdit edit = updater.edit();
        edit.moveTo(gtids);
        updater.commit(edit, "GTIDs were turned on");
        return true;
      }
    }
    if (leftOut.isEmpty() && !watch.mustReconnect(batcher.complete(), interpreter.lastEnded())) {
      return false;
    }
    batcher.flush();
    if (!leftOut.isEmpty()) {
      // Until the filter was noticed, their transactions came empty.
      CatalogEdit edit = updater.edit();
      leftOut.forEach(table -> edit.requestSnapshot(table, edit.position().complete()));
      updater.commit(edit, "a filter of MySQL at " + source.server().address());
    }
    return true;
  }

  /** Pending batches can be rebuilt only from a server that has their transactions. */
  private void requireAll(SourcePosition pending) {
    if (!source.state().executed().includes(pending)) {
      if (mysql.lacks(pending)) {
        throw new ReplayDivergedException(
            "the source lacks " + pending.minus(source.state().executed()).brief());
      }
      // Throws what is awaited, unless a server has caught up meanwhile.
      mysql.choose(pending);
    }
  }
}
