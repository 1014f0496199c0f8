package dev.baton.node.pipeline.catalog;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.DeferredPlan;
import dev.baton.node.catalog.Peers;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableLifecycle;
import dev.baton.node.catalog.TableLifecycle.Completed;
import dev.baton.node.catalog.TableLifecycle.Event;
import dev.baton.node.catalog.TableLifecycle.Failed;
import dev.baton.node.catalog.TableLifecycle.Outdated;
import dev.baton.node.catalog.TableLifecycle.Part;
import dev.baton.node.catalog.TableLifecycle.Started;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.codec.DateRange;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.TableRules;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.Marker;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An uncommitted change of the catalog, with the position and version counter that go with it. */
public final class CatalogEdit {

  private final DateRange dates;
  private final Map<TableId, TableState> tables = new TreeMap<>();

  /** For each target, view and queue, the live tables that have it. */
  private final SetMultimap<TableId, TableId> writers = LinkedHashMultimap.create();

  private final SetMultimap<TableId, TableId> queues = LinkedHashMultimap.create();
  private final Source source;
  private final Peers peers;

  private final DdlPlanner planner;
  private final Set<String> outdated;
  private final Set<TableId> discarded = new HashSet<>();
  private final Map<List<String>, String> ahead = new HashMap<>();
  private final CaptureConfig firstCapture;
  private Backlogs backlogs;
  private CaptureConfig capture;
  private Position position;
  private Version version;
  private String applied;
  private @Nullable SourceLookup lookup;
  private boolean asksSource = true;
  private long commitMicros = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());

  /** {@code planning} is given the deferred plans, as they are when it first asks. */
  public CatalogEdit(
      Mark mark,
      Catalog catalog,
      Peers peers,
      Source source,
      Function<Supplier<List<DdlPlan>>, DdlPlanner> planning) {
    this.source = source;
    this.peers = peers;
    this.backlogs = catalog.queue(mark.version());
    this.dates = catalog.dates();
    catalog.tables().values().forEach(this::put);
    this.capture = catalog.capture();
    this.firstCapture = capture;
    this.applied = catalog.applied();
    this.outdated = new TreeSet<>(catalog.outdated());
    this.position = mark.position();
    this.version = mark.version();
    this.planner = planning.apply(() -> backlogs.plans().stream().map(DeferredPlan::plan).toList());
  }

  public Position position() {
    return position;
  }

  public Version version() {
    return version;
  }

  public CaptureConfig capture() {
    return capture;
  }

  /** As they were before this edit. */
  TableRules rulesSoFar(TableId table) {
    return firstCapture.rulesOf(table);
  }

  public DdlPlanner planner() {
    return planner;
  }

  public Catalog catalog() {
    List<String> stillUnderWay =
        outdated.isEmpty()
            ? List.of()
            : tables.values().stream()
                .flatMap(
                    entry ->
                        entry instanceof TableState.Live live
                            ? Stream.of(live.snapshot(), live.changelogSnapshot())
                            : Stream.empty())
                .flatMap(snapshot -> snapshot.underWay().stream())
                .filter(outdated::contains)
                .toList();
    return new Catalog(
        capture,
        dates,
        Maps.transformValues(tables, it -> it instanceof TableState.Live live ? current(live) : it),
        planner.ddlPlan().on(capture.shards()),
        backlogs,
        applied,
        stillUnderWay);
  }

  public @Nullable TableState entry(TableId table) {
    TableState entry = tables.get(table);
    return entry instanceof TableState.Live live ? current(live) : entry;
  }

  /**
   * With the markers that the plan has given its merged targets, through whichever of their tables.
   */
  TableState.Live current(TableState.Live live) {
    return live.merged() ? live.withLayouts(planner::current) : live;
  }

  /** The live tables that are written to a target. */
  Stream<TableState.Live> writers(TableId target) {
    return writers.get(target).stream()
        .map(table -> (TableState.Live) Objects.requireNonNull(entry(table)));
  }

  /** Those, and then the other sources', with the markers that all plans will leave. */
  Stream<TableState.Live> allWriters(TableId target) {
    return Stream.concat(writers(target), peers.writers(target).stream().map(this::current));
  }

  Peers peers() {
    return peers;
  }

  /** The marker that the other sources know a target by. */
  Optional<Marker> sharedMarker(TableId target) {
    return planner.sharing().marker().apply(target);
  }

  /** Whether any table for this target, live or not, has its old rows kept there. */
  boolean archivesInto(TableId target) {
    return tables.keySet().stream()
        .anyMatch(it -> capture.target(it).equals(target) && capture.archives(it));
  }

  public boolean isWritten(TableId target) {
    return writers.containsKey(target);
  }

  /** The live tables that the work in these queues is for. */
  public List<TableId> liveIn(Collection<TableId> names) {
    return names.stream()
        .flatMap(
            name ->
                tables.get(name) instanceof TableState.Live
                    ? Stream.of(name)
                    : queues.get(name).stream())
        .distinct()
        .toList();
  }

  /** Plans with the collations that the catalog has, so that this work needs no MySQL. */
  void withoutSource(Runnable work) {
    asksSource = false;
    work.run();
    asksSource = true;
  }

  /** Those of a table's text columns, as MySQL has them now. */
  Map<String, String> collations(TableId table) {
    if (!asksSource) {
      return Map.of();
    }
    if (lookup == null) {
      lookup = source.lookup(source.touchedAt(position));
    }
    return lookup.collations(table);
  }

  public void put(TableState entry) {
    remove(entry.id());
    tables.put(entry.id(), entry);
    if (entry instanceof TableState.Live live) {
      live.layouts().forEach(layout -> writers.put(layout.target(), live.id()));
      queues.put(live.queue(), live.id());
    }
  }

  public void remove(TableId table) {
    if (tables.remove(table) instanceof TableState.Live live) {
      live.layouts().forEach(layout -> writers.remove(layout.target(), table));
      queues.remove(live.queue(), table);
    }
  }

  public Backlogs backlogs() {
    return backlogs;
  }

  void changeBacklogs(UnaryOperator<Backlogs> change) {
    backlogs = change.apply(backlogs);
  }

  /** Gives up all that these tables have in the spool. The caller makes up for it. */
  public void discardBlocks(Set<TableId> sources) {
    discarded.addAll(sources);
    backlogs = backlogs.withoutBlocksOf(sources);
  }

  Set<TableId> discarded() {
    return discarded;
  }

  /** Takes over what the ledger lists as spooled, once all earlier batches are committed. */
  void addSpooled(Map<TableId, Spooled> blocks) {
    backlogs =
        backlogs.spool(Maps.filterKeys(blocks, table -> !discarded.contains(table)), version);
  }

  /** Leaves the source's comments out of the definitions. */
  void forgetComments() {
    tables.replaceAll(
        (table, entry) -> {
          if (entry instanceof TableState.Shadow shadow) {
            return new TableState.Shadow(shadow.definition().withoutComments(), shadow.since());
          }
          return entry instanceof TableState.Live live
              ? live.with(live.definition().withoutComments())
              : entry;
        });
  }

  /** When MySQL committed the DDL that it follows; without any, when it was begun. */
  public long commitMicros() {
    return commitMicros;
  }

  public void committedAt(long micros) {
    commitMicros = micros;
  }

  public void moveTo(Position next) {
    position = next;
  }

  /** Goes to a position that has nothing to do with the last, where any DDL is news. */
  public void jumpTo(Position next) {
    position = next;
    applied = "";
  }

  /** Notes that the catalog is as it must be after this DDL, which the position has yet to pass. */
  public void apply(TransactionId transaction) {
    SourcePosition ahead = source.parse(applied).minus(source.parse(position.complete()));
    applied = ahead.with(transaction).toString();
  }

  /** Those of some transactions that the position has yet to pass. Each table stores such a set. */
  String ahead(String transactions) {
    return ahead.computeIfAbsent(
        List.of(transactions, position.complete()),
        key -> source.parse(transactions).minus(source.parse(position.complete())).toString());
  }

  public void raiseTo(Version floor) {
    if (version.isBefore(floor)) {
      version = floor;
    }
  }

  /** Raises the counter, and gives a version that lies above all rows so far, copied ones too. */
  public Version raise() {
    version = version.next();
    return version;
  }

  /**
   * Changes what is known of excluded tables and columns. The caller deals with the tables that
   * this concerns.
   */
  public void inherit(CaptureConfig next) {
    capture = next;
  }

  /** Changes the filters, and forgets the tables that they no longer capture. */
  void select(CaptureConfig next) {
    capture = next;
    tables.keySet().stream().filter(table -> !next.captures(table)).toList().forEach(this::remove);
  }

  /** Moves a table on in its life cycle. */
  public void on(TableId table, Part part, Event event) {
    Optional.ofNullable(TableLifecycle.next(tables.get(table), part, event)).ifPresent(this::put);
  }

  /** The same, for whichever of its snapshots is at {@code state}. */
  void on(TableId table, SnapshotState state, Event event) {
    if (tables.get(table) instanceof TableState.Live live) {
      if (live.snapshot().equals(state)) {
        on(table, Part.ROWS, event);
      }
      if (live.changelogSnapshot().equals(state)) {
        on(table, Part.CHANGELOG, event);
      }
    }
  }

  public void halt(Problem problem) {
    TableId table = Objects.requireNonNull(problem.table());
    if (capture.captures(table)) {
      on(table, Part.BOTH, new Failed(problem));
    }
  }

  /** Requests each of a live table's snapshots, to start once the stream is past {@code after}. */
  public void requestSnapshot(TableId table, String after) {
    on(table, Part.BOTH, new Outdated(ahead(after)));
  }

  /** As {@link #requestSnapshot}, but a snapshot under way gets to finish first. */
  public void requestNextSnapshot(TableState.Live live, String after) {
    for (SnapshotState snapshot : live.snapshots().values()) {
      snapshot
          .underWay()
          .ifPresentOrElse(outdated::add, () -> on(live.id(), snapshot, new Outdated(after)));
    }
  }

  /** The end of a snapshot that has run its course. */
  Completed completed(String snapshot) {
    return new Completed(
        Optional.of(position.complete()).filter(now -> outdated.contains(snapshot)));
  }

  /**
   * Starts the pending snapshots that the position has caught up with. The counter is raised first,
   * so that all older rows, those of an abandoned snapshot too, lie below the start.
   */
  void startDueSnapshots(SnapshotPacing pacing) {
    // Their targets may not be there yet.
    if (planner.ddlPlan().hasSteps()) {
      return;
    }
    SourcePosition complete = source.parse(position.complete());
    Predicate<SnapshotState> due =
        snapshot ->
            snapshot instanceof SnapshotState.Pending requested
                && complete.includes(source.parse(requested.after()));
    // The odd version below it is free for the tombstones of a staged snapshot.
    Version start = version.next().next();
    for (TableState.Live live : catalog().live()) {
      if (backlogs.has(live.queue())) {
        continue;
      }
      if (due.test(live.snapshot()) && pacing.start(live.id(), live.layout().target())) {
        raiseTo(start);
        on(live.id(), Part.ROWS, new Started(start));
      }
      Changelog changelog = live.changelog();
      if (changelog != null
          && due.test(changelog.snapshot())
          && pacing.start(live.id(), changelog.layout().target())) {
        raiseTo(start);
        on(live.id(), Part.CHANGELOG, new Started(start));
      }
    }
  }
}
