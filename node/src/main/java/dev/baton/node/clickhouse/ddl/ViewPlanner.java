package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import com.google.common.collect.TreeMultimap;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Tenant;
import dev.baton.node.util.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Plans the views on a changelog that Baton keeps. Each has its marker and a digest of its
 * definition as its comment, and is made anew when that changes.
 */
public final class ViewPlanner {
  static final String NAME_OF_A_VIEW = "Baton needs that name for a view";

  private final DdlPlanner plan;
  private final TargetSpec log;
  private final Layout changelog;

  /** {@code changelog} is what was planned for {@code log}. */
  public ViewPlanner(DdlPlanner plan, TargetSpec log, Layout changelog) {
    this.plan = plan;
    this.log = log;
    this.changelog = changelog;
  }

  /** The view that shows the current rows of a table without a key. */
  public Layout current(TargetSpec spec) {
    ExistingTarget found = plan.schema().table(spec.target()).orElse(null);
    boolean table = found != null && !found.isView() && found.marker().exists();
    if (table && plan.hasViews(spec.target())) {
      plan.warn(
          spec.source().id(),
          "it has lost its key, so %s is now a view, and the materialized views on it see no more rows"
              .formatted(spec.target()),
          "Attach them to %s.".formatted(changelog.target()));
    }
    Marker marker = place(spec.target(), view().current(), table && spec.keepsRows());
    return spec.layout(List.of(), changelog.versionColumn(), changelog.flagColumn(), marker)
        .with(changelog.mapping());
  }

  /** The view that shows a table as it was at any time. */
  public Layout past(TableId name) {
    return new Layout(
        name, List.of(), List.of(), List.of(), "", "", place(name, view().past(), true));
  }

  /** {@code keep} says whether a table that has the name is kept for good. */
  private Marker place(TableId name, String definition, boolean keep) {
    ExistingTarget found = plan.schema().table(name).orElse(null);
    String digest = Hashes.of(definition);
    if (found != null && !found.marker().exists()) {
      throw found.unsuitable(log, List.of(NAME_OF_A_VIEW));
    } else if (found != null && found.statement().contains(found.marker() + " " + digest)) {
      return found.marker();
    }
    boolean keeps = keep && found != null && !found.isView();
    if (found != null && !keeps) {
      plan.removals().keepHistory(log.queue(), found, found.marker());
    }
    Marker marker = Marker.fresh();
    plan.settle(log.queue());
    plan.add(
        new DdlStep.Create(
            log.queue(),
            name,
            marker,
            true,
            definition + " COMMENT " + Sql.text(marker + " " + digest),
            found == null ? Marker.NONE : found.marker(),
            "",
            keeps));
    return marker;
  }

  private RowsView view() {
    Tenant tenant = changelog.mapping().tenant();
    return new RowsView(changelog, tenant == null ? ownColumns() : mergedColumns(tenant));
  }

  private List<RowsView.Shown> ownColumns() {
    return Streams.zip(
            changelog.columns().stream(),
            changelog.types().stream(),
            (name, sent) ->
                new RowsView.Shown(
                    name,
                    Optional.ofNullable(changelog.kept().get(name))
                        .map(EncodedColumn::type)
                        .orElse(sent),
                    Sql.name(name)))
        .toList();
  }

  /** A table's old rows must cancel its new ones, which lack the columns that it has dropped. */
  private List<RowsView.Shown> mergedColumns(Tenant tenant) {
    SetMultimap<String, String> stale = TreeMultimap.create();
    Stream.concat(Stream.of(tenant), log.others().stream().flatMap(it -> it.tenant().stream()))
        .forEach(it -> it.stale().forEach(column -> stale.put(column, it.source())));
    Set<String> sent = log.sentByOthers();
    sent.addAll(changelog.columns());
    sent.add(tenant.column());
    List<RowsView.Shown> columns = new ArrayList<>();
    Maps.filterKeys(plan.schema().table(changelog.target()).orElseThrow().fields(), sent::contains)
        .forEach(
            (name, field) ->
                columns.add(
                    new RowsView.Shown(
                        name,
                        field.type(),
                        stale.containsKey(name)
                            ? "if(%s IN (%s), defaultValueOfTypeName(%s), %s)"
                                .formatted(
                                    Sql.name(tenant.column()),
                                    Sql.texts(stale.get(name)),
                                    Sql.text(field.type()),
                                    Sql.name(name))
                            : Sql.name(name))));
    return columns;
  }
}
