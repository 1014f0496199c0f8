package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.CopyReports;
import dev.baton.node.catalog.Entry;
import dev.baton.node.config.Selection;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Statement;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.store.EventLog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
  private final SchemaFollower schemas;

  Upkeep(Head head, Amender amender, Outbox outbox, Services services, CopyReports reports) {
    this.head = head;
    this.amender = amender;
    this.outbox = outbox;
    this.services = services;
    this.reports = reports;
    this.schemas = new SchemaFollower(head, amender, services.source());
  }

  /** A new cluster streams from now on, and copies what is there. */
  void bootstrap() throws InterruptedException {
    Draft draft = amender.draft();
    Selection selection = services.selection();
    Survey survey = Survey.take(amender.source(draft.position()).server(), selection::chooses);
    String now = survey.executed().toString();
    draft.moveTo(Position.after(now));
    Fitter fitter = new Fitter(draft, () -> now);
    for (TableId table : survey.tables().keySet()) {
      fitter.admit(
          table, survey, selection.copies(table) ? Fitter.Rows.UNKNOWN : Fitter.Rows.IGNORED);
    }
    amender.store(draft, "first start");
  }

  /** Whether {@link #run} has anything to do, once the stream has read {@code complete}. */
  boolean isDue(GtidSet complete) {
    return !reports.isEmpty()
        || !outbox.ledger().refused().isEmpty()
        || services.settingsAreDue(head.catalog())
        || schemas.isAuditDue(complete)
        || head.catalog().waitingCopies().stream().anyMatch(Copy.Publishing.class::isInstance)
        || head.catalog().live().stream()
            .filter(Entry.Live::owesCopy)
            .anyMatch(live -> isCopyDue(live, complete));
  }

  private boolean isCopyDue(Entry.Live live, GtidSet complete) {
    for (Map.Entry<TableId, Copy> copy : live.copies().entrySet()) {
      if (copy.getValue() instanceof Copy.Owed owed
          && !amender.pacing().holds(live.id(), copy.getKey())) {
        GtidSet after = GtidSet.parse(owed.after());
        if (complete.containsAll(after) || services.source().seemsToLack(after)) {
          return true;
        }
      }
    }
    return false;
  }

  void run() throws InterruptedException {
    if (services.settingsAreDue(head.catalog())) {
      adoptSettings();
    }
    schemas.audit();
    Draft draft = amender.draft();
    List<CopyReports.Report> ended = reports.list();
    ended.stream()
        .filter(report -> head.catalog().copying(report.table(), report.copy()))
        .forEach(report -> end(report, draft));
    // What a copy waits for may have been lost with its server. A later set is always as good.
    for (Copy.Owed owed : owed()) {
      if (services.source().seemsToLack(GtidSet.parse(owed.after()))) {
        Copy next = owedFromNow();
        head.catalog().live().forEach(live -> draft.replaceCopy(live.id(), owed, next));
      }
    }
    draft.startDueCopies(amender.pacing());
    publish(draft);
    amender.commit(draft, "copies began or ended, or a target refused rows");
    reports.remove(ended);
  }

  /** Halts the problem's table, unless looking it up again mends it. */
  void halt(Problem problem) throws InterruptedException {
    Entry entry = head.catalog().tables().get(problem.table());
    if (problem.code() == Code.SCHEMA_CHANGED || entry == null || entry instanceof Entry.Absent) {
      schemas.mend(problem);
      return;
    }
    Draft draft = amender.draft();
    draft.halt(problem);
    amender.commit(draft, problem.message());
  }

  void onSchemaChange(Statement.Schema change, Gtid transaction, boolean foldsCase)
      throws InterruptedException {
    schemas.follow(change, transaction, foldsCase);
  }

  private void end(CopyReports.Report report, Draft draft) {
    CopyReports.End end = report.end();
    if (end instanceof CopyReports.End.Failed failed) {
      draft.halt(failed.problem().about(report.table()));
    } else if (end instanceof CopyReports.End.Staged staged) {
      draft.replaceCopy(
          report.table(),
          report.copy(),
          new Copy.Publishing(report.copy().id(), staged.stage(), 0));
    } else {
      draft.replaceCopy(
          report.table(),
          report.copy(),
          end instanceof CopyReports.End.Done ? draft.finished(report.copy().id()) : owedFromNow());
    }
  }

  /** One slice of each staged changelog at a time, so that the stream goes on in between. */
  private void publish(Draft draft) {
    for (Entry.Live live : draft.catalog().live()) {
      Changelog changelog = live.changelog();
      if (changelog != null && changelog.copy() instanceof Copy.Publishing copy) {
        boolean over = copy.done() == copy.staged().slices();
        if (!over) {
          draft.planner().publish(live.id(), changelog.layout(), copy.staged(), copy.done());
        }
        draft.setChangelogCopy(
            live.id(),
            over
                ? draft.finished(copy.id())
                : new Copy.Publishing(copy.id(), copy.staged(), copy.done() + 1));
      }
    }
  }

  /** What the copies wait for that have not started. */
  private Set<Copy.Owed> owed() {
    return head.catalog().waitingCopies().stream()
        .filter(Copy.Owed.class::isInstance)
        .map(Copy.Owed.class::cast)
        .collect(Collectors.toSet());
  }

  private Copy owedFromNow() {
    return new Copy.Owed(amender.executed(head.mark().position()).toString());
  }

  private void adoptSettings() throws InterruptedException {
    Selection next = services.selection();
    Draft draft = amender.draft();
    boolean purge = head.catalog().selection().archives() && !next.archives();
    draft.select(next);
    Survey survey = Survey.take(amender.source(draft.position()).server(), next::chooses);
    Fitter fitter = new Fitter(draft, survey.executed()::toString);
    for (Entry.Live live : draft.catalog().live()) {
      List<String> columns =
          Fitter.sent(live.definition(), next).stream().map(Column::name).toList();
      if (purge
          || !live.layout().target().equals(next.target(live.id()))
          || !live.layout().columns().equals(columns)) {
        fitter.renew(live, live.since(), Fitter.Rows.UNKNOWN, false);
      } else if (live.keyed() && next.logsChanges(live.id()) != (live.changelog() != null)) {
        fitter.renew(live, live.since(), Fitter.Rows.SAME, false);
      }
    }
    for (TableId table : survey.tables().keySet()) {
      Entry entry = head.catalog().tables().get(table);
      if (!(entry instanceof Entry.Live)
          && (!(entry instanceof Entry.Halted halted)
              || halted.problem().code() == Code.TABLE_UNSUPPORTED)) {
        fitter.admit(table, survey, Fitter.Rows.UNKNOWN);
      }
    }
    String cause = "every live node has the new settings";
    amender.commit(draft, cause);
    amender.record(EventLog.Kind.SETTINGS, cause);
    LOG.info("New settings are in force: every live node has them");
  }
}
