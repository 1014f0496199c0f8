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
import dev.baton.node.schema.Origin;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Sharding;
import dev.baton.node.targets.Tenant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the table that a target spec asks for, from whatever has its name. A problem that names a
 * table is final, and leaves no half of a plan behind that could lose data; other faults pass.
 */
public final class TablePlanner {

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

  TablePlanner(DdlPlanner plan, ServerGroup group) {
    this.plan = plan;
    this.group = group;
  }

  /**
   * Plans a table that can meet the target spec, for a name that the stream has not been writing.
   *
   * @param stillUnfilled what was unfilled when its table halted
   */
  public PlannedTarget adopt(TargetSpec spec, List<String> stillUnfilled) {
    plan.shards().requirePossible(spec);
    plan.shards().requireAlike(spec);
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
    boolean present = !plan.schema().isForecast(found.id());
    if (present) {
      plan.shards()
          .holders(found.id())
          .forEach(server -> ReplicatedTables.requireCaughtUp(server, found.id()));
    }
    boolean empty =
        present
            ? !plan.holds(
                found.id(),
                spec.kind() == TargetSpec.Kind.ROWS ? Sql.name(own.get(1)) + " = 0" : "1")
            : plan.schema().endsEmptied(found.id());
    if (!empty
        && isForeign(found)
        && spec.tenant().isPresent()
        && found.sourceColumn(spec.source().columnNames()).isEmpty()) {
      throw found.unsuitable(
          spec,
          List.of(
              "several tables are written to it, and no %s in its sorting key tells whose its rows are"
                  .formatted(RuleColumns.SOURCE)));
    }
    requireNamedSources(found, spec, present);
    // A user may have cloned it from another target, marker and all.
    ExistingTarget marked = plan.mark(spec.queue(), found, encodings.declarations());
    boolean unused = plan.shards().spread(spec, marked, Optional.empty());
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
    if (before.sharding().isEmpty()) {
      plan.shards().requirePossible(spec);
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
    ExistingTarget marked = replaced ? plan.mark(spec.queue(), found) : found;
    boolean lost = plan.shards().spread(spec, marked, before.sharding()) || replaced;
    return refit(
        marked,
        own,
        encodings,
        spec,
        lineage,
        new Past(
            maybeWrittenByOthers || lost ? null : before,
            (lost ? before.refilling() : before).unfilled(),
            isForeign(found)));
  }

  /**
   * Plans a further table's part in a merged target, which {@code spec} has others of.
   *
   * @param stillUnfilled as for {@link #adopt}
   * @param isNew whether the table has no rows, so that the target's may spare it a snapshot
   * @param first whether the others are all of other sources, whose counters tell nothing of this
   *     one's
   */
  public PlannedTarget join(
      TargetSpec spec, List<String> stillUnfilled, boolean isNew, boolean first) {
    Layout other = spec.others().get(0);
    Tenant tenant =
        spec.tenant().orElseThrow().in(other.tenant().orElseThrow().column(), List.of());
    boolean empty =
        plan.isNew(spec.target()) || (isNew && lacksRows(other.with(Mapping.PLAIN.with(tenant))));
    Mapping unknown =
        Mapping.PLAIN.with(
            tenant.in(tenant.column(), empty ? Set.of() : plan.columns(spec.target())));
    PlannedTarget planned =
        follow(spec, other.withUnfilled(stillUnfilled), ColumnLineage.UNKNOWN.with(unknown), first);
    return empty
        ? new PlannedTarget(
            planned.layout().withUnfilled(List.of()), planned.floor(), Content.NOTHING)
        : new PlannedTarget(planned.layout(), planned.floor(), Content.UNKNOWN);
  }

  /** False too if that can't be told now. */
  private boolean lacksRows(Layout layout) {
    return plan.isMovable(layout)
        && !plan.schema().isForecast(layout.target())
        && plan.shards().holders(layout.target()).stream()
            .allMatch(server -> ReplicatedTables.sync(server, layout.target()))
        && !plan.holds(layout.target(), TargetTables.ownRows(layout));
  }

  private PlannedTarget create(TargetSpec spec, Marker replaces) {
    Optional<ExistingTarget> tuned = plan.tuning().find(spec);
    ExistingTarget model = tuned.orElseGet(spec::plainTable);
    NewTable table = NewTable.like(model, spec, plan.schema().server());
    CreateStatement statement = table.statement().with(TargetNote.OWNER, plan.cluster());
    for (var note : model.notes().due(spec).entrySet()) {
      statement = statement.with(note.getKey(), note.getValue());
    }
    Sharding sharding = ShardPlanner.of(spec, statement).orElse(null);
    if (sharding != null) {
      statement = statement.with(TargetNote.SHARDS, ShardNote.of(sharding));
    }
    Layout layout = table.layout(statement);
    layout = layout.with(layout.mapping().on(sharding));
    plan.add(
        new DdlStep.Create(
            spec.queue(),
            spec.target(),
            layout.marker(),
            false,
            definition(statement, spec, layout),
            replaces,
            "",
            false));
    tuned.ifPresent(kept -> plan.tuning().release(spec, kept));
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

  /**
   * No source would ever replace the rows that tables were merged under before the cluster had
   * several.
   */
  private void requireNamedSources(ExistingTarget table, TargetSpec spec, boolean present) {
    String column = table.sourceColumn(spec.source().columnNames()).orElse(null);
    if (plan.sharing().isShared()
        && present
        && column != null
        && plan.holds(table.id(), "position(%s, ':') = 0".formatted(Sql.name(column)))) {
      throw table.unsuitable(
          spec, List.of("it has rows whose %s names no source".formatted(column)));
    }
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
    Supplier<ExistingTarget> planned = plan.track(table);
    TableId queue = spec.queue();
    List<String> identity = found.identity().stream().filter(spec.names()::contains).toList();
    Layout layout = spec.layout(identity, own.get(0), own.get(1), found.marker());
    Optional<Version> floor =
        written == null
                && (!plan.schema().isForecast(found.id())
                    || (plan.sharing().isShared() && plan.schema().server().has(found.id())))
            ? plan.floor(layout)
            : Optional.of(Version.ZERO);

    if (past.foreign() && spec.kind() == TargetSpec.Kind.ROWS) {
      Version history = floor.orElse(Version.ZERO);
      layout = plan.alter(queue, layout, TargetNote.HISTORY.set(found.statement(), history));
      found = found.with(TargetNote.HISTORY, history);
    }
    Set<String> inClear = past.foreign() ? Set.of() : found.notes().inClear(spec);
    List<String> notes = new ArrayList<>();
    for (var note : found.notes().due(spec).entrySet()) {
      notes.addAll(note.getKey().set(found.statement(), note.getValue()));
      found = found.with(note.getKey(), note.getValue());
    }
    Server server = plan.schema().server();
    RuledLayout ruled = new RuledLayout(server, spec, found.statement());
    ColumnDiff change =
        new ColumnDiff(
            found,
            own,
            encodings,
            spec,
            lineage.blanking(inClear),
            plan.schema().views(spec.target()),
            new RuledTypes(server, spec, ruled).changes(found),
            () -> holdsStrays(table, spec, own.get(1)));
    if (spec.kind() == TargetSpec.Kind.CHANGES && change.isReadByViews(change.rewritten())) {
      plan.warn(
          spec.source().id(),
          "a schema change gave the old rows of %s other values in %s, which the materialized views on it have not seen"
              .formatted(spec.target(), change.rewritten()),
          "Fill those views again, as docs/aggregates.md says.");
    }
    InPlaceAlter inPlace = new InPlaceAlter(change);

    if (floor.isPresent() && ruled.isInForce() && inPlace.isPossible()) {
      if (!found.replicated() && found.deduplicationWindow() < Deduplication.WINDOW) {
        layout = plan.alter(queue, layout, List.of("MODIFY SETTING " + DdlPlanner.WINDOW_SETTING));
      }
      for (List<String> clauses : inPlace.statements()) {
        layout = plan.alter(queue, layout, clauses);
      }
      notes.addAll(new Comments(spec, lineage).clauses(change.comments()));
      layout =
          (notes.isEmpty() ? layout : plan.alter(queue, layout, notes))
              .keeping(change.encoded)
              .with(change.mapping());
    } else {
      layout = rebuild(new NewTable(change, ruled), layout.marker(), floor.isPresent());
    }
    layout =
        plan.shards()
            .place(change, layout, planned, written != null && written.sharding().isEmpty());
    Set<String> unfilled = new HashSet<>(change.unfilled());
    if (ruled.endsTtl()) {
      unfilled.addAll(layout.refilling().unfilled());
    }
    if (written != null) {
      unfilled.addAll(change.recoded(written, layout));
    }
    boolean asBefore =
        written != null && unfilled.isEmpty() && written.mapping().filtersLike(layout.mapping());
    if (spec.kind() == TargetSpec.Kind.ROWS) {
      past.unfilled().forEach(name -> unfilled.add(change.nameAfter(name)));
      // A snapshot blanks a column that is no longer sent.
      spec.source().columns().stream()
          .map(Column::name)
          .filter(name -> change.orphans.contains(name) && !spec.names().contains(name))
          .forEach(unfilled::add);
      layout =
          layout
              .withUnfilled(unfilled)
              .withHistory(found.notes().history(layout.mapping().tenant()).orElse(null));
    }

    return new PlannedTarget(
        layout, floor.orElse(Version.ZERO), asBefore ? Content.AS_BEFORE : Content.UNKNOWN);
  }

  private boolean holdsStrays(ExistingTarget table, TargetSpec spec, String flag) {
    String column = table.sourceColumn(spec.source().columnNames()).orElse(null);
    // Until its plans have run, the table under that name may be another, or none.
    if (column == null
        || spec.tenant().isEmpty()
        || ExistingTarget.read(plan.schema().server(), table.id())
            .filter(it -> it.stores(column))
            .isEmpty()) {
      return false;
    }
    List<String> live =
        Stream.concat(
                spec.tenant().stream(), spec.others().stream().flatMap(it -> it.tenant().stream()))
            .map(Tenant::source)
            .toList();
    String stray = "%s NOT IN (%s)".formatted(Sql.name(column), Sql.texts(live));
    // In a changelog, the rows of a table that was dropped cancel each other.
    return plan.holds(
        table.id(),
        spec.kind() == TargetSpec.Kind.ROWS
            ? stray
            : "%1$s IN (SELECT %1$s FROM %2$s WHERE %3$s GROUP BY %1$s HAVING sum(%4$s) != 0)"
                .formatted(Sql.name(column), Sql.name(table.id()), stray, Sql.name(flag)));
  }

  private Layout rebuild(NewTable table, Marker replaces, boolean versions) {
    ColumnDiff change = table.change();
    TargetSpec spec = change.spec;
    CreateStatement statement = table.statement();
    Layout layout = table.layout(statement);
    List<String> identity = statement.identity(List.copyOf(statement.columns().keySet()));
    // A shorter key merges rows, a narrower type changes them, and a TTL removes them.
    boolean loses =
        table.ruled().setsTtl()
            || !change.mappings.stream().allMatch(ColumnDiff.ColumnMapping::safe)
            || !identity.containsAll(
                change.target.identity().stream().map(change::nameAfter).toList());
    if (loses && !spec.keepsRows()) {
      plan.removals().keepHistory(spec.queue(), change.target, replaces);
    }
    plan.settle(spec.queue());
    plan.add(
        new DdlStep.Create(
            spec.queue(),
            spec.target(),
            layout.marker(),
            false,
            definition(statement, spec, layout),
            replaces,
            new Rebuild(change).fill(versions),
            (spec.keepsRows() && spec.kind() == TargetSpec.Kind.ROWS)
                || (loses && change.holdsStrays())));
    return layout;
  }

  /** Throws the problem of an archive whose rows would all come again under other hashes. */
  public void requireSameHashes(TargetSpec spec, ColumnLineage lineage, BooleanSupplier isArchive) {
    List<String> changed =
        plan.schema()
            .table(spec.target())
            .filter(it -> !isForeign(it))
            .map(it -> it.notes().rehashed(spec, identity(spec, lineage, it), lineage))
            .orElse(List.of());
    if (!changed.isEmpty() && isArchive.getAsBoolean()) {
      throw new ProblemException(
          new Problem(
              Code.TABLE_UNSUPPORTED,
              spec.source().id(),
              "a new hash or salt would change %s, by which its rows are told apart, and the settings keep old rows, so %s would hold each row twice"
                  .formatted(String.join(", ", changed), spec.target()),
              "Change the settings back. Or move the target aside, and run \"baton resync %s\"."
                  .formatted(spec.source().id())));
    }
  }

  /** The columns by which a target tells its rows apart, under their new names. */
  private static List<String> identity(
      TargetSpec spec, ColumnLineage lineage, ExistingTarget table) {
    List<String> key = spec.source().key();
    return spec.names().stream()
        .filter(
            name ->
                key.isEmpty()
                    || key.contains(name)
                    || (lineage.origin(name) instanceof Origin.Kept kept
                        && table.identity().contains(kept.name())))
        .toList();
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

  private String definition(CreateStatement statement, TargetSpec spec, Layout layout) {
    return plan.withSettings(statement)
        .definition(
            layout.marker(),
            plan.engine(
                spec.kind().engine, spec.target(), layout.marker(), spec.engineColumns(layout)));
  }
}
