package dev.baton.node.pipeline.schema;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.codec.InexactDatesException;
import dev.baton.node.pipeline.ReplayDivergedException;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.catalog.DriftCheck;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the catalog's definitions equal to the source's at the stream's position: by the DDL in the
 * binlog, and where that falls short by looking a table up and copying it.
 */
public final class SchemaFollower {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);

  /** A table map that disagrees this often with what MySQL itself says is beyond repair. */
  private static final int MOST_VAIN_RELOADS = 2;

  private final StreamCheckpoint checkpoint;
  private final CatalogUpdater updater;
  private final Source source;
  private final DriftCheck driftCheck;
  private final Map<TableId, Integer> vainReloads = new HashMap<>();

  public SchemaFollower(StreamCheckpoint checkpoint, CatalogUpdater updater, Source source) {
    this.checkpoint = checkpoint;
    this.updater = updater;
    this.source = source;
    this.driftCheck = updater.driftCheck();
  }

  /**
   * Follows DDL before its transaction counts as read, and with an ALTER those that directly follow
   * it. The catalog lists them as applied, since the stream or a successor will meet them again.
   */
  public void follow(
      List<TableChange> changes,
      TransactionId transaction,
      long commitMicros,
      Iterator<LoggedAlter> upcoming,
      boolean foldsCase)
      throws InterruptedException {

    Catalog catalog = checkpoint.catalog();
    CatalogEdit edit = updater.edit();
    edit.committedAt(commitMicros);
    Catalog untouched = edit.catalog();
    SourcePosition read = source.touchedAt(edit.position()).with(transaction);
    AlterRun run = new AlterRun(untouched, source.lookup(read));
    List<LoggedAlter> joined =
        LoggedAlter.of(transaction, changes)
            .filter(first -> !checkpoint.replaying())
            .map(first -> run.joining(first, upcoming))
            .orElse(List.of());
    List<TableChange> all = new ArrayList<>(changes);
    for (LoggedAlter next : joined) {
      all.add(next.alter());
      read = read.with(next.transaction());
    }
    SourceLookup lookup = source.lookup(read);
    SchemaChange change =
        new SchemaChange(
            edit, transaction, new NameResolver(catalog, foldsCase, transaction), lookup);
    change.apply(all);
    // ALTERs that undo each other must count as applied too, or the last would be followed alone.
    if (edit.catalog().equals(untouched) && !lookup.hasGivenExecuted() && joined.isEmpty()) {
      return;
    }
    if (checkpoint.replaying()) {
      throw new ReplayDivergedException("a schema change now lies among the pending rows");
    }

    edit.apply(transaction);
    dateSnapshots(edit, untouched);
    joined.forEach(next -> edit.apply(next.transaction()));
    driftCheck.add(change.interpreted());
    for (TableState.Live live : catalog.live()) {
      if (live.needsSnapshot()
          && edit.entry(live.id()) instanceof TableState.Live now
          && restarts(live, now)) {
        updater.pacing().restarted(live.id(), change.cause() + " made its snapshot start again");
      }
    }
    updater.commit(edit, change.cause());
  }

  /**
   * What a changelog lacks after DDL, such as the rows of a TRUNCATE, MySQL committed with that
   * DDL.
   */
  private static void dateSnapshots(CatalogEdit edit, Catalog before) {
    for (TableState.Live live : edit.catalog().live()) {
      Changelog log = live.changelog();
      if (log != null
          && log.changedMicros() == 0
          && !log.layout().mapping().timeColumn().isEmpty()
          && log.snapshot() instanceof SnapshotState.Pending
          && !(before.tables().get(live.id()) instanceof TableState.Live was
              && was.changelogSnapshot().equals(log.snapshot()))) {
        edit.put(live.with(log.changedAt(edit.commitMicros())));
      }
    }
  }

  /**
   * Halts the problem's table, unless reading its definition again cures it, or a companion for a
   * date.
   */
  public void haltOrReload(ProblemException failure) throws InterruptedException {
    Problem problem = failure.problem();
    TableState entry = checkpoint.catalog().tables().get(problem.table());
    if (failure instanceof InexactDatesException inexact
        && entry instanceof TableState.Live live
        && !live.exactDates().containsAll(inexact.columns())) {
      CatalogEdit edit = updater.edit();
      if (edit.entry(live.id()) instanceof TableState.Live now) {
        new TableRegistrar(edit, () -> updater.executed(edit.position()).toString())
            .addExactDates(now, inexact.columns());
      }
      updater.commit(edit, problem.message());
      return;
    }
    if (problem.code() == Code.SCHEMA_CHANGED
        || entry == null
        || entry instanceof TableState.Absent) {
      reload(problem);
      return;
    }
    CatalogEdit edit = updater.edit();
    edit.halt(problem);
    updater.commit(edit, problem.message());
  }

  /** Answers rows that the catalog has no definition for, or another than the binlog's. */
  private void reload(Problem problem) throws InterruptedException {
    TableId table = Objects.requireNonNull(problem.table());
    CatalogEdit edit = updater.edit();
    SchemaSnapshot schemaSnapshot = updater.lookup(edit.position()).schemaSnapshot(Set.of(table));
    TableDefinition found = schemaSnapshot.tables().get(table);
    boolean vain =
        found != null
            && edit.entry(table) instanceof TableState.Live live
            && live.definition().sameShape(found);
    if (found == null || (vain && vainReloads.merge(table, 1, Integer::sum) > MOST_VAIN_RELOADS)) {
      edit.halt(problem);
      updater.commit(edit, problem.message());
    } else {
      reload(edit, table, schemaSnapshot, problem.message());
    }
  }

  public boolean isDriftCheckDue(SourcePosition complete) {
    return driftCheck.isDue(complete);
  }

  /** Catches what no table map shows, such as names and labels that were changed off the binlog. */
  public void checkDrift() throws InterruptedException {
    Position position = checkpoint.mark().position();
    SchemaSnapshot schemaSnapshot =
        driftCheck.next(source.parse(position.complete()), updater.lookup(position)).orElse(null);
    if (schemaSnapshot == null) {
      return;
    }
    try {
      mend(schemaSnapshot);
    } catch (ProblemException e) {
      driftCheck.add(schemaSnapshot.tables().keySet());
      throw e;
    }
  }

  private void mend(SchemaSnapshot schemaSnapshot) throws InterruptedException {
    for (TableDefinition found : schemaSnapshot.tables().values()) {
      if (checkpoint.catalog().tables().get(found.id()) instanceof TableState.Live live
          && schemaSnapshot.executed().includes(source.parse(live.since()))
          && !live.definition().equals(found)) {
        CatalogEdit edit = updater.edit();
        boolean commented =
            !live.definition().traits().comments().equals(found.traits().comments());
        if (live.definition().sameShape(found) && commented) {
          // Otherwise they would not be stored, and differ again.
          if (checkpoint.isUpgraded() && edit.entry(found.id()) instanceof TableState.Live now) {
            new TableRegistrar(edit, schemaSnapshot.executed()::toString)
                .alter(now, Altered.unchanged(found));
          }
          updater.commit(edit, "the comments of " + found.id());
        } else if (live.definition().sameShape(found)) {
          if (edit.entry(found.id()) instanceof TableState.Live now) {
            edit.put(now.with(found));
          }
          updater.commit(edit, "the indexes or the default character set of " + found.id());
        } else {
          reload(
              edit,
              found.id(),
              updater.lookup(edit.position()).schemaSnapshot(Set.of(found.id())),
              "its columns or its key are not the known ones");
        }
      }
    }
  }

  private void reload(CatalogEdit edit, TableId table, SchemaSnapshot schemaSnapshot, String why)
      throws InterruptedException {
    LOG.warn("Reloading the definition of {} from information_schema: {}", table, why);
    new TableRegistrar(edit, schemaSnapshot.executed()::toString)
        .admit(table, schemaSnapshot, TableRegistrar.SourceRows.UNKNOWN);
    updater.commit(edit, why);
    updater.record(EventLog.Kind.MENDED, table + ": " + why);
  }

  private static boolean restarts(TableState.Live before, TableState.Live after) {
    return (before.snapshot().underWay().isPresent()
            && after.snapshot() instanceof SnapshotState.Pending)
        || (before.changelogSnapshot().underWay().isPresent()
            && after.changelogSnapshot() instanceof SnapshotState.Pending);
  }
}
