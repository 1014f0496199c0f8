package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.Entry;
import dev.baton.node.config.Selection;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.sink.Targets;
import dev.baton.node.source.GtidSet;
import dev.baton.node.types.DateRange;
import dev.baton.node.types.TypeMapping;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** The next position, counter and catalog, while they are being worked out. */
final class Draft {
  private final Targets targets;
  private final DateRange dates;
  private final Map<TableId, Entry> tables;
  private Selection selection;
  private Position position;
  private Version version;

  Draft(Mark mark, Catalog catalog, Targets targets) {
    this.targets = targets;
    this.dates = catalog.dates();
    this.tables = new TreeMap<>(catalog.tables());
    this.selection = catalog.selection();
    this.position = mark.position();
    this.version = mark.version();
  }

  Position position() {
    return position;
  }

  Version version() {
    return version;
  }

  Catalog catalog() {
    return new Catalog(selection, dates, tables);
  }

  void moveTo(Position next) {
    position = next;
  }

  void raiseTo(Version floor) {
    if (version.isBefore(floor)) {
      version = floor;
    }
  }

  /** Changes the filters, and forgets the tables that they no longer choose. */
  void select(Selection next) {
    selection = next;
    tables.keySet().removeIf(table -> !next.chooses(table));
  }

  void forgetAll() {
    tables.clear();
  }

  /** A table that is halted already keeps its first problem. */
  void halt(Problem problem) {
    TableId table = Objects.requireNonNull(problem.table());
    if (selection.chooses(table) && !(tables.get(table) instanceof Entry.Halted)) {
      tables.put(table, new Entry.Halted(table, problem));
    }
  }

  void setCopy(TableId table, Copy copy) {
    if (tables.get(table) instanceof Entry.Live live) {
      tables.put(table, live.with(copy));
    }
  }

  /** Owes a live table every copy that it has, to start once the stream is past {@code after}. */
  void owe(TableId table, String after) {
    if (tables.get(table) instanceof Entry.Live live) {
      Copy owed = new Copy.Owed(after);
      Entry.Live next = live.keyed() ? live.with(owed) : live;
      tables.put(table, live.changelog() == null ? next : next.withChangelog(owed));
    }
  }

  /** Takes a table on as the survey found it. Its changes up to the survey are passed over. */
  void admit(TableId table, Survey survey, Copy copy) {
    String since = survey.executed().toString();
    TableDefinition definition = survey.tables().get(table);
    tables.remove(table);
    if (definition == null) {
      tables.put(table, new Entry.Absent(table, since));
    } else if (!survey.logged().test(table.database())) {
      halt(
          Halts.unsupported(
              table,
              "binlog-do-db or binlog-ignore-db keeps its changes out of the binlog",
              "Remove that filter"));
    } else {
      prepare(definition, since, copy);
    }
  }

  /** Makes sure of a table's target, and raises the counter above its rows; or halts the table. */
  void prepare(TableDefinition definition, String since, Copy copy) {
    TableId table = definition.id();
    Entry before = tables.remove(table);
    List<Column> columns = sent(definition, selection);
    TableId target = selection.target(table);
    Problem obstacle = obstacle(definition, columns, target).orElse(null);
    if (obstacle != null) {
      halt(obstacle);
      return;
    }
    try {
      boolean written = before instanceof Entry.Live live && live.layout().target().equals(target);
      Targets.Prepared prepared = targets.prepare(definition, target, columns, !written);
      raiseTo(prepared.floor());
      tables.put(table, new Entry.Live(definition, since, prepared.layout(), copy, null));
    } catch (ProblemException e) {
      if (e.problem().table() == null) {
        throw e;
      }
      halt(e.problem());
    }
  }

  /**
   * Starts the owed copies that the position has caught up with. The counter is raised first, so
   * that all older rows, those of an abandoned copy too, lie below the start.
   */
  void startDueCopies() {
    GtidSet complete = GtidSet.parse(position.complete());
    Version start = version.next();
    for (Entry.Live live : catalog().live()) {
      if (live.copy() instanceof Copy.Owed owed
          && complete.containsAll(GtidSet.parse(owed.after()))) {
        raiseTo(start);
        setCopy(live.id(), new Copy.Running(UUID.randomUUID().toString(), start));
      }
    }
  }

  static List<Column> sent(TableDefinition definition, Selection selection) {
    return definition.columns().stream()
        .filter(column -> selection.choosesColumn(definition.id(), column.name()))
        .toList();
  }

  private Optional<Problem> obstacle(
      TableDefinition definition, List<Column> columns, TableId target) {
    TableId table = definition.id();
    if (definition.key().isEmpty()) {
      return Optional.of(
          Halts.unsupported(
              table,
              "it has neither a primary key nor a unique key of NOT NULL columns",
              "Add a key, or exclude the table"));
    }
    if (!columns.stream().map(Column::name).toList().containsAll(definition.key())) {
      return Optional.of(
          Halts.unsupported(
              table, "column.exclude.list leaves out a column of its key", "Correct that list"));
    }
    for (Column column : columns) {
      String why = TypeMapping.unsupported(column).orElse(null);
      if (why != null) {
        return Optional.of(
            Halts.unsupported(
                table,
                "its column %s can't be carried: %s".formatted(column.name(), why),
                "Change the column, or add it to column.exclude.list"));
      }
    }
    return tables.values().stream()
        .filter(other -> other instanceof Entry.Live live && live.layout().target().equals(target))
        .findFirst()
        .map(
            other ->
                Halts.unsupported(
                    table,
                    "%s is written to its target %s already".formatted(other.id(), target),
                    "Correct clickhouse.database.override.map"));
  }
}
