package dev.baton.node.clickhouse.ddl;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.ReplicatedSettings;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Sharing;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.Tenant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the DDL plan of one amendment. It only reads from ClickHouse. */
public final class DdlPlanner {
  static final String WINDOW_SETTING =
      "non_replicated_deduplication_window = " + Deduplication.WINDOW;

  private final String cluster;
  private final Sharing sharing;
  private final ServerGroup group;
  private final TargetTables targets;
  private final PreviousWriter previousWriter;
  private final Set<TableId> settle = new TreeSet<>();
  private final List<DdlStep> steps = new ArrayList<>();
  private final List<Problem> warnings = new ArrayList<>();
  private final Supplier<PlannedSchema> schema;
  private final DroppedTuning tuning;
  private final ShardPlanner shards;
  private final Map<TableId, Optional<Version>> floors = new HashMap<>();

  /** Of the merged targets that it changes: their last markers, and which of them it creates. */
  private final Map<TableId, Marker> markers = new HashMap<>();

  private final Set<TableId> created = new HashSet<>();

  /** By queue, the steps that wait for other sources' plans; and the queues that need theirs. */
  private final ListMultimap<TableId, DdlStep> follows = ArrayListMultimap.create();

  private final Set<TableId> following = new TreeSet<>();
  private boolean hasRead;

  /** For targets that no catalog names yet. */
  public DdlPlanner(
      String cluster, ServerGroup group, TargetTables targets, PreviousWriter previousWriter) {
    this(
        cluster,
        Sharing.NONE,
        group,
        targets,
        previousWriter,
        () -> new PlannedSchema(group),
        target -> Optional.empty());
  }

  DdlPlanner(
      String cluster,
      Sharing sharing,
      ServerGroup group,
      TargetTables targets,
      PreviousWriter previousWriter,
      Supplier<PlannedSchema> schema,
      Function<TableId, Optional<TableId>> tuningNames) {
    this.tuning = new DroppedTuning(this, tuningNames);
    this.cluster = cluster;
    this.sharing = sharing;
    this.shards = new ShardPlanner(this, group);
    this.schema = Suppliers.memoize(schema::get);
    this.previousWriter = previousWriter;
    this.group = group;
    this.targets = targets;
  }

  public DdlPlan ddlPlan() {
    List<DdlStep> all =
        Stream.concat(
                following.stream().flatMap(queue -> follows.get(queue).stream()), steps.stream())
            .toList();
    return all.isEmpty() ? DdlPlan.NONE : new DdlPlan(List.copyOf(settle), all, sharing.turn(), 0);
  }

  public Sharing sharing() {
    return sharing;
  }

  /** Whether anything in it rests on what the targets are like. */
  public boolean restsOnTargets() {
    return hasRead || ddlPlan().hasSteps();
  }

  /** Takes a queue's targets to be as these plans of other sources will leave them. */
  public void expect(TableId queue, List<DdlPlan> plans) {
    List<DdlStep> theirs =
        DdlPlan.of(plans).steps().stream().filter(step -> step.sources().contains(queue)).toList();
    DdlPlan.placements(theirs)
        .forEach(
            (name, it) -> {
              expect(name, it.marker());
              if (!(it.step() instanceof DdlStep.Create create && create.view())) {
                follows.put(queue, new DdlStep.Follow(queue, name, it.marker()));
              }
            });
    if (!follows.containsKey(queue)) {
      follows.put(queue, new DdlStep.Follow(queue, theirs.get(0).names().get(0), Marker.NONE));
    }
  }

  /** Takes a target to have a marker that another source gave it. */
  public void expect(TableId name, Marker marker) {
    markers.put(name, marker);
  }

  /** Has a queue's rows wait for the plans that it expects, if any. */
  public void follow(TableId queue) {
    following.add(queue);
  }

  /** Whether a target has rows of this table of this source. */
  public boolean holdsRowsOf(TableId table, TableId target) {
    String column = schema().table(target).flatMap(it -> it.sourceColumn(Set.of())).orElse(null);
    return column != null
        && schema().server().has(target)
        && holds(target, TargetTables.rowsOf(Tenant.of(sharing.prefix(), table, target, column)));
  }

  /** Whether any shard has a row that meets a condition. */
  boolean holds(TableId target, String condition) {
    return shards.holders(target).stream()
        .anyMatch(server -> TargetTables.holds(server, target, condition));
  }

  ShardPlanner shards() {
    return shards;
  }

  /** Gives, whenever it is called, a table as the steps that are added from now on leave it. */
  Supplier<ExistingTarget> track(ExistingTarget table) {
    int from = steps.size();
    return () -> {
      Map<TableId, ExistingTarget> tables = new HashMap<>(Map.of(table.id(), table));
      DeferredDdlForecast.apply(steps.subList(from, steps.size()), tables);
      return Objects.requireNonNull(tables.get(table.id()));
    };
  }

  /** The views that this plan leaves wrong or idle, which only their owner can fix. */
  public List<Problem> warnings() {
    return List.copyOf(warnings);
  }

  public TablePlanner tablePlanner() {
    return new TablePlanner(this, group);
  }

  public RemovalPlanner removals() {
    return new RemovalPlanner(this);
  }

  public boolean hasViews(TableId name) {
    return !schema().views(name).isEmpty();
  }

  /**
   * Whether the table of this name is a merged target. {@code ofSource} are the columns of a table
   * for it.
   */
  public boolean isMerged(TableId name, Set<String> ofSource) {
    return schema().table(name).flatMap(it -> it.sourceColumn(ofSource)).isPresent();
  }

  /** The table whose rows a target that is not merged has, if its name does not tell. */
  public Optional<TableId> sourceOf(TableId name) {
    return schema().table(name).flatMap(it -> it.notes().source());
  }

  /**
   * A merged target's layout with the marker that this plan leaves, whichever of its tables changed
   * it.
   */
  public Layout current(Layout layout) {
    Marker marker = markers.get(layout.target());
    return marker == null ? layout : layout.with(marker);
  }

  /** Whether this cluster has written the table of that name. */
  public boolean isOwn(TableId name) {
    return schema()
        .table(name)
        .filter(
            it ->
                it.owner().isPresent()
                    ? it.claimedFrom(cluster, name).isEmpty()
                    : it.marker().exists())
        .isPresent();
  }

  /** Names this cluster in a target that names none, and records its history if that is given. */
  public Layout claim(TableId source, Layout layout, @Nullable Version history) {
    ExistingTarget found = schema().table(layout.target()).orElse(null);
    if (found == null || found.owner().isPresent() || !found.marker().equals(layout.marker())) {
      return layout;
    }
    List<String> clauses = new ArrayList<>(TargetNote.OWNER.set(found.statement(), cluster));
    if (history != null) {
      clauses.addAll(TargetNote.HISTORY.set(found.statement(), history));
    }
    return alter(source, layout, clauses).withHistory(history);
  }

  /** Rebuilds a target with the rows of a staging table added, which no view sees. */
  public Layout merge(TableId source, Layout layout, StagingTable stage) {
    return replace(
        source,
        layout,
        CreateStatement.of(table(source, layout).statement()),
        new StagedRows(stage, layout).merged(),
        stage);
  }

  /**
   * Puts a table of this definition in a target's place, with the rows that {@code fill} gives it.
   */
  Layout replace(
      TableId source,
      Layout layout,
      CreateStatement statement,
      String fill,
      @Nullable StagingTable reads) {
    Marker marker = Marker.fresh();
    settle.add(source);
    add(
        new DdlStep.Create(
            source,
            layout.target(),
            marker,
            false,
            twin(table(source, layout), statement, marker),
            layout.marker(),
            fill,
            false,
            reads,
            null));
    return layout.with(marker);
  }

  /** Throws the table's problem unless the target is as its layout says. */
  ExistingTarget table(TableId source, Layout layout) {
    return schema()
        .table(layout.target())
        .filter(it -> it.marker().equals(layout.marker()))
        .orElseThrow(() -> new ProblemException(TargetTables.replaced(source, layout)));
  }

  /** The columns that the table of this name will have. */
  public Set<String> columns(TableId name) {
    return schema().table(name).map(it -> it.fields().keySet()).orElse(Set.of());
  }

  /** Whether a name will be taken. */
  public boolean exists(TableId name) {
    return schema().table(name).isPresent();
  }

  /** Whether a table says that some of its columns have yet to be filled. */
  public boolean isUnfilled(TableId name) {
    return schema()
        .table(name)
        .filter(it -> it.statement().contains(TargetFix.UNFILLED))
        .isPresent();
  }

  /** Whether a table can be renamed so. None enters or leaves a database that replicates. */
  public boolean canRename(TableId from, TableId to) {
    return from.database().equals(to.database())
        || Stream.of(from, to).noneMatch(it -> Ddl.replicatesDdl(schema().server(), it.database()));
  }

  /** Whether Baton can move the table that has this name. */
  public boolean isMovable(Layout layout) {
    return schema()
        .table(layout.target())
        .filter(it -> it.marker().sameTable(layout.marker()))
        .isPresent();
  }

  /**
   * Renames movable tables, all at once. Each new name is free, or is the old name of another.
   *
   * @param sources their source tables, by the new names
   * @param before the same by the old names
   */
  public void move(List<TableId> sources, List<TableId> before, Map<TableId, TableId> names) {
    List<DdlStep.NameChange> nameChanges = new ArrayList<>();
    List<ExistingTarget> moved = new ArrayList<>();
    names.forEach(
        (from, to) -> {
          ExistingTarget table = schema().table(from).orElseThrow();
          nameChanges.add(new DdlStep.NameChange(table.marker(), from, to));
          moved.add(table.as(to, table.marker()));
        });
    List<DdlStep> afterwards = new ArrayList<>();
    for (TableId first : names.keySet()) {
      if (names.containsValue(first)) {
        continue;
      }
      TableId last = first;
      boolean viewed = false;
      for (TableId next = names.get(last); next != null; next = names.get(last)) {
        viewed |= !schema().views(last).isEmpty();
        last = next;
      }
      ExistingTarget leaving = schema().table(first).orElseThrow();
      schema().remove(first);
      // Only an exchange leaves views working, so an empty twin closes the chain to a ring.
      if (viewed) {
        Marker twin = Marker.fresh();
        add(
            DdlStep.Create.table(
                sources.get(0),
                last,
                twin,
                twin(leaving, CreateStatement.of(leaving.statement()), twin)));
        nameChanges.add(new DdlStep.NameChange(twin, last, first));
        if (schema().views(first).isEmpty()) {
          afterwards.add(new DdlStep.Retire(sources.get(0), first, twin, false));
        } else {
          moved.add(leaving.as(first, twin));
        }
      }
    }
    moved.forEach(schema()::put);
    settle.addAll(before);
    add(new DdlStep.Move(sources, nameChanges));
    afterwards.forEach(this::add);
  }

  public void publish(TableId source, Layout layout, StagingTable stage, int slice) {
    add(new DdlStep.Publish(source, layout, stage, slice));
  }

  String cluster() {
    return cluster;
  }

  /** The definition of another table with this one's engine. */
  String twin(ExistingTarget table, CreateStatement statement, Marker marker) {
    String family = table.engine().replaceFirst("^(Replicated|Shared)", "");
    return statement.definition(marker, engine(family, table.id(), marker, table.engineColumns()));
  }

  /**
   * A merged target is planned once for each of its tables, and each plan must see the earlier
   * ones.
   */
  void add(DdlStep step) {
    steps.add(step);
    if (Tenant.isQueue(step.sources().get(0))) {
      follow(step.sources().get(0));
      schema().foresee(step);
      DdlPlan.placements(List.of(step)).forEach((name, it) -> markers.put(name, it.marker()));
      if (step instanceof DdlStep.Create create && create.makesEmpty()) {
        created.add(create.target());
      }
    }
  }

  /** Whether it creates this merged target. */
  boolean isNew(TableId name) {
    return created.contains(name);
  }

  /** As {@link TargetTables#floor}, for all rows of a target. */
  Optional<Version> floor(Layout layout) {
    return floors.computeIfAbsent(
        layout.target(),
        name ->
            shards.holders(name).stream()
                .map(
                    server ->
                        (server.topology().shard() == 1
                                ? targets
                                : new TargetTables(group.shardOf(server)))
                            .floor(layout.with(Mapping.PLAIN)))
                .reduce((one, other) -> one.flatMap(a -> other.map(b -> a.isBefore(b) ? b : a)))
                .orElseThrow());
  }

  DroppedTuning tuning() {
    return tuning;
  }

  /** Has the plan wait for the inserts of this queue. */
  public void settle(TableId source) {
    settle.add(source);
  }

  void warn(TableId source, String what, String fix) {
    warnings.add(new Problem(Code.VIEW_OUTDATED, source, what, fix));
  }

  Layout alter(TableId source, Layout layout, List<String> clauses) {
    settle.add(source);
    add(
        new DdlStep.Alter(
            source, layout.target(), layout.marker(), layout.marker().next(), clauses));
    return layout.with(layout.marker().next());
  }

  PreviousWriter previousWriter() {
    return previousWriter;
  }

  ExistingTarget mark(TableId source, ExistingTarget table) {
    return mark(source, table, List.of());
  }

  /** The clauses take effect with the marker or not at all. */
  ExistingTarget mark(TableId source, ExistingTarget table, List<String> clauses) {

    Marker marker = Marker.fresh();
    List<String> all = new ArrayList<>(clauses);
    boolean claims = !table.owner().equals(Optional.of(cluster)) && !table.isView();
    if (claims) {
      all.addAll(TargetNote.OWNER.set(table.statement(), cluster));
    }
    add(new DdlStep.Alter(source, table.id(), table.marker(), marker, all));
    ExistingTarget marked = table.as(table.id(), marker);
    return claims ? marked.with(TargetNote.OWNER, cluster) : marked;
  }

  /** With the settings by which a new table on these servers knows a repeated insert. */
  CreateStatement withSettings(CreateStatement statement) {
    Server server = schema().server();
    String own = statement.clause(CreateStatement.SETTINGS);
    if (!server.capabilities().replicates()) {
      return Deduplication.PLAIN.windowIn(own).orElse(0) < Deduplication.WINDOW
          ? statement.withSetting(WINDOW_SETTING)
          : statement;
    }
    // A replica of an older version would refuse a setting that it does not know.
    Set<ReplicatedSettings> known =
        ReplicatedSettings.ALL.stream()
            .filter(
                setting ->
                    group.known().stream().allMatch(it -> setting.valueIn(it, "").isPresent()))
            .collect(Collectors.toSet());
    CreateStatement next = statement;
    for (String setting : ReplicatedSettings.lacking(known, server, own)) {
      next = next.withSetting(setting);
    }
    return next;
  }

  /** A table keeps its path in Keeper when it is renamed, so the name alone would not be unique. */
  String engine(String family, TableId name, Marker marker, List<String> columns) {
    TableId path = new TableId(name.database(), name.table() + "-" + marker.table());
    return group.ddl().engine(schema().server(), family, path, columns);
  }

  PlannedSchema schema() {
    hasRead = true;
    return schema.get();
  }
}
