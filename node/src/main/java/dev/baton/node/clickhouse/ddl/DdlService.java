package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ShardAdvice;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.config.Shards;
import dev.baton.node.config.StreamName;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Sharing;
import dev.baton.node.util.Parallel;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes and runs DDL plans. It is the first shard's, and has one for each other. */
public final class DdlService {

  private final ServerGroup group;
  private final TargetTables targets;
  private final Sink sink;
  private final StreamName stream;
  private final WorkingTables working;
  private final Supplier<Ledger> ledger;
  private final PreviousWriter previousWriter;
  private final Set<TableId> ownTables;
  private final ReplicaSchemaSync sync;
  private final UnlistedHosts unlisted;
  private final RenameLock lock = new RenameLock();
  private final String database;

  /** Those of the other shards, by their numbers. */
  private final Map<Integer, DdlService> others = new ConcurrentHashMap<>();

  /**
   * Keeps its working tables in {@code database}, unless a target can't be renamed into it.
   *
   * @param ownTables those of Baton's replicated tables that are on the same servers
   * @param ledger reads it afresh
   */
  public DdlService(
      StreamName stream,
      ServerGroup group,
      TargetTables targets,
      Sink sink,
      String database,
      Set<TableId> ownTables,
      Supplier<Ledger> ledger,
      PreviousWriter previousWriter) {
    this.previousWriter = previousWriter;
    this.database = database;
    this.group = group;
    this.stream = stream;
    this.targets = targets;
    this.sink = sink;
    this.working = new WorkingTables(stream.toString(), database, group, this::confirm);
    this.ledger = ledger;
    this.ownTables = ownTables;
    this.sync = new ReplicaSchemaSync(this);
    this.unlisted = new UnlistedHosts(group);
  }

  /** Counts from 1. */
  public DdlService shard(int number) {
    ServerGroup shard = group.shard(number);
    return number == 1
        ? this
        : others.computeIfAbsent(
            number,
            it ->
                new DdlService(
                    stream,
                    shard,
                    new TargetTables(shard),
                    sink.on(shard),
                    database,
                    Set.of(),
                    ledger,
                    previousWriter));
  }

  /** Of the first so many shards. */
  public List<DdlService> shards(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(this::shard).toList();
  }

  /** As {@link ServerGroup#reachableShards}, among the first so many. */
  public List<DdlService> reachableShards(int count) {
    return group.reachableShards().stream()
        .filter(it -> it.number() <= count)
        .map(it -> shard(it.number()))
        .toList();
  }

  /** As {@link ShardAdvice#of}. */
  public ShardAdvice shardAdvice(Shards now, Supplier<Set<TableId>> written) {
    return ShardAdvice.of(group, now, written);
  }

  /** As {@link ShardAdvice#first}. */
  public Shards firstShards() {
    return ShardAdvice.first(group);
  }

  public Sink sink() {
    return sink;
  }

  public TargetTables targets() {
    return targets;
  }

  /**
   * Begins a plan for targets that are as {@code layouts} gives them, once the deferred plans have
   * run.
   */
  public DdlPlanner plan(
      Supplier<List<Layout>> layouts,
      Supplier<List<DdlPlan>> deferred,
      Sharing sharing,
      Supplier<Ledger> under) {
    return new DdlPlanner(
        cluster(),
        sharing,
        group,
        targets,
        previousWriter,
        () -> {
          DdlPlan earlier = DdlPlan.of(sharing.before(deferred.get()));
          Map<TableId, Marker> wanted = withOwnTables(layouts.get());
          Server server =
              group.replicates()
                  ? sync.reference(wanted, earlier.names(), under.get())
                  : group.active();
          return new PlannedSchema(
              group,
              server,
              name ->
                  Optional.ofNullable(wanted.get(name))
                      .or(() -> sharing.marker().apply(name))
                      .orElse(Marker.NONE),
              earlier.steps(),
              lock);
        },
        target -> Optional.of(working.tuning(target)));
  }

  /**
   * Runs what is left of a plan, on every server that can be reached. A fault that may pass is
   * thrown.
   *
   * @param ledger as this leader last wrote it
   * @return what ClickHouse refused for good, by source table
   */
  public Map<TableId, Problem> run(DdlPlan plan, Supplier<Ledger> ledger)
      throws InterruptedException {
    List<DdlService> shards = shards(Math.max(1, plan.shards()));
    Map<TableId, Problem> refused =
        new PlanRun(plan, shards.stream().map(it -> it.executor(ledger)).toList()).run();
    Map<TableId, DdlPlan.Placement> placed = plan.placements();
    placed.values().removeIf(it -> refused.keySet().containsAll(it.step().sources()));
    Map<TableId, Marker> markers = Maps.transformValues(placed, DdlPlan.Placement::marker);
    for (TableId name :
        Iterables.concat(Parallel.map(shards, it -> it.misplaced(markers, ledger.get())))) {
      DdlPlan.Placement lost = Objects.requireNonNull(placed.get(name));
      lost.step()
          .sources()
          .forEach(
              source -> refused.put(source, TargetTables.replaced(source, name, lost.marker())));
    }
    if (plan.shards() > 0 && !plan.reshaped().isEmpty()) {
      Parallel.each(
          shards,
          it ->
              () ->
                  new DistributedTables(it.group)
                      .follow(plan.names(), refused.isEmpty() ? markers : Map.of()));
    }
    return refused;
  }

  private DdlExecutor executor(Supplier<Ledger> under) {
    return new DdlExecutor(this, sync.participants(under.get()), targets, sink, under);
  }

  void bring(Map<TableId, Marker> wanted, Ledger under) {
    if (group.replicates() && !wanted.isEmpty()) {
      sync.passAfterPlan(wanted, under);
    }
  }

  /**
   * Brings these tables to the servers that missed them, and gives the names that have theirs
   * nowhere.
   */
  private Set<TableId> misplaced(Map<TableId, Marker> wanted, Ledger under) {
    bring(wanted, under);
    Set<TableId> misplaced = new TreeSet<>(wanted.keySet());
    Set<TableId> taken = new HashSet<>();
    for (Server server : group.healthy()) {
      Map<TableId, Marker> found = TargetTables.markers(server, misplaced);
      misplaced.removeIf(
          name ->
              found
                  .getOrDefault(name, Marker.NONE)
                  .sameTable(wanted.getOrDefault(name, Marker.NONE)));
      taken.addAll(found.keySet());
    }
    for (TableId name : misplaced) {
      if (group.replicates()
          && group.healthy().size() < group.known().size()
          && !taken.contains(name)) {
        throw DdlExecutor.waiting("only a replica that is away can have " + name);
      }
    }
    return misplaced;
  }

  /** Whether a replica has come, or come back, since the last {@link #syncReplicas}. */
  public boolean isSyncDue(Ledger under) {
    return group.replicates() && sync.isDue(under);
  }

  /**
   * Brings Baton's own tables, and all targets but the unsettled, to the replicas that lack them.
   *
   * @param stillWanted whether this leader's catalog still has these layouts and unsettled names
   */
  public void syncReplicas(
      Collection<Layout> layouts, Set<TableId> unsettled, Ledger under, BooleanSupplier stillWanted)
      throws InterruptedException {
    // Not by the catalog id, which each drain of a table that is catching up changes.
    Runnable confirm =
        () -> {
          confirmEpoch(under);
          if (!stillWanted.getAsBoolean()) {
            throw outdated();
          }
        };
    if (group.replicates()) {
      Map<TableId, Marker> wanted = withOwnTables(layouts);
      sync.passWhole(wanted, unsettled, under, confirm);
      unlisted.bring(group.active(), Sets.difference(wanted.keySet(), unsettled), confirm);
    }
    if (layouts.stream().anyMatch(it -> it.sharding().isPresent())) {
      DistributedTables distributed = new DistributedTables(group);
      confirm.run();
      distributed.follow(
          layouts.stream()
              .map(Layout::target)
              .filter(it -> !unsettled.contains(it))
              .distinct()
              .toList(),
          Map.of());
      if (unsettled.isEmpty()) {
        distributed.dropLeftOver();
      }
    }
  }

  /**
   * Gives the tables that the views on these targets write to the deduplication window that they
   * need.
   */
  public void prepareViews(Set<TableId> written) {
    TableSettings.raiseForViews(group, written);
  }

  /** What could not be brought to a replica. */
  public List<Problem> problems() {
    return Stream.concat(Stream.of(this), others.values().stream())
        .flatMap(it -> it.sync.problems().stream())
        .toList();
  }

  public WorkingTables working() {
    return working;
  }

  public ServerGroup group() {
    return group;
  }

  /** Whom its targets name as their writer. */
  String cluster() {
    return stream.owner();
  }

  boolean sharesTargets() {
    return stream.sharesTargets();
  }

  RenameLock lock() {
    return lock;
  }

  /** Throws unless the ledger is still in that epoch and under that catalog id. */
  void confirm(Ledger under) {
    if (!confirmEpoch(under).equals(under.committed().catalogId())) {
      throw outdated();
    }
  }

  /** Throws unless the ledger is still in that epoch, and gives its catalog id. */
  CatalogId confirmEpoch(Ledger under) {
    Ledger now = ledger.get();
    if (!now.epoch().equals(under.epoch())) {
      throw outdated();
    }
    return now.committed().catalogId();
  }

  private static ProblemException outdated() {
    return new ProblemException(
        Code.LEDGER_UNREACHABLE,
        "the ledger does not read as this node last wrote it",
        "Baton keeps trying, unless another node leads now.");
  }

  private Map<TableId, Marker> withOwnTables(Collection<Layout> layouts) {
    Map<TableId, Marker> wanted = new LinkedHashMap<>();
    ownTables.forEach(table -> wanted.put(table, Marker.NONE));
    layouts.forEach(layout -> wanted.put(layout.target(), layout.marker()));
    return wanted;
  }
}
