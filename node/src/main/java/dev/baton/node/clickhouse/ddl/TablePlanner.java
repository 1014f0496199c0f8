package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.schema.Column;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans the table or view that a target spec asks for, from whatever has its name. A problem that
 * names a table is final, and leaves no half of a plan behind that could lose data; other faults
 * pass.
 */
public final class TablePlanner {
  private static final int WINDOW = Deduplication.WINDOW;

  static final String NAME_OF_A_VIEW = "a table without a key needs that name for a view";

  private static final String WINDOW_SETTING = "non_replicated_deduplication_window = " + WINDOW;

  /**
   * A target as it will be.
   *
   * @param floor the lowest counter that beats all its rows
   */
  public record PlannedTarget(Layout layout, Version floor, Content content) {}

  /** What a planned target holds. */
  public enum Content {
    NOTHING,
    /** What it held, each value as MySQL now shows it. */
    AS_BEFORE,
    UNKNOWN
  }

  private final DdlPlanner plan;
  private final ServerGroup group;
  private final TargetTables targets;

  TablePlanner(DdlPlanner plan, ServerGroup group, TargetTables targets) {
    this.plan = plan;
    this.group = group;
    this.targets = targets;
  }

  /**
   * Plans a table that can meet the target spec, for a name that the stream has not been writing.
   *
   * @param stillUnfilled what was unfilled when its table halted
   */
  public PlannedTarget adopt(TargetSpec spec, List<String> stillUnfilled) {
    ExistingTarget found = plan.schema().table(spec.target()).orElse(null);
    if (found == null || (found.isView() && found.marker().exists())) {
      return create(spec, found == null ? Marker.NONE : found.marker());
    }
    requireOwn(found, spec);
    List<String> own = found.ownColumns(spec, spec.standard(Marker.NONE));
    ColumnEncodings encodings = ColumnEncodings.adopting(found, spec, plan.previousWriter());
    List<String> flaws = found.flaws(spec, own, encodings);
    // A table of a user's own making is never altered to fit, but one that Baton has written is.
    if (!flaws.isEmpty() && !found.marker().exists()) {
      throw found.unsuitable(spec, flaws);
    }
    requireSameKeys(spec, encodings.unkeptKeys(found, spec));
    requireReplication(found, spec);
    // Rows that it has yet to fetch may have the highest versions of all.
    Server server = plan.schema().server();
    boolean present = !plan.schema().isForecast(found.id());
    if (present) {
      ReplicatedTables.requireCaughtUp(server, found.id());
    }
    // A user may have cloned it from another target, marker and all.
    ExistingTarget marked = plan.mark(spec.source().id(), found, encodings.declarations());

    boolean empty =
        present
            ? !TargetTables.holds(
                server,
                found.id(),
                spec.kind() == TargetSpec.Kind.ROWS ? Sql.name(own.get(1)) + " = 0" : "1")
            : plan.schema().endsEmptied(found.id());
    // The statements that fixed it say so, and the key of a row may have changed with them.
    List<String> unfilled =
        isForeign(found)
            ? List.copyOf(
                Maps.filterValues(found.comments(), comment -> comment.contains(TargetFix.UNFILLED))
                    .keySet())
            : stillUnfilled;
    PlannedTarget planned =
        refit(
            marked,
            own,
            encodings,
            spec,
            ColumnLineage.UNKNOWN,
            new Past(null, unfilled, !empty && isForeign(found)));
    return empty ? new PlannedTarget(planned.layout(), planned.floor(), Content.NOTHING) : planned;
  }

  /**
   * Plans the change of a target that was written by {@code before} to the target spec.
   *
   * @param maybeWrittenByOthers whether others may have written it too
   */
  public PlannedTarget follow(
      TargetSpec spec, Layout before, ColumnLineage lineage, boolean maybeWrittenByOthers) {
    ExistingTarget found = plan.schema().table(spec.target()).orElse(null);
    if (found == null || found.isView()) {
      return adopt(spec, List.of());
    }
    requireOwn(found, spec);
    boolean replaced = !found.marker().sameTable(before.marker());
    List<String> own = found.ownColumns(spec, before);
    if (replaced) {
      requireReplication(found, spec);
    }
    ColumnEncodings encodings = ColumnEncodings.of(found, replaced ? Map.of() : before.kept());
    if (!replaced) {
      requireSameKeys(spec, encodings.recodedKeys(found, spec, lineage, before::encoding));
    }
    return refit(
        replaced ? plan.mark(spec.source().id(), found) : found,
        own,
        encodings,
        spec,
        lineage,
        new Past(
            maybeWrittenByOthers || replaced ? null : before,
            (replaced ? before.refilling() : before).unfilled(),
            isForeign(found)));
  }

  /** Plans the view that shows the current rows of a table without a key, unless it stands. */
  public Layout view(TargetSpec spec, Layout changelog, @Nullable Layout before) {
    Layout layout =
        spec.layout(List.of(), changelog.versionColumn(), changelog.flagColumn(), Marker.fresh());
    if (before != null && plan.isMovable(before) && before.equals(layout.with(before.marker()))) {
      return before;
    }
    TableId source = spec.source().id();
    ExistingTarget found = plan.schema().table(spec.target()).orElse(null);
    if (found != null && !found.marker().exists()) {
      throw found.unsuitable(spec, List.of(NAME_OF_A_VIEW));
    }
    if (found != null && !found.isView() && plan.hasViews(spec.target())) {
      plan.warn(
          source,
          "it has lost its key, so %s is now a view, and the materialized views on it see no more rows"
              .formatted(spec.target()),
          "Attach them to %s.".formatted(changelog.target()));
    }
    Marker marker = layout.marker();
    boolean keep = spec.keepsRows() && found != null && !found.isView();
    String definition = RowsView.definition(changelog, marker);
    if (found != null && !keep) {
      plan.keepHistory(source, found, found.marker());
    }
    plan.settle(source);
    plan.add(
        new DdlStep.Create(
            source,
            spec.target(),
            marker,
            true,
            definition,
            found == null ? Marker.NONE : found.marker(),
            "",
            keep));
    return layout;
  }

  private PlannedTarget create(TargetSpec spec, Marker replaces) {
    TableId source = spec.source().id();

    Layout standard = spec.standard(Marker.fresh());
    CreateStatement statement =
        spec.createStatement(plan.schema().server()).with(TargetNote.OWNER, plan.cluster());
    Layout layout =
        spec.layout(
            spec.rules().isEmpty() ? standard.identity() : statement.identity(spec.names()),
            standard.versionColumn(),
            standard.flagColumn(),
            standard.marker());
    String definition = withSettings(statement).definition(layout.marker(), engine(spec, layout));
    plan.add(
        new DdlStep.Create(
            source, spec.target(), layout.marker(), false, definition, replaces, "", false));
    return new PlannedTarget(layout, Version.ZERO, Content.NOTHING);
  }

  /**
   * What is known of a target's rows.
   *
   * @param written the layout that all of them were written by, unless others may have
   * @param unfilled as in {@link Layout}, under the present names
   * @param foreign whether no cluster has written them
   */
  private record Past(@Nullable Layout written, List<String> unfilled, boolean foreign) {}

  private static boolean isForeign(ExistingTarget table) {
    return !table.marker().exists() && table.owner().isEmpty();
  }

  private void requireOwn(ExistingTarget table, TargetSpec spec) {
    FixableProblem claimed = table.claimedFrom(plan.cluster(), spec.source().id()).orElse(null);
    if (claimed != null) {
      throw new ProblemException(claimed.inOneLine());
    }
  }

  private PlannedTarget refit(
      ExistingTarget table,
      List<String> own,
      ColumnEncodings encodings,
      TargetSpec spec,
      ColumnLineage lineage,
      Past past) {
    Layout written = past.written();
    ExistingTarget found = table;
    TableId source = spec.source().id();
    List<String> identity = found.identity().stream().filter(spec.names()::contains).toList();
    Layout layout = spec.layout(identity, own.get(0), own.get(1), found.marker());
    Optional<Version> floor =
        written == null && !plan.schema().isForecast(found.id())
            ? targets.floor(layout)
            : Optional.of(Version.ZERO);

    if (past.foreign() && spec.kind() == TargetSpec.Kind.ROWS) {
      Version history = floor.orElse(Version.ZERO);
      layout = plan.alter(source, layout, TargetNote.HISTORY.set(found.statement(), history));
      found = found.with(TargetNote.HISTORY, history);
    }
    ColumnDiff change =
        new ColumnDiff(found, own, encodings, spec, lineage, plan.schema().views(spec.target()));
    if (spec.kind() == TargetSpec.Kind.CHANGES && change.isReadByViews(change.rewritten())) {
      plan.warn(
          source,
          "a schema change gave the old rows of %s other values in %s, which the materialized views on it have not seen"
              .formatted(spec.target(), change.rewritten()),
          "Fill those views again, as docs/aggregates.md says.");
    }
    InPlaceAlter inPlace = new InPlaceAlter(change);
    RuledLayout ruled = new RuledLayout(plan.schema().server(), spec, found.statement());
    if (floor.isPresent() && ruled.isInForce() && inPlace.isPossible()) {
      if (!found.replicated() && found.deduplicationWindow() < WINDOW) {
        layout = plan.alter(source, layout, List.of("MODIFY SETTING " + WINDOW_SETTING));
      }
      for (List<String> clauses : inPlace.statements()) {
        layout = plan.alter(source, layout, clauses);
      }
    } else {
      layout = rebuild(change, ruled, layout.marker(), floor.isPresent());
    }
    layout = layout.keeping(change.encoded);
    Set<String> unfilled = new HashSet<>(change.unfilled());
    if (ruled.endsTtl()) {
      unfilled.addAll(layout.refilling().unfilled());
    }
    if (written != null) {
      unfilled.addAll(change.recoded(written, layout));
    }
    boolean asBefore = written != null && unfilled.isEmpty();
    if (spec.kind() == TargetSpec.Kind.ROWS) {
      past.unfilled().forEach(name -> unfilled.add(change.nameAfter(name)));
      // A snapshot blanks a column that is no longer sent.
      spec.source().columns().stream()
          .map(Column::name)
          .filter(name -> change.orphans.contains(name) && !spec.names().contains(name))
          .forEach(unfilled::add);
      layout = layout.withUnfilled(unfilled).withHistory(found.history().orElse(null));
    }

    return new PlannedTarget(
        layout, floor.orElse(Version.ZERO), asBefore ? Content.AS_BEFORE : Content.UNKNOWN);
  }

  private Layout rebuild(ColumnDiff change, RuledLayout ruled, Marker replaces, boolean versions) {
    TargetSpec spec = change.spec;
    Rebuild rebuild = new Rebuild(change);
    CreateStatement createStatement =
        withSettings(
            ruled.applyTo(
                rebuild.createStatement(), spec.order(change.nameAfter(change.own.get(0)))));
    List<String> identity = createStatement.identity(spec.names());
    Layout layout =
        spec.layout(
            identity,
            change.nameAfter(change.own.get(0)),
            change.nameAfter(change.own.get(1)),
            Marker.fresh());
    // A shorter key merges rows, a narrower type changes them, and a TTL removes them.
    boolean loses =
        ruled.setsTtl()
            || !change.mappings.stream().allMatch(ColumnDiff.ColumnMapping::safe)
            || !identity.containsAll(
                change.target.identity().stream().map(change::nameAfter).toList());
    if (loses && !spec.keepsRows()) {
      plan.keepHistory(spec.source().id(), change.target, replaces);
    }
    plan.settle(spec.source().id());
    plan.add(
        new DdlStep.Create(
            spec.source().id(),
            spec.target(),
            layout.marker(),
            false,
            createStatement.definition(layout.marker(), engine(spec, layout)),
            replaces,
            rebuild.fill(versions),
            spec.keepsRows() && spec.kind() == TargetSpec.Kind.ROWS));
    return layout;
  }

  /** A snapshot writes the rows anew, but removes none from an archive. */
  static void requireSameKeys(TargetSpec spec, List<String> recoded) {
    if (spec.keepsRows() && !recoded.isEmpty()) {
      TableId source = spec.source().id();
      throw new ProblemException(
          new Problem(
              Code.TARGET_UNSUITABLE,
              source,
              "the encoding of %s in its key would change, and the settings keep old rows, so %s would hold each row under two keys"
                  .formatted(String.join(", ", recoded), spec.target()),
              "If you changed the column's comment, change it back; otherwise move the target aside, or convert its rows and declare the new encoding. Only then run \"baton resync %s\"."
                  .formatted(source)));
    }
  }

  private void requireReplication(ExistingTarget table, TargetSpec spec) {
    String flaw = replicationFlaw(group, table).orElse(null);
    if (flaw != null) {
      throw table.unsuitable(spec, List.of(flaw));
    }
  }

  static Optional<String> replicationFlaw(ServerGroup group, ExistingTarget table) {
    if (!table.replicated()) {
      return group.replicates() && group.hasSeveral()
          ? Optional.of("it is not replicated, though the servers are")
          : Optional.empty();
    }
    return group.healthy().stream()
                .flatMap(server -> ReplicatedTables.path(server, table.id()).stream())
                .distinct()
                .count()
            > 1
        ? Optional.of(
            "the replicas keep it under different paths in Keeper, so it does not replicate")
        : Optional.empty();
  }

  /** With the settings by which a new table on these servers knows a repeated insert. */
  private CreateStatement withSettings(CreateStatement createStatement) {
    String own = createStatement.clause(CreateStatement.SETTINGS);
    if (!plan.schema().server().capabilities().replicates()) {
      return Deduplication.PLAIN.windowIn(own).orElse(0) < WINDOW
          ? createStatement.withSetting(WINDOW_SETTING)
          : createStatement;
    }
    CreateStatement next = createStatement;
    for (String setting : plan.settings(own)) {
      next = next.withSetting(setting);
    }
    return next;
  }

  private String engine(TargetSpec spec, Layout layout) {
    return plan.engine(
        spec.kind().engine, spec.target(), layout.marker(), spec.engineColumns(layout));
  }
}
