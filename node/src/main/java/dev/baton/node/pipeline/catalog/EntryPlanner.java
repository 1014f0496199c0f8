package dev.baton.node.pipeline.catalog;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.ColumnLineage;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.clickhouse.ddl.TablePlanner;
import dev.baton.node.clickhouse.ddl.TablePlanner.PlannedTarget;
import dev.baton.node.clickhouse.ddl.TargetSpec;
import dev.baton.node.clickhouse.ddl.ViewPlanner;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Keep;
import dev.baton.node.pipeline.catalog.TableRegistrar.SourceRows;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Plans all targets of one table, and puts its entry into a {@link CatalogEdit}: live, or else
 * halted.
 */
final class EntryPlanner {
  /**
   * What a table is to become.
   *
   * @param before its entry so far, unless its targets are not known
   * @param exactDates the date columns that have companions
   * @param maybeWrittenByOthers whether other programs may have written its targets
   */
  record Request(
      TableDefinition definition,
      String since,
      TableState.@Nullable Live before,
      ColumnLineage lineage,
      Set<String> exactDates,
      SourceRows rows,
      boolean maybeWrittenByOthers) {
    /** For a live table that stays as it is. */
    static Request renewing(
        TableState.Live live, String since, SourceRows rows, boolean maybeWrittenByOthers) {
      return new Request(
          live.definition(),
          since,
          live,
          ColumnLineage.byName(live.planned(), live.layout(), false),
          live.exactDates(),
          rows,
          maybeWrittenByOthers);
    }
  }

  private final CatalogEdit edit;
  private final DdlPlanner planner;
  private final Supplier<String> executed;

  /** The targets that are merged, or are about to be. */
  private final Set<TableId> merged = new HashSet<>();

  /** {@code executed} gives the transactions that a snapshot requested now must wait for. */
  EntryPlanner(CatalogEdit edit, Supplier<String> executed) {
    this.edit = edit;
    this.planner = edit.planner();
    this.executed = executed;
  }

  void expect(Collection<TableId> tables) {
    merged.addAll(TargetSpecs.shared(tables, edit.capture()));
  }

  /**
   * If that changes a merged target, its other tables are planned again, since their layouts follow
   * from it.
   */
  void plan(Request request) {
    TableId table = request.definition().id();
    TableId target = edit.capture().target(table);
    List<Layout> before =
        edit.writers(target)
            .filter(it -> it.merged() && !it.id().equals(table))
            .limit(1)
            .flatMap(it -> it.written().stream())
            .toList();
    boolean replaced = !before.stream().allMatch(planner::isMovable);
    planAlone(request);
    if (before.stream().anyMatch(layout -> !planner.current(layout).equals(layout))) {
      for (TableId id :
          edit.writers(target).map(TableState::id).filter(id -> !id.equals(table)).toList()) {
        if (edit.entry(id) instanceof TableState.Live other) {
          planAlone(
              replaced
                  ? Request.renewing(
                      other.with(other.layout().refilling()),
                      other.since(),
                      SourceRows.UNKNOWN,
                      false)
                  : Request.renewing(other, other.since(), SourceRows.SAME, false));
        }
      }
    }
  }

  private void planAlone(Request request) {
    TableId table = request.definition().id();
    TableState entry = request.before() == null ? edit.entry(table) : request.before();
    List<String> unfilled = entry == null ? List.of() : entry.unfilled();
    edit.remove(table);
    try {
      edit.put(live(request, request.before() == null ? unfilled : List.of()));
    } catch (ProblemException e) {
      Problem problem = Sink.refusal(table, e).orElseThrow(() -> e);
      if (edit.capture().captures(table)) {
        edit.put(new TableState.Halted(table, problem, unfilled));
      }
    }
  }

  private TableState.Live live(Request request, List<String> stillUnfilled) {
    TableDefinition definition = request.definition();
    TargetSpecs specs = TargetSpecs.of(definition, edit.capture(), request.exactDates());
    TableId target = specs.main().target();
    TableState.Live last =
        Optional.ofNullable(request.before())
            .filter(it -> it.layout().target().equals(target))
            .map(edit::current)
            .orElse(null);
    Changelog lastLog = last == null ? null : last.changelog();
    // A changelog that stopped would freeze its views without a word.
    boolean logs = specs.logged() || (lastLog != null && planner.hasViews(specs.log().target()));
    List<Problem> obstacles =
        specs.obstacles(
            logs,
            Optional.ofNullable(request.before()).map(it -> edit.rulesSoFar(it.id())),
            name -> edit.allWriters(name).findFirst().map(TableState.Live::definition));
    if (!obstacles.isEmpty()) {
      throw new ProblemException(obstacles.get(0));
    }
    specs =
        merging(specs, last)
            .collated(
                () -> edit.collations(definition.id()), request.lineage().mapping().collations());
    planner
        .tablePlanner()
        .requireSameHashes(
            specs.written().get(0),
            request.lineage(),
            () -> edit.capture().archives(definition.id()) || edit.archivesInto(target));
    planner.follow(specs.main().queue());
    if (last != null && !last.queue().equals(specs.main().queue())) {
      planner.settle(last.queue());
    }
    Changelog changelog = logs ? changelog(request, specs, lastLog) : null;
    if (lastLog != null
        && lastLog.past() != null
        && (changelog == null || changelog.past() == null)) {
      planner
          .removals()
          .drop(specs.main().queue(), TargetSpecs.pastOf(target, edit.capture()), false, null);
    }
    if (changelog != null && definition.key().isEmpty()) {
      Layout view = new ViewPlanner(planner, specs.log(), changelog.layout()).current(specs.main());
      return new TableState.Live(
          definition, request.since(), view, new SnapshotState.None(), changelog);
    }
    PlannedTarget planned =
        target(
            request,
            specs.main(),
            last == null || !last.keyed() ? null : last.layout(),
            stillUnfilled);
    if (last != null && !last.keyed() && !logs && !edit.capture().archives(definition.id())) {
      planner.removals().drop(specs.main().queue(), specs.log().target(), false, null);
    }
    return new TableState.Live(
        definition,
        request.since(),
        planned.layout(),
        snapshot(planned, request.rows(), last == null ? null : last.snapshot()),
        changelog);
  }

  /** A target that one other table has to itself is made a merged one first. */
  private TargetSpecs merging(TargetSpecs specs, TableState.@Nullable Live last) {
    TableId target = specs.main().target();
    TableState.Live other = edit.writers(target).findFirst().orElse(null);
    if (planner.sharing().isShared()
        || other != null
        || (last == null ? holdsOthersRows(specs) : last.merged())) {
      merged.add(target);
    }
    if (other != null && !other.merged()) {
      planAlone(Request.renewing(other, other.since(), SourceRows.SAME, false));
    }
    return merged.contains(target)
        ? specs.merged(planner.sharing().prefix(), edit.allWriters(target).toList())
        : specs;
  }

  /** Also those of one table that has halted, or was dropped and is kept. */
  private boolean holdsOthersRows(TargetSpecs specs) {
    TableDefinition table = specs.main().source();
    TableId written = specs.written().get(0).target();
    CaptureConfig capture = edit.capture();
    return planner.isMerged(written, table.columnNames())
        || planner
            .sourceOf(written)
            .filter(
                other ->
                    !other.equals(table.id())
                        && capture.target(other).equals(specs.main().target()))
            .filter(
                other ->
                    edit.entry(other) instanceof TableState.Halted
                        || capture.keeps(other, Keep.DROPS))
            .isPresent();
  }

  private Changelog changelog(Request request, TargetSpecs specs, @Nullable Changelog last) {
    PlannedTarget planned =
        target(request, specs.log(), last == null ? null : last.layout(), List.of());
    return new Changelog(
        planned.layout(),
        snapshot(planned, request.rows(), last == null ? null : last.snapshot()),
        specs.rules().history()
            ? new ViewPlanner(planner, specs.log(), planned.layout())
                .past(TargetSpecs.pastOf(specs.main().target(), edit.capture()))
            : null,
        last == null ? 0 : last.changedMicros());
  }

  private PlannedTarget target(
      Request request, TargetSpec spec, @Nullable Layout last, List<String> stillUnfilled) {
    TablePlanner tables = planner.tablePlanner();
    if (last != null) {
      return tables.follow(
          spec, last, request.lineage().with(last.mapping()), request.maybeWrittenByOthers());
    }
    return spec.others().isEmpty()
        ? tables.adopt(spec, stillUnfilled)
        : tables.join(
            spec, stillUnfilled, request.rows() == SourceRows.NONE, !edit.isWritten(spec.target()));
  }

  /**
   * Also raises the counter above the target's rows. A snapshot that was under way starts again.
   */
  private SnapshotState snapshot(
      PlannedTarget planned, SourceRows rows, @Nullable SnapshotState before) {
    edit.raiseTo(planned.floor());
    boolean unfinished = before != null && !(before instanceof SnapshotState.None);
    boolean requested =
        switch (rows) {
          case NONE -> planned.content() != TablePlanner.Content.NOTHING;
          case SAME -> unfinished || planned.content() != TablePlanner.Content.AS_BEFORE;
          case UNKNOWN -> true;
          case IGNORED -> unfinished;
        };
    if (requested) {
      return new SnapshotState.Pending(executed.get());
    }
    return (rows == SourceRows.SAME || rows == SourceRows.IGNORED) && before != null
        ? before
        : new SnapshotState.None(rows == SourceRows.IGNORED);
  }
}
