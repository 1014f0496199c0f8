package dev.baton.node.catalog;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.DateRange;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.RowRetention;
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

/**
 * The replicated state of all tables: everything that decides the bytes of a block, such as
 * definitions and target layouts, and the snapshots that are pending.
 */
public final class Catalog {
  private final CaptureConfig capture;
  private final DateRange dates;
  private final Map<TableId, TableState> tables;
  private final DdlPlan ddlPlan;
  private final Backlogs backlogs;
  private final String applied;
  private final List<String> outdated;
  private final List<TableState.Live> live;
  private final Set<SnapshotState> waiting;
  private final ListMultimap<TableId, TableId> queues;
  private final Set<TableId> altering;

  public Catalog(CaptureConfig capture, DateRange dates, Map<TableId, TableState> tables) {
    this(capture, dates, tables, DdlPlan.NONE, Backlogs.NONE, "", List.of());
  }

  public Catalog(
      CaptureConfig capture,
      DateRange dates,
      Map<TableId, TableState> tables,
      DdlPlan ddlPlan,
      Backlogs backlogs,
      String applied,
      List<String> outdated) {
    this.outdated = List.copyOf(outdated);
    this.ddlPlan = ddlPlan;
    this.backlogs = backlogs;
    this.applied = applied;
    this.capture = capture;
    this.dates = dates;
    this.tables = Collections.unmodifiableSortedMap(new TreeMap<>(tables));
    this.live =
        this.tables.values().stream()
            .filter(TableState.Live.class::isInstance)
            .map(TableState.Live.class::cast)
            .toList();
    this.queues = ArrayListMultimap.create();
    live.forEach(entry -> queues.put(entry.queue(), entry.id()));
    this.altering =
        Stream.concat(Stream.of(ddlPlan), backlogs.plans().stream().map(DeferredPlan::plan))
            .flatMap(
                plan ->
                    Stream.concat(plan.placements().keySet().stream(), plan.followed().stream()))
            .collect(Collectors.toSet());
    this.waiting =
        live.stream()
            .flatMap(entry -> Stream.of(entry.snapshot(), entry.changelogSnapshot()))
            .filter(
                snapshot ->
                    snapshot instanceof SnapshotState.Pending
                        || snapshot instanceof SnapshotState.Publishing)
            .collect(Collectors.toUnmodifiableSet());
  }

  /** The snapshots that wait for the stream, which asks after each transaction. */
  public Set<SnapshotState> waitingSnapshots() {
    return waiting;
  }

  public CaptureConfig capture() {
    return capture;
  }

  /** On how many shards its targets are. */
  public int shards() {
    return capture.shards().count();
  }

  public RowRetention retention(TableId table) {
    return RowRetention.of(capture, table);
  }

  /** As {@link TableState.Live#queue}, for any name. */
  public TableId queueOf(TableId table) {
    return tables.get(table) instanceof TableState.Live entry ? entry.queue() : table;
  }

  /** Whether a plan has yet to give a target the marker that its layouts have. */
  public boolean awaitsPlan(TableId target) {
    return altering.contains(target);
  }

  public DateRange dates() {
    return dates;
  }

  public Map<TableId, TableState> tables() {
    return tables;
  }

  /** The plan that the stream waits for. The next amendment clears it, or defers it. */
  public DdlPlan ddlPlan() {
    return ddlPlan;
  }

  public Backlogs backlogs() {
    return backlogs;
  }

  /**
   * All work that is to do, its own plan included, if it was committed with the counter {@code at}.
   */
  public Backlogs queue(Version at) {
    return backlogs.defer(ddlPlan, at);
  }

  /** The GTIDs of DDL that is in here already, though the position may not have passed it. */
  public String applied() {
    return applied;
  }

  /**
   * The ids of snapshots under way that may have missed a change, and so are followed by another.
   */
  public List<String> outdated() {
    return outdated;
  }

  /** The layouts of all tables and views that Baton keeps. */
  public List<Layout> layouts() {
    return live.stream().flatMap(entry -> entry.layouts().stream()).toList();
  }

  public List<TableState.Live> live() {
    return live;
  }

  public List<Problem> problems() {
    return tables.values().stream()
        .filter(TableState.Halted.class::isInstance)
        .map(entry -> ((TableState.Halted) entry).problem())
        .toList();
  }

  /** The live tables that the work in a queue leads to, through any renames. */
  public List<TableId> presentNames(TableId table) {
    return backlogs.joinedWith(table).stream()
        .flatMap(
            name ->
                tables.get(name) instanceof TableState.Live
                    ? Stream.of(name)
                    : queues.get(name).stream())
        .distinct()
        .toList();
  }

  /** The same; or the table itself, if it leads to none. */
  public List<TableId> namesToShow(TableId table) {
    List<TableId> present = presentNames(table);
    return present.isEmpty() ? List.of(table) : present;
  }

  /** The tables that take rows. */
  public Set<TableId> targets() {
    return live.stream()
        .flatMap(entry -> entry.written().stream())
        .map(Layout::target)
        .collect(Collectors.toSet());
  }

  public boolean hasPendingDdlOrSnapshots() {
    return ddlPlan.hasSteps() || live.stream().anyMatch(TableState.Live::needsSnapshot);
  }

  /** Whether this snapshot of {@code table}, or of its changelog, is still wanted. */
  public boolean wantsSnapshot(TableId table, SnapshotState.Running snapshot) {
    return tables.get(table) instanceof TableState.Live entry
        && (entry.snapshot().equals(snapshot) || entry.changelogSnapshot().equals(snapshot));
  }

  /**
   * Whether the snapshot of this id, or a plan that is queued, may still need its staging table.
   */
  public boolean stages(String snapshot) {
    return !backlogs.plans().isEmpty()
        || live.stream()
            .flatMap(entry -> entry.snapshots().values().stream())
            .anyMatch(it -> it.underWay().equals(Optional.of(snapshot)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Catalog that
        && capture.equals(that.capture)
        && dates.equals(that.dates)
        && ddlPlan.equals(that.ddlPlan)
        && backlogs.equals(that.backlogs)
        && applied.equals(that.applied)
        && outdated.equals(that.outdated)
        && tables.equals(that.tables);
  }

  @Override
  public int hashCode() {
    return Objects.hash(capture, dates, tables, ddlPlan, backlogs, applied, outdated);
  }
}
