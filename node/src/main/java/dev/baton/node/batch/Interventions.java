package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Entry;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.Source;
import dev.baton.node.store.EventLog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * The changes that an operator asks for. A wrong request is an {@link IllegalArgumentException}.
 */
public final class Interventions {
  /** The stream can't get past these, so {@code resync --all} starts it again from now. */
  private static final Set<Code> DEAD_ENDS =
      Set.of(Code.BINLOG_PURGED, Code.SOURCE_LACKS_TRANSACTIONS, Code.UNSUPPORTED_EVENT);

  private final Amender amender;
  private final Source source;
  private final Optional<Problem> standing;

  Interventions(Amender amender, Source source, Optional<Problem> standing) {
    this.amender = amender;
    this.source = source;
    this.standing = standing;
  }

  public Repairs repairs() {
    return new Repairs(amender);
  }

  /** Owes a copy to the named tables, or to all if none is named, and gives their names. */
  public List<String> resync(List<String> names) throws InterruptedException {
    Draft draft = amender.draft();
    Catalog catalog = draft.catalog();
    boolean restart = names.isEmpty() && isStuck(draft.position());
    Predicate<TableId> wanted =
        table ->
            catalog.selection().chooses(table)
                && (names.isEmpty() || names.contains(table.toString()));
    Source.Choice server =
        restart ? source.choose(new GtidSet()) : amender.source(draft.position());
    Survey survey = Survey.take(server.server(), wanted);
    Set<TableId> tables = new TreeSet<>(survey.tables().keySet());
    catalog.tables().values().stream()
        .filter(entry -> entry instanceof Entry.Live || entry instanceof Entry.Halted)
        .map(Entry::id)
        .filter(wanted)
        .forEach(tables::add);
    List<String> found = tables.stream().map(TableId::toString).toList();
    for (String name : names) {
      if (!found.contains(name)) {
        throw new IllegalArgumentException(
            name
                + " is not a replicated table. Name it as database.table, as \"baton status\" does.");
      }
    }
    if (restart) {
      catalog.tables().keySet().stream()
          .filter(table -> !tables.contains(table))
          .forEach(draft::remove);
      draft.jumpTo(Position.after(survey.executed().toString()));
    }
    Fitter fitter = new Fitter(draft, survey.executed()::toString);
    for (TableId table : tables) {
      amender.pacing().forget(table);
      if (!restart && catalog.tables().get(table) instanceof Entry.Live live) {
        fitter.renew(live, live.since(), Fitter.Rows.UNKNOWN, true);
      } else {
        fitter.admit(table, survey, Fitter.Rows.UNKNOWN);
      }
    }
    String detail =
        (names.isEmpty() ? "all tables" : String.join(", ", found))
            + (restart ? ", and the stream starts again after " + survey.executed() : "");
    // Whoever asks for a copy doubts the table, and its definition may be the cause.
    amender.audits().add(tables);
    amender.commit(draft, "resync of " + detail);
    amender.record(EventLog.Kind.RESYNC, detail);
    for (TableId table : tables) {
      if (amender.catalog().tables().get(table) instanceof Entry.Halted halted
          && !names.isEmpty()) {
        throw new ProblemException(halted.problem());
      }
    }
    return amender.catalog().live().stream()
        .map(Entry::id)
        .filter(tables::contains)
        .map(TableId::toString)
        .toList();
  }

  /** The tables are taken to have their present definitions there, which each table map checks. */
  public Position setPosition(String gtids) throws InterruptedException {
    Position position = Position.after(GtidSet.parse(gtids).toString());
    if (!canStreamFrom(position)) {
      throw new IllegalArgumentException(
          "No source can stream from there: it must have executed all of that set, and have the binlog of all else.");
    }
    Draft draft = amender.draft();
    String detail = "from %s to %s".formatted(draft.position().complete(), position.complete());
    draft.jumpTo(position);
    // The dump may have brought rows with higher versions than the counter.
    // A copy under way starts again, as its finished ranges may have been replaced.
    Fitter fitter = new Fitter(draft, position::complete);
    for (Entry.Live live : draft.catalog().live()) {
      fitter.renew(live, "", Fitter.Rows.IGNORED, true);
    }
    amender.commit(draft, "position set");
    amender.record(EventLog.Kind.POSITION_SET, detail);
    return position;
  }

  public Gtid skip(String text) throws InterruptedException {
    Gtid gtid = Gtid.parse(text);
    Draft draft = amender.draft();
    Position position = draft.position();
    GtidSet complete = GtidSet.parse(position.complete());
    if (complete.contains(gtid)) {
      throw new IllegalArgumentException(gtid + " has been applied already.");
    }
    if (!amender.executed(draft.position()).contains(gtid)) {
      throw new IllegalArgumentException("The source has not executed " + gtid + ".");
    }
    complete.add(gtid);
    draft.moveTo(
        position.partial().equals(gtid.toString())
            ? position.movedTo(complete.toString())
            : new Position(
                complete.toString(), position.partial(), position.skip(), position.prepared()));
    amender.commit(draft, "skip of " + gtid);
    amender.record(EventLog.Kind.SKIP, gtid.toString());
    return gtid;
  }

  /** A paused stream has no standing problem, so the source is asked as well. */
  private boolean isStuck(Position position) {
    return standing.filter(it -> DEAD_ENDS.contains(it.code())).isPresent()
        || !canStreamFrom(position);
  }

  private boolean canStreamFrom(Position position) {
    try {
      source.chooseToStream(position);
      return true;
    } catch (ProblemException e) {
      if (DEAD_ENDS.contains(e.problem().code())) {
        return false;
      }
      throw e;
    }
  }
}
