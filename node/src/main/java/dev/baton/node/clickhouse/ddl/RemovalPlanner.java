package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Tenant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans the removal of targets and of their rows, and spares those that are to be kept. */
public final class RemovalPlanner {
  private final DdlPlanner plan;

  RemovalPlanner(DdlPlanner plan) {
    this.plan = plan;
  }

  /**
   * Deletes the rows below a version. The new layout tells readers that rows left without a trace.
   */
  public Layout empty(TableId source, Layout layout, Version before) {
    Tenant tenant = layout.mapping().tenant();
    Layout next =
        tenant != null
            ? layout.with(layout.mapping().with(tenant.emptiedAt(before)))
            : layout.marker().exists() ? plan.alter(source, layout, List.of()) : layout;
    plan.settle(source);
    Optional.ofNullable(layout.history())
        .ifPresent(
            upTo ->
                plan.add(
                    new DdlStep.KeepHistory(source, next.target(), next.marker(), upTo, tenant)));
    plan.add(new DdlStep.Empty(source, next, before));
    return next;
  }

  /**
   * Takes away what Baton keeps under a name. A rename would silently stop the views and
   * dictionaries on it, so a table that has any stays, and is emptied if it holds current rows.
   *
   * @param written whether the stream was writing it, so that it is Baton's even without a marker
   */
  public void drop(TableId source, TableId name, boolean written, @Nullable Version emptyBefore) {
    ExistingTarget found = plan.schema().table(name).orElse(null);
    if (found == null
        || (!written && !found.marker().exists())
        || found.claimedFrom(plan.cluster(), source).isPresent()) {
      return;
    }
    if (!found.marker().exists()) {
      found = plan.mark(source, found);
      plan.schema().put(found);
    }
    plan.settle(source);

    if (plan.schema().views(name).isEmpty()) {
      keepHistory(source, found, found.marker());
      plan.add(new DdlStep.Retire(source, name, found.marker(), false));
      plan.schema().remove(name);
    } else if (emptyBefore != null && !found.isView() && found.engineColumns().size() == 2) {
      Layout layout = rowsOf(source, name, found).with(Mapping.PLAIN);
      plan.schema().put(found.as(name, empty(source, layout, emptyBefore).marker()));
    }
  }

  /** Before {@link #drop}. {@code order} is what Baton itself would sort the target by. */
  public void keepTuning(TableId source, Layout layout, List<String> order) {
    plan.schema()
        .table(layout.target())
        .filter(it -> it.marker().sameTable(layout.marker()) && !plan.hasViews(it.id()))
        .ifPresent(table -> plan.tuning().keep(source, table, layout, order));
  }

  /**
   * The same for a table that has halted. Without its definition, an order or a type is no sign of
   * tuning.
   */
  public void keepTuning(TableId source, TableId name) {
    plan.schema()
        .table(name)
        .filter(it -> !it.isView() && plan.isOwn(name))
        .ifPresent(
            table ->
                keepTuning(source, rowsOf(source, name, table), DroppedTuning.sortedBy(table)));
  }

  /**
   * Deletes one table's rows from a merged target or its changelog. Those that views have summed
   * are cancelled instead.
   *
   * @param target the main one
   */
  public void leave(
      TableId source, TableId target, TableId name, Version before, long commitMicros) {
    ExistingTarget found =
        plan.schema()
            .table(name)
            .filter(it -> plan.isOwn(name) && plan.isMerged(name, Set.of()))
            .orElse(null);
    if (found == null) {
      return;
    }
    Layout layout = rowsOf(source, target, found);
    TableId queue = layout.queue(source);
    if (name.equals(target) || !plan.hasViews(name)) {
      Layout unused = empty(queue, layout, before);
    } else {
      plan.settle(queue);
      plan.add(new DdlStep.Cancel(queue, withAllColumns(layout, found), before, commitMicros));
    }
  }

  /** Of a changelog, whichever of them its table has sent. */
  private static Layout withAllColumns(Layout rows, ExistingTarget changelog) {
    String sign = changelog.columnLike(TargetSpec.Kind.CHANGES.flag, Set.of()).orElseThrow();
    String time = changelog.columnLike(RuleColumns.TIME, Set.of()).orElse("");
    List<String> columns = new ArrayList<>(StoredColumns.of(changelog).names());
    columns.removeAll(
        List.of(rows.versionColumn(), sign, time, rows.tenant().orElseThrow().column()));
    return new Layout(
            rows.target(),
            columns,
            columns.stream()
                .map(name -> Objects.requireNonNull(changelog.fields().get(name)).type())
                .toList(),
            List.of(),
            rows.versionColumn(),
            sign,
            rows.marker())
        .with(rows.mapping().withTimeColumn(time));
  }

  /**
   * Records that a target's rows up to a version are not to be destroyed. Its table may be planned
   * again.
   */
  public Layout markHistory(TableId source, Layout layout, Version upTo) {
    ExistingTarget found =
        plan.schema()
            .table(layout.target())
            .filter(it -> it.marker().equals(layout.marker()))
            .orElse(null);
    if (found == null) {
      return layout;
    }
    Supplier<ExistingTarget> planned = plan.track(found);
    Layout marked =
        plan.alter(source, layout, found.notes().markHistory(layout.mapping().tenant(), upTo));
    plan.schema().put(planned.get());
    return marked.withHistory(upTo);
  }

  /** The same for a table that has halted, if this cluster has written its target. */
  public void markHistory(TableId source, TableId target, Version upTo) {
    if (plan.isOwn(target)) {
      ExistingTarget found = plan.schema().table(target).orElseThrow();
      if (found.marker().exists() && found.engineColumns().size() == 2) {
        Layout layout = rowsOf(source, target, found);
        Layout unused = markHistory(layout.queue(source), layout, upTo);
      }
    }
  }

  /** Copies the rows that a table had before Baton, if any, once it has this marker. */
  void keepHistory(TableId source, ExistingTarget table, Marker marker) {
    table
        .notes()
        .history(null)
        .ifPresent(
            upTo -> plan.add(new DdlStep.KeepHistory(source, table.id(), marker, upTo, null)));
  }

  /** Enough of a layout to tell one table's rows in a target, for a table that has none. */
  private Layout rowsOf(TableId source, TableId target, ExistingTarget found) {
    Tenant tenant =
        found
            .sourceColumn(Set.of())
            .map(column -> Tenant.of(plan.sharing().prefix(), source, target, column))
            .orElse(null);
    List<String> own =
        found.engineColumns().size() == 2
            ? found.engineColumns()
            : List.of(found.columnLike("_version", Set.of()).orElseThrow(), "");
    return new Layout(
            found.id(), List.of(), List.of(), List.of(), own.get(0), own.get(1), found.marker())
        .withHistory(found.notes().history(tenant).orElse(null))
        .with(Mapping.PLAIN.with(tenant));
  }
}
