package dev.baton.node.pipeline.commit;

import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Fingerprint;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.pipeline.ReplayDivergedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The stream's restart point: the end of the last batch or amendment that was handed to the
 * coordinator. Reading always starts again from here, so a broken connection neither loses nor
 * repeats a row.
 */
public final class StreamCheckpoint {
  /**
   * In characters. Keeper takes 1 MB for the ledger's row, and pending batches need their share.
   */
  private static final int MAX_POSITION = 750_000;

  private final Outbox outbox;
  private final SchemaHistory history;
  private final Deque<Pending> toRebuild;
  private Mark mark;
  private Catalog catalog;
  private final BooleanSupplier allUpgraded;

  /**
   * Starts where a ledger is committed. {@code allUpgraded} is false while a node of format 1
   * lives.
   */
  public StreamCheckpoint(
      Ledger ledger,
      Catalog catalog,
      Outbox outbox,
      SchemaHistory history,
      BooleanSupplier allUpgraded) {
    this.allUpgraded = allUpgraded;
    this.outbox = outbox;
    this.history = history;
    this.toRebuild = new ArrayDeque<>(ledger.pending());
    this.mark = ledger.committed();
    this.catalog = catalog;
  }

  public Mark mark() {
    return mark;
  }

  public Catalog catalog() {
    return catalog;
  }

  /** The predecessor's pending batches that have not been rebuilt yet, in order. */
  public List<Pending> toRebuild() {
    return List.copyOf(toRebuild);
  }

  public boolean replaying() {
    return !toRebuild.isEmpty();
  }

  /** Whether it may store what a node of format 1 can't read, such as fingerprints and comments. */
  public boolean isUpgraded() {
    return outbox.ledger().format() >= Ledger.FORMAT_WITH_SPOOL || allUpgraded.getAsBoolean();
  }

  /** Gives the present position its fingerprints. Not while replaying. */
  public void add(List<Fingerprint> fingerprints) throws InterruptedException {
    // With nothing pending, it is committed at once. No successor could rebuild it.
    outbox.awaitEmpty();
    Mark end = new Mark(mark.position().with(fingerprints), mark.version(), mark.catalogId());
    emit(new Step.Batch(end, List.of()), 0, 0, 0, () -> {});
    outbox.awaitEmpty();
  }

  /** Why the ledger can't hold a position with these transactions. */
  public static Optional<Problem> tooLong(String complete) {
    return complete.length() <= MAX_POSITION
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                Code.SOURCE_MISCONFIGURED,
                "the source's GTID set has %d KB as text, and the ledger has room for %d KB"
                    .formatted(complete.length() / 1000, MAX_POSITION / 1000),
                "Close its gaps on each server with SET GLOBAL gtid_purged = '+...', then run \"baton resync --all\"."));
  }

  public boolean backedUp() {
    return outbox.backedUp();
  }

  public void awaitTurn() throws InterruptedException {
    outbox.awaitTurn();
  }

  /** For any thread. */
  public void awaitCommitted() throws InterruptedException {
    outbox.awaitEmpty();
  }

  /**
   * Waits for room. While replaying, throws {@link ReplayDivergedException} unless it is the
   * recorded batch.
   */
  public void emit(Step.Batch batch, long bytes, int rows, long commitMicros, Runnable onCommit)
      throws InterruptedException {
    requireRoom(batch.end().position());
    if (replaying()) {
      if (!batch.bounds().equals(toRebuild.getFirst())) {
        throw new ReplayDivergedException("the binlog now gives other rows than were recorded");
      }
      toRebuild.removeFirst();
    }
    outbox.put(new Outbox.Item(batch, catalog, bytes, rows, commitMicros, onCommit));
    mark = batch.end();
  }

  /** Commits a new catalog, dropping what is not rebuilt, and waits until the ledger has it. */
  public void amend(
      Position position, Version version, Catalog next, Map<TableId, Spooled> spooled, String cause)
      throws InterruptedException {
    requireRoom(position);
    // Store before naming: a successor must find whatever the ledger points to.
    CatalogId catalogId =
        history.append(new Mark(position, version, mark.catalogId()), next, cause);
    Mark end = new Mark(position, version, catalogId);
    outbox.put(new Outbox.Item(new Step.Amendment(end, spooled), next, 0, 0, 0, () -> {}));
    outbox.awaitEmpty();
    toRebuild.clear();
    mark = end;
    catalog = next;
  }

  private static void requireRoom(Position position) {
    Problem problem = tooLong(position.complete()).orElse(null);
    if (problem != null) {
      throw new ProblemException(problem);
    }
  }
}
