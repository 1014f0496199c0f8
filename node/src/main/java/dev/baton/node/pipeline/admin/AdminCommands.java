package dev.baton.node.pipeline.admin;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.AggregateView;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.Layout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * The changes that an operator asks for. A wrong request is an {@link IllegalArgumentException}.
 */
public final class AdminCommands {
  /** Throws the problem that keeps every server from streaming what follows a position. */
  public interface StreamCheck {
    void require(Position position) throws InterruptedException;
  }

  /** The stream can't get past these, so {@code resync --all} starts it again from now. */
  private static final Set<Code> DEAD_ENDS =
      Set.of(Code.BINLOG_PURGED, Code.SOURCE_LACKS_TRANSACTIONS, Code.UNSUPPORTED_EVENT);

  private final CatalogUpdater updater;
  private final Source source;
  private final StreamCheck streamable;
  private final Optional<Problem> standing;

  public AdminCommands(
      CatalogUpdater updater, Source source, StreamCheck streamable, Optional<Problem> standing) {
    this.streamable = streamable;
    this.updater = updater;
    this.source = source;
    this.standing = standing;
  }

  public TargetRepairs targetRepairs() {
    return new TargetRepairs(updater);
  }

  public Repairs repairs() {
    return new Repairs(updater);
  }

  /**
   * Requests a snapshot of the named tables, or of all if none is named, and gives their names.
   *
   * @param floors the counter that beats each target's rows, as far as that was found out beside
   *     the stream
   */
  public List<String> resync(List<String> names, Map<Layout, Version> floors)
      throws InterruptedException {
    CatalogEdit edit = updater.edit();
    Catalog catalog = edit.catalog();
    boolean restart = names.isEmpty() && isStuck(edit.position());
    Predicate<TableId> wanted =
        table ->
            catalog.capture().captures(table)
                && (names.isEmpty() || names.contains(table.toString()));
    SourceLookup lookup = restart ? source.lookup(source.empty()) : updater.lookup(edit.position());
    // The stream stands meanwhile, and the drift check reads the definitions of live tables later.
    SchemaSnapshot schemaSnapshot =
        lookup.schemaSnapshot(
            wanted.and(
                table -> restart || !(catalog.tables().get(table) instanceof TableState.Live)));
    Set<TableId> tables = new TreeSet<>(schemaSnapshot.tables().keySet());
    catalog.tables().values().stream()
        .filter(entry -> entry instanceof TableState.Live || entry instanceof TableState.Halted)
        .map(TableState::id)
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
          .forEach(edit::remove);
      edit.jumpTo(Position.after(schemaSnapshot.executed().toString()));
    }
    TableRegistrar registrar = new TableRegistrar(edit, schemaSnapshot.executed()::toString);
    registrar.expect(tables);
    floors.values().forEach(edit::raiseTo);
    if (names.isEmpty()) {
      edit.backlogs().spooled().forEach(backlog -> updater.discardStuckRows(edit, backlog.table()));
    }
    for (TableId table : tables) {
      updater.pacing().forget(table);
      updater.discardStuckRows(edit, table);
      if (!restart && catalog.tables().get(table) instanceof TableState.Live live) {
        registrar.renew(
            live,
            live.since(),
            TableRegistrar.SourceRows.UNKNOWN,
            !floors.keySet().containsAll(live.written()));
      } else {
        registrar.admit(table, schemaSnapshot, TableRegistrar.SourceRows.UNKNOWN);
      }
    }
    String detail =
        (names.isEmpty() ? "all tables" : String.join(", ", found))
            + (restart
                ? ", and the stream starts again after " + schemaSnapshot.executed().brief()
                : "")
            + standing.filter(it -> restart).map(it -> ", since " + it.message()).orElse("");
    // Whoever asks for a snapshot doubts the table, and its definition may be the cause.
    updater.driftCheck().add(tables);
    updater.commit(edit, "resync of " + detail);
    updater.record(EventLog.Kind.RESYNC, detail);
    for (TableId table : tables) {
      if (updater.catalog().tables().get(table) instanceof TableState.Halted halted
          && !names.isEmpty()) {
        throw new ProblemException(halted.problem());
      }
    }
    return updater.catalog().live().stream()
        .map(TableState::id)
        .filter(tables::contains)
        .map(TableId::toString)
        .toList();
  }

  /** The tables are taken to have their present definitions there, which each table map checks. */
  public Position setPosition(String text) throws InterruptedException {
    SourcePosition wanted = source.resolve(text);
    Position position = Position.after(wanted.toString());
    if (!canStreamFrom(position)) {
      throw new IllegalArgumentException(
          "No source can stream from there: it must have executed all of that set, and have the binlog of all else.");
    }
    CatalogEdit edit = updater.edit();
    String detail =
        "from %s to %s".formatted(source.parse(edit.position().complete()).brief(), wanted.brief());
    edit.jumpTo(position);
    // The dump may have brought rows with higher versions than the counter. A snapshot under way
    // starts again, as its finished ranges may have been replaced.
    TableRegistrar registrar = new TableRegistrar(edit, position::complete);
    for (TableState.Live live : edit.catalog().live()) {
      registrar.renew(live, "", TableRegistrar.SourceRows.IGNORED, true);
    }
    updater.commit(edit, "position set");
    updater.record(EventLog.Kind.POSITION_SET, detail);
    return position;
  }

  public TransactionId skip(String text) throws InterruptedException {
    TransactionId transaction = source.parseTransaction(text);
    CatalogEdit edit = updater.edit();
    Position position = edit.position();
    if (transaction.isIncludedIn(position.complete())) {
      throw new IllegalArgumentException(transaction + " has been applied already.");
    }
    if (!updater.executed(edit.position()).includes(transaction)) {
      throw new IllegalArgumentException("The source has not executed " + transaction + ".");
    }
    String complete = source.parse(position.complete()).with(transaction).toString();
    edit.moveTo(
        position.partial().equals(transaction.toString())
            ? position.movedTo(complete)
            : new Position(
                complete,
                position.partial(),
                position.skip(),
                position.prepared(),
                position.fingerprints()));
    updater.commit(edit, "skip of " + transaction);
    updater.record(EventLog.Kind.SKIP, transaction.toString());
    return transaction;
  }

  /**
   * Gives the counter up to which the changelog's queue must be worked off, for the view to be
   * there.
   */
  public Version attach(AggregateView view) throws InterruptedException {
    CatalogEdit edit = updater.edit();
    TableState.Live live = ownerOf(edit.catalog(), view.query().table());
    Changelog log = Objects.requireNonNull(live.changelog());
    edit.put(live.with(log.with(view.plan(edit.planner(), live.queue(), log.layout()))));
    updater.commit(edit, "the view " + view.name());
    return edit.version();
  }

  /** A table whose changelog has this name. */
  public static TableState.Live ownerOf(Catalog catalog, TableId changelog) {
    return catalog.live().stream()
        .filter(
            live ->
                live.changelog() != null && live.changelog().layout().target().equals(changelog))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s is not the changelog of a live table, and a view on anything else would count an updated row twice. Add the table to table.changelog.list, run \"baton reload\", and select sum(_sign * …) from DB.TABLE__changes."
                        .formatted(changelog)));
  }

  /** A paused stream has no standing problem, so the source is asked as well. */
  private boolean isStuck(Position position) throws InterruptedException {
    return standing.filter(it -> DEAD_ENDS.contains(it.code())).isPresent()
        || !canStreamFrom(position);
  }

  private boolean canStreamFrom(Position position) throws InterruptedException {
    try {
      streamable.require(position);
      return true;
    } catch (ProblemException e) {
      if (DEAD_ENDS.contains(e.problem().code())) {
        return false;
      }
      throw e;
    }
  }
}
