package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.api.Refusal;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.check.ClickHouseGrants;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.AggregateQuery;
import dev.baton.node.clickhouse.ddl.AggregateView;
import dev.baton.node.config.Shards;
import dev.baton.node.pipeline.admin.AdminCommands;
import dev.baton.node.targets.Layout;
import java.util.Objects;
import java.util.stream.IntStream;

/** A view that can be attached to the changelog of a live table. */
record ViewRequest(TableState.Live table, AggregateView view) {
  /** Throws a {@link Refusal} if it can't. It may take long. */
  static ViewRequest check(String name, String select, ServerGroup group, Catalog catalog) {
    String[] parts = name.split("\\.", -1);
    if (parts.length != 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
      throw new Refusal(Refusal.Kind.INVALID, "Name the view as database.table.");
    }
    Shards shards = catalog.capture().shards();
    if (IntStream.rangeClosed(1, shards.count())
        .mapToObj(group::shard)
        .anyMatch(it -> it.replicates() && !it.allAnswer())) {
      throw new Refusal(
          Refusal.Kind.NOT_NOW,
          "A replica is down, and would lack the view. See \"baton status\".");
    }
    // Once its plan is committed, the table's rows wait until ClickHouse has taken it.
    Problem denied = new ClickHouseGrants(group, group.active()).obstacleIn(parts[0]).orElse(null);
    if (denied != null) {
      throw new Refusal(
          Refusal.Kind.INVALID, denied.message() + ". Grant that, or choose another database.");
    }
    try {
      AggregateQuery typed = AggregateQuery.parse(group.active(), select);
      AggregateQuery query = typed.over(shards.local(shards.shown(typed.table())));
      TableState.Live table = AdminCommands.ownerOf(catalog, query.table());
      Layout changelog = Objects.requireNonNull(table.changelog()).layout();
      return new ViewRequest(
          table,
          AggregateView.of(group, shards.local(new TableId(parts[0], parts[1])), query, changelog));
    } catch (IllegalArgumentException e) {
      throw new Refusal(Refusal.Kind.INVALID, String.valueOf(e.getMessage()));
    }
  }
}
