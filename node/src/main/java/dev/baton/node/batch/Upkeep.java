package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.CopyReports;
import dev.baton.node.catalog.Entry;
import dev.baton.node.config.Selection;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Statement;
import dev.baton.node.schema.TableChange;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.store.EventLog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes of the catalog that nobody has to ask for. */
final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

  private final Head head;
  private final Amender amender;
  private final Outbox outbox;
  private final Services services;
  private final CopyReports reports;

  Upkeep(Head head, Amender amender, Outbox outbox, Services services, CopyReports reports) {
    this.head = head;
    this.amender = amender;
    this.outbox = outbox;
    this.services = services;
    this.reports = reports;
  }

  /** A new cluster streams from now on, and copies what is there. */
  void bootstrap() throws InterruptedException {
    Draft draft = amender.draft();
    Selection selection = services.selection();
    Survey survey = Survey.take(amender.source(draft.position()).server(), selection::chooses);
    String now = survey.executed().toString();
    draft.moveTo(Position.after(now));
    for (TableId table : survey.tables().keySet()) {
      draft.admit(table, survey, selection.copies(table) ? new Copy.Owed(now) : new Copy.None());
    }
    amender.commit(draft, "first start");
  }

  /** Whether {@link #run} has anything to do, once the stream has read {@code complete}. */
  boolean isDue(GtidSet complete) {
    return !reports.isEmpty()
        || !outbox.ledger().refused().isEmpty()
        || services.settingsAreDue(head.catalog())
        || owed().values().stream()
            .anyMatch(after -> complete.containsAll(after) || services.source().seemsToLack(after));
  }

  void run() throws InterruptedException {
    if (services.settingsAreDue(head.catalog())) {
      adoptSettings();
    }
    Draft draft = amender.draft();
    List<CopyReports.Report> ended = reports.list();
    for (CopyReports.Report report : ended) {
      if (!head.catalog().copying(report.table(), report.copy())) {
        continue;
      }
      if (report.end() instanceof CopyReports.End.Failed failed) {
        draft.halt(failed.problem());
      } else {
        draft.setCopy(
            report.table(),
            report.end() instanceof CopyReports.End.Done ? new Copy.None() : owedFromNow());
      }
    }
    // What a copy waits for may have been lost with its server. A later set is always as good.
    owed()
        .forEach(
            (table, after) -> {
              if (services.source().seemsToLack(after)) {
                draft.setCopy(table, owedFromNow());
              }
            });
    draft.startDueCopies();
    amender.commit(draft, "copies began or ended, or a target refused rows");
    reports.remove(ended);
  }

  void halt(Problem problem) throws InterruptedException {
    Draft draft = amender.draft();
    draft.halt(problem);
    amender.commit(draft, problem.message());
  }

  /**
   * Reacts to DDL before its transaction counts as read. A successor will meet the same statement
   * under the amended rules, so the second time it must change nothing.
   */
  void onSchemaChange(Statement.Schema change, Gtid transaction, boolean foldsCase)
      throws InterruptedException {
    Catalog catalog = head.catalog();
    Selection selection = catalog.selection();
    Names names = new Names(catalog, foldsCase, transaction);
    Set<TableId> changed = new HashSet<>();
    Set<TableId> truncated = new HashSet<>();
    Set<TableId> created = new HashSet<>();
    for (TableChange step : change.changes()) {
      if (step instanceof TableChange.Create it) {
        created.addAll(names.resolve(Set.of(it.table())));
      } else if (step instanceof TableChange.CreateLike it) {
        created.addAll(names.resolve(Set.of(it.table())));
      } else if (step instanceof TableChange.Rename it) {
        changed.addAll(names.resolve(Set.of(it.from())));
        created.addAll(names.resolve(Set.of(it.to())));
      } else if (step instanceof TableChange.Alter it) {
        changed.addAll(names.resolve(Set.of(it.table())));
      } else if (step instanceof TableChange.Drop it) {
        changed.addAll(names.resolve(Set.of(it.table())));
      } else if (step instanceof TableChange.Rewritten it) {
        changed.addAll(names.resolve(Set.of(it.table())));
      } else if (step instanceof TableChange.DropDatabase it) {
        changed.addAll(names.in(Set.of(it.database())));
      } else if (step instanceof TableChange.Truncate it && !selection.keepDropped()) {
        truncated.addAll(names.resolve(Set.of(it.table())));
      }
    }

    List<Consumer<Draft>> edits = new ArrayList<>();
    for (Entry.Live live : catalog.live()) {
      TableId table = live.id();
      if ((!changed.contains(table) && !truncated.contains(table))
          || GtidSet.parse(live.since()).contains(transaction)) {
        continue;
      }
      if (changed.contains(table) || selection.archives()) {
        edits.add(
            next ->
                next.halt(
                    Halts.schemaChanged(
                        table,
                        "transaction %s altered, renamed, emptied or dropped it"
                            .formatted(transaction))));
      } else if (!(live.copy() instanceof Copy.Owed owed
          && GtidSet.parse(owed.after()).contains(transaction))) {
        GtidSet after =
            amender
                .source(head.mark().position())
                .state()
                .executed()
                .plus(GtidSet.parse(transaction.toString()));
        edits.add(next -> next.setCopy(table, new Copy.Owed(after.toString())));
      }
    }
    created.removeIf(
        table -> !selection.chooses(table) || isKnown(catalog.tables().get(table), transaction));
    if (!created.isEmpty()) {
      GtidSet needed = GtidSet.parse(head.mark().position().complete() + "," + transaction);
      Survey survey = Survey.take(services.source().choose(needed).server(), created::contains);
      Copy owed = new Copy.Owed(survey.executed().toString());
      created.forEach(table -> edits.add(next -> next.admit(table, survey, owed)));
    }
    if (!edits.isEmpty()) {
      if (head.replaying()) {
        throw new Diverged("a schema change now lies among the pending rows");
      }
      Draft next = amender.draft();
      edits.forEach(edit -> edit.accept(next));
      amender.commit(next, "the schema change " + transaction);
    }
  }

  /** What each copy that has not started waits for. */
  private Map<TableId, GtidSet> owed() {
    Map<TableId, GtidSet> waiting = new TreeMap<>();
    for (Entry.Live live : head.catalog().live()) {
      if (live.copy() instanceof Copy.Owed owed) {
        waiting.put(live.id(), GtidSet.parse(owed.after()));
      }
    }
    return waiting;
  }

  private Copy owedFromNow() {
    return new Copy.Owed(amender.source(head.mark().position()).state().executed().toString());
  }

  private static boolean isKnown(@Nullable Entry entry, Gtid transaction) {
    return entry != null
        && (!(entry instanceof Entry.Absent) || GtidSet.parse(entry.since()).contains(transaction));
  }

  private void adoptSettings() throws InterruptedException {
    Selection next = services.selection();
    Draft draft = amender.draft();
    boolean purge = head.catalog().selection().archives() && !next.archives();
    draft.select(next);
    Survey survey = Survey.take(amender.source(draft.position()).server(), next::chooses);
    Copy owed = new Copy.Owed(survey.executed().toString());
    Map<TableId, Entry> known = draft.catalog().tables();
    for (TableId table : survey.tables().keySet()) {
      Entry entry = known.get(table);
      if (entry instanceof Entry.Live live) {
        List<String> columns =
            Draft.sent(live.definition(), next).stream().map(Column::name).toList();
        if (purge
            || !live.layout().target().equals(next.target(table))
            || !live.layout().columns().equals(columns)) {
          draft.prepare(live.definition(), live.since(), owed);
        }
      } else if (!(entry instanceof Entry.Halted halted)
          || halted.problem().code() == Code.TABLE_UNSUPPORTED) {
        draft.admit(table, survey, owed);
      }
    }
    String cause = "every live node has the new settings";
    amender.commit(draft, cause);
    amender.record(EventLog.Kind.SETTINGS, cause);
    LOG.info("New settings are in force: every live node has them");
  }
}
