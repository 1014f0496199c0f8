package dev.baton.node.pipeline.catalog;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableLifecycle.Outdated;
import dev.baton.node.catalog.TableLifecycle.Part;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.ColumnLineage;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.config.Exclusions;
import dev.baton.node.config.Keep;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.pipeline.catalog.EntryPlanner.Request;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.targets.Layout;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Adds tables to a {@link CatalogEdit} and removes them, and plans what that takes for their
 * targets.
 */
public final class TableRegistrar {
  /** What is known of the source's rows, which decides whether a target needs a snapshot. */
  public enum SourceRows {
    /** There are none. */
    NONE,
    /** They are as the target had them, apart from what the lineage says. */
    SAME,
    UNKNOWN,
    /** They are not wanted. */
    IGNORED
  }

  private final CatalogEdit edit;
  private final DdlPlanner planner;
  private final EntryPlanner entries;
  private final Supplier<String> executed;

  /** {@code executed} gives the transactions that a snapshot requested now must wait for. */
  public TableRegistrar(CatalogEdit edit, Supplier<String> executed) {
    this.edit = edit;
    this.planner = edit.planner();
    this.executed = () -> edit.ahead(executed.get());
    this.entries = new EntryPlanner(edit, this.executed);
  }

  /**
   * Before these tables are added, so that a target which several have is made a merged one at
   * once.
   */
  public void expect(Collection<TableId> tables) {
    entries.expect(tables);
  }

  /** Adds a table as the schema snapshot found it. Its changes up to that point are passed over. */
  public void admit(TableId table, SchemaSnapshot schemaSnapshot, SourceRows rows) {
    String since = edit.ahead(schemaSnapshot.executed().toString());
    TableDefinition definition = schemaSnapshot.tables().get(table);
    if (definition == null) {
      drop(table);
      edit.put(new TableState.Absent(table, since));
    } else if (!schemaSnapshot.logged().test(table.database())) {
      haltUnlogged(table);
    } else {
      replace(definition, since, rows);
    }
  }

  public void haltUnlogged(TableId table) {
    edit.remove(table);
    edit.halt(
        StreamProblems.unsupported(
            table,
            "binlog-do-db or binlog-ignore-db keeps its changes out of the binlog",
            "Remove that filter"));
  }

  /** Gives a name's targets to a table that is related to its last by the columns' names alone. */
  public void replace(TableDefinition definition, String since, SourceRows rows) {
    if (edit.entry(definition.id()) instanceof TableState.Live before) {
      // A column that seems dropped may have been renamed, and an archive could not get it back.
      boolean drops = !edit.capture().archives(definition.id());
      excludeSuspects(before.definition(), definition);
      entries.plan(
          new Request(
              definition,
              since,
              before,
              ColumnLineage.byName(before.planned(), before.layout(), drops),
              before.exactDates(),
              rows,
              false));
    } else {
      TableId target = edit.capture().target(definition.id());
      Set<String> exactDates =
          ExactDates.datesOf(
              definition,
              planner.columns(
                  definition.key().isEmpty()
                      ? TargetSpecs.changelogOf(target, edit.capture())
                      : target));
      entries.plan(
          new Request(definition, since, null, ColumnLineage.UNKNOWN, exactDates, rows, true));
    }
  }

  /**
   * Makes sure of a live table's targets under the present settings.
   *
   * @param maybeWrittenByOthers whether others may have written them
   */
  public void renew(
      TableState.Live live, String since, SourceRows rows, boolean maybeWrittenByOthers) {
    entries.plan(Request.renewing(latest(live), since, rows, maybeWrittenByOthers));
  }

  /** The edit may have changed its entry since, as by planning another table of a merged target. */
  private TableState.Live latest(TableState.Live live) {
    return edit.entry(live.id()) instanceof TableState.Live now ? now : live;
  }

  /**
   * Takes on targets that their owner has emptied or replaced. Their views have seen the rows that
   * they lack.
   */
  public void refill(TableState.Live live) {
    TableState.Live now = latest(live);
    entries.plan(
        Request.renewing(
            now.with(now.layout().refilling()), now.since(), SourceRows.UNKNOWN, true));
  }

  /**
   * Names this cluster in the targets of a release that did not. That did not record their history
   * either.
   */
  public void claim(TableState.Live live) {
    boolean inherited =
        edit.capture().keepsHistory() || live.snapshot().equals(new SnapshotState.None(true));
    Changelog log = live.changelog();
    edit.put(
        new TableState.Live(
            live.definition(),
            live.since(),
            live.keyed()
                ? planner.claim(live.queue(), live.layout(), inherited ? edit.raise() : null)
                : live.layout(),
            live.snapshot(),
            log == null ? null : log.with(planner.claim(live.queue(), log.layout(), null))));
  }

  /**
   * Follows a table, whose targets {@code before} names, to what an ALTER or a rename made of it.
   */
  public void alter(TableState.Live before, Altered altered) {
    Set<String> dates = before.exactDates();
    ColumnLineage lineage =
        ColumnLineage.of(
            before.planned(),
            before.layout(),
            ExactDates.extend(before.definition(), dates, altered));
    entries.plan(
        new Request(
            altered.definition(),
            before.since(),
            before,
            lineage,
            ExactDates.follow(dates, altered).keySet(),
            movesRows(before, altered) ? SourceRows.UNKNOWN : SourceRows.SAME,
            false));
  }

  /** Whether rows may have entered or left the table's filter. */
  private static boolean movesRows(TableState.Live before, Altered altered) {
    List<Column> columns = altered.definition().columns();
    return before.layout().mapping().filter(before.definition()).stream()
        .flatMap(filter -> filter.columns().stream())
        .anyMatch(
            column ->
                !columns.contains(column)
                    || !altered
                        .origins()
                        .get(columns.indexOf(column))
                        .equals(new Origin.Kept(column.name(), true)));
  }

  /** Gives these date columns their companions, which are empty in all rows so far. */
  public void addExactDates(TableState.Live live, Set<String> dates) {
    Set<String> added = Sets.difference(dates, live.exactDates());
    ColumnLineage lineage =
        ColumnLineage.byName(live.planned(), live.layout(), false)
            .adding(
                added.stream().map(date -> ExactDates.nameOf(live.definition(), date)).toList());
    entries.plan(
        new Request(
            live.definition(),
            live.since(),
            live,
            lineage,
            Sets.union(live.exactDates(), added),
            SourceRows.SAME,
            false));
  }

  public void truncate(TableState.Live live) {
    TableId table = live.id();
    if (!edit.capture().keeps(table, Keep.TRUNCATES)) {
      renew(live, live.since(), SourceRows.SAME, false);
      if (edit.entry(table) instanceof TableState.Live now && now.keyed()) {
        Layout emptied =
            planner
                .removals()
                .empty(now.queue(), now.layout(), edit.raise())
                .withUnfilled(List.of());
        edit.put(
            new TableState.Live(
                now.definition(), now.since(), emptied, new SnapshotState.None(), now.changelog()));
      }
    }
    keepRows(table, Keep.TRUNCATES);
    if (live.changelog() != null) {
      edit.on(table, Part.CHANGELOG, new Outdated(executed.get()));
    }
  }

  /** Forgets a table, and takes its targets away unless they are to be kept. */
  public void drop(TableId table) {
    keepRows(table, Keep.DROPS);
    TableState entry = edit.entry(table);
    edit.remove(table);
    if (entry != null) {
      dropTargets(entry);
    }
  }

  /**
   * MySQL has lost rows without deletes. If they are to be kept, the target notes up to which
   * version they go: a snapshot leaves those, and a cascade moves aside those that it deletes.
   */
  public void keepRows(TableId table, Keep how) {
    // Also if it keeps deleted rows, since that may end; unless it would keep all rows even then.
    if (!edit.capture().keeps(table, how)
        || (edit.capture().keepDropped() && edit.capture().keeps(table, Keep.DELETES))) {
      return;
    }
    if (edit.entry(table) instanceof TableState.Live live && live.keyed()) {
      edit.put(
          live.with(planner.removals().markHistory(live.queue(), live.layout(), edit.raise())));
      if (live.snapshot().underWay().isPresent()) {
        edit.on(table, Part.ROWS, new Outdated(executed.get()));
      }
    } else if (edit.entry(table) instanceof TableState.Halted) {
      planner.removals().markHistory(table, edit.capture().target(table), edit.raise());
    }
  }

  /**
   * For a table that is replicated under another name from now on, and can't take its targets
   * along. A merged archive's rows are copied aside, since no snapshot would bring all of them
   * back.
   */
  public void leaveTargets(TableState entry) {
    if (!(entry instanceof TableState.Live live
        && live.merged()
        && edit.capture().archives(live.id()))) {
      dropTargets(entry);
    } else if (live.keyed()) {
      planner.removals().markHistory(live.id(), live.layout().target(), edit.raise());
      leave(live.id());
    }
  }

  private void leave(TableId table) {
    TableId target = edit.capture().target(table);
    for (TableId name : List.of(target, TargetSpecs.changelogOf(target, edit.capture()))) {
      planner.removals().leave(table, target, name, edit.raise(), edit.commitMicros());
    }
  }

  /** A merged target stays, and loses only this table's rows. */
  public void dropTargets(TableState entry) {
    TableId table = entry.id();
    if (edit.capture().keeps(table, Keep.DROPS)
        || !(entry instanceof TableState.Live
            || (entry instanceof TableState.Halted halted
                && halted.problem().code() != Code.TARGET_CLAIMED))) {
      return;
    }
    TableId target = edit.capture().target(table);
    TableId changelog = TargetSpecs.changelogOf(target, edit.capture());
    if (entry instanceof TableState.Live live
        ? live.merged()
        : Stream.of(target, changelog).anyMatch(it -> planner.isMerged(it, Set.of()))) {
      leave(table);
      return;
    }
    if (!edit.isWritten(target)) {
      if (entry instanceof TableState.Live live) {
        for (Layout tuned : live.written()) {
          planner
              .removals()
              .keepTuning(
                  table,
                  tuned,
                  tuned.equals(live.layout())
                      ? live.planned().key()
                      : List.of(tuned.versionColumn()));
        }
      } else {
        List.of(target, changelog).forEach(name -> planner.removals().keepTuning(table, name));
      }
      planner.removals().drop(table, target, entry instanceof TableState.Live, edit.raise());
    }
    for (TableId name : List.of(TargetSpecs.pastOf(target, edit.capture()), changelog)) {
      if (!edit.isWritten(name)) {
        planner.removals().drop(table, name, false, null);
      }
    }
  }

  /**
   * Where an excluded column has gone by no known statement, any new one may be it under another
   * name.
   */
  private void excludeSuspects(TableDefinition before, TableDefinition after) {
    Exclusions exclusions = edit.capture().exclusions();
    Set<String> gone = Sets.difference(before.columnNames(), after.columnNames());
    edit.inherit(
        exclusions.plus(
            Sets.difference(after.columnNames(), before.columnNames()).stream()
                .flatMap(
                    name ->
                        gone.stream()
                            .flatMap(
                                old ->
                                    exclusions
                                        .columnFrom(before.id(), old, after.id(), name)
                                        .stream())
                            .limit(1))
                .toList()));
  }
}
