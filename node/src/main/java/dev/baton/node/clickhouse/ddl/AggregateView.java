package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.config.Shards;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Hashes;
import java.util.List;

/**
 * A table of sums over a changelog, and the materialized view that keeps it up to date. One plan
 * fills the table and attaches the view, and no row reaches the changelog while a plan runs.
 */
public record AggregateView(TableId name, AggregateQuery query, CreateStatement results) {
  private static final String VIEW = "__view";
  private static final String ENGINE = "AggregatingMergeTree";
  private static final String READERS =
"""
SELECT database, name, as_select FROM system.tables WHERE endsWith(name, %s) AND (database, name) IN \
(SELECT arrayJoin(arrayZip(dependencies_database, dependencies_table)) FROM system.tables WHERE %s)""";

  /**
   * Throws {@link IllegalArgumentException} unless the query can be kept exact. It may take long.
   */
  public static AggregateView of(
      ServerGroup group, TableId name, AggregateQuery query, Layout changelog) {
    CreateStatement results = query.results(group.active(), changelog.flagColumn());
    query.tryOut(group.active());
    if (TargetSpec.isTooLong(viewOf(name))) {
      throw new IllegalArgumentException("The name %s is too long for ClickHouse.".formatted(name));
    }
    String why =
        RuleTrial.refusal(group.active(), results.definition(List.of(), ENGINE)).orElse(null);
    if (why != null) {
      throw new IllegalArgumentException("ClickHouse can't store these results: " + why);
    }
    return new AggregateView(
        name, query, results.withComment(TableDefinition.Traits.TABLE, note(query)));
  }

  /**
   * Gives the changelog's layout from then on, which is the same if the view is there already.
   * Throws {@link IllegalArgumentException} if one of its names is taken.
   */
  public Layout plan(DdlPlanner planner, TableId queue, Layout changelog) {
    TableId view = viewOf(name);
    ExistingTarget found = planner.schema().table(name).orElse(null);
    TableId shown = changelog.sharding().isPresent() ? Shards.distributed(name) : name;
    if (found != null
        && found.comments().containsValue(note(query))
        && (planner.exists(view) || planner.schema().isForecast(view))) {
      return changelog;
    } else if (found != null || planner.exists(view) || planner.exists(shown)) {
      throw new IllegalArgumentException(
          "%s exists already. Choose another name, or drop %s and %s on every replica."
              .formatted(planner.exists(view) ? view : shown, view, name));
    }
    Marker marker = Marker.fresh();
    String engine = planner.engine(ENGINE, name, marker, List.of());
    planner.add(
        new DdlStep.Create(
            queue,
            name,
            marker,
            false,
            planner.withSettings(results).definition(marker, engine),
            Marker.NONE,
            query.sql(),
            false,
            null,
            changelog));
    planner.add(attach(queue, view, name, query.sql()));
    // Last, so that no repair gets a row in before the view is there.
    return planner.alter(queue, changelog, List.of());
  }

  /**
   * Gives further shards the views that Baton has attached to a changelog. They start empty, since
   * the shards' sums add up.
   */
  static void spread(DdlPlanner planner, TableId queue, TableId changelog) {
    for (List<String> row :
        planner
            .schema()
            .server()
            .select(READERS.formatted(Sql.text(Shards.LOCAL + VIEW), Sql.is(changelog, "name")))) {
      TableId view = new TableId(row.get(0), row.get(1));
      TableId name = new TableId(view.database(), view.table().replaceFirst(VIEW + "\\z", ""));
      planner
          .schema()
          .table(name)
          .filter(it -> it.marker().exists())
          .ifPresent(
              results -> {
                planner.add(planner.shards().emptyTwin(queue, results));
                planner.add(attach(queue, view, name, row.get(2)));
              });
    }
  }

  private static DdlStep attach(TableId queue, TableId view, TableId results, String select) {
    return new DdlStep.Attach(queue, view, "TO %s AS %s".formatted(Sql.name(results), select));
  }

  private static TableId viewOf(TableId results) {
    return new TableId(results.database(), results.table() + VIEW);
  }

  private static String note(AggregateQuery query) {
    return "Sums of %s, by the query %s".formatted(query.table(), Hashes.of(query.sql()));
  }
}
