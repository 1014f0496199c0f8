package dev.baton.node.catalog;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Selection;
import dev.baton.node.ddl.Agenda;
import dev.baton.node.sink.Layout;
import dev.baton.node.types.DateRange;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that decides the bytes of a block, and the copies that are owed. */
public final class Catalog {
  private final Selection selection;
  private final DateRange dates;
  private final Map<TableId, Entry> tables;
  private final Agenda agenda;
  private final String applied;
  private final List<String> outdated;
  private final List<Entry.Live> live;
  private final Set<Copy> waiting;

  public Catalog(Selection selection, DateRange dates, Map<TableId, Entry> tables) {
    this(selection, dates, tables, Agenda.NONE, "", List.of());
  }

  public Catalog(
      Selection selection,
      DateRange dates,
      Map<TableId, Entry> tables,
      Agenda agenda,
      String applied,
      List<String> outdated) {
    this.outdated = List.copyOf(outdated);
    this.agenda = agenda;
    this.applied = applied;
    this.selection = selection;
    this.dates = dates;
    this.tables = Collections.unmodifiableSortedMap(new TreeMap<>(tables));
    this.live =
        this.tables.values().stream()
            .filter(Entry.Live.class::isInstance)
            .map(Entry.Live.class::cast)
            .toList();
    this.waiting =
        live.stream()
            .flatMap(entry -> Stream.of(entry.copy(), entry.changelogCopy()))
            .filter(copy -> copy instanceof Copy.Owed || copy instanceof Copy.Publishing)
            .collect(Collectors.toUnmodifiableSet());
  }

  /** The copies whose next step is the stream's. It asks after each transaction. */
  public Set<Copy> waitingCopies() {
    return waiting;
  }

  public Selection selection() {
    return selection;
  }

  public DateRange dates() {
    return dates;
  }

  public Map<TableId, Entry> tables() {
    return tables;
  }

  /** What is yet to be done before the targets are as the tables' layouts say. */
  public Agenda agenda() {
    return agenda;
  }

  /** The GTIDs of DDL that is in here already, though the position may not have passed it. */
  public String applied() {
    return applied;
  }

  /** The ids of copies under way that may have missed a change, and so are followed by another. */
  public List<String> outdated() {
    return outdated;
  }

  /** The layouts of all tables and views that Baton keeps. */
  public List<Layout> layouts() {
    return live.stream().flatMap(entry -> entry.layouts().stream()).toList();
  }

  public List<Entry.Live> live() {
    return live;
  }

  public List<Problem> problems() {
    return tables.values().stream()
        .filter(Entry.Halted.class::isInstance)
        .map(entry -> ((Entry.Halted) entry).problem())
        .toList();
  }

  /** The tables that take rows. */
  public Set<TableId> targets() {
    return live.stream()
        .flatMap(entry -> entry.written().stream())
        .map(Layout::target)
        .collect(Collectors.toSet());
  }

  public boolean owesCopies() {
    return agenda.hasWork() || live.stream().anyMatch(Entry.Live::owesCopy);
  }

  /** Whether this copy of {@code table}, or of its changelog, is still wanted. */
  public boolean copying(TableId table, Copy.Running copy) {
    return tables.get(table) instanceof Entry.Live entry
        && (entry.copy().equals(copy) || entry.changelogCopy().equals(copy));
  }

  /** Whether the changelog's copy of this id still needs its stage. */
  public boolean stages(String copy) {
    return live.stream()
        .map(Entry.Live::changelogCopy)
        .anyMatch(it -> it.underWay().equals(Optional.of(copy)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Catalog that
        && selection.equals(that.selection)
        && dates.equals(that.dates)
        && agenda.equals(that.agenda)
        && applied.equals(that.applied)
        && outdated.equals(that.outdated)
        && tables.equals(that.tables);
  }

  @Override
  public int hashCode() {
    return Objects.hash(selection, dates, tables, agenda, applied, outdated);
  }
}
