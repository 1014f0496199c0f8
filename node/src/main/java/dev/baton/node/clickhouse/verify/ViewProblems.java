package dev.baton.node.clickhouse.verify;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.ViewGraph;
import dev.baton.node.clickhouse.ddl.FixableProblem;
import dev.baton.node.config.Shards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What is wrong with the materialized views on the targets, and the statements that fix it. */
public final class ViewProblems {
  private final ServerGroup group;
  private final List<Server> healthy;
  private final Predicate<TableId> unalterable;

  /** Reads each healthy server's views, since any may come to take the inserts. */
  public ViewProblems(ServerGroup group, Predicate<TableId> unalterable) {
    this.unalterable = unalterable;
    this.group = group;
    this.healthy = group.healthyOnAllShards();
    healthy.forEach(group::readViews);
  }

  /** Of the views that the inserts into a source table's targets reach. */
  public Set<FixableProblem> of(TableId source, Set<TableId> written) {
    Set<FixableProblem> problems = new LinkedHashSet<>();
    for (TableId target : written) {
      for (Server server : healthy) {
        boolean several = server.capabilities().replicates() && group.shardOf(server).size() > 1;
        for (ViewGraph.Edge edge : server.views().fedBy(target)) {
          edge.view()
              .target()
              .flatMap(
                  table ->
                      new ViewTarget(table, server, several, unalterable).problem(source, edge))
              .ifPresent(problems::add);
        }
        problems.addAll(lacking(source, target, server));
        problems.addAll(idle(source, target, server));
      }
    }
    return problems;
  }

  /** The views on a local table's Distributed one. */
  private List<FixableProblem> idle(TableId source, TableId target, Server server) {
    TableId whole = Shards.distributed(target);
    return server.views().fedBy(whole).stream()
        .filter(edge -> group.isSharded() && !whole.equals(target) && edge.fed().equals(whole))
        .map(
            edge ->
                new FixableProblem(
                    new Problem(
                        Code.VIEW_OUTDATED,
                        source,
                        "the view %s reads %s, a Distributed table that Baton inserts nothing into"
                            .formatted(edge.view().id(), whole),
                        "Drop it, and create it on each server, on %s.".formatted(target)),
                    List.of()))
        .toList();
  }

  /** The views on a target that other servers have, in the order in which to create them. */
  private List<FixableProblem> lacking(TableId source, TableId target, Server server) {
    List<FixableProblem> problems = new ArrayList<>();
    Set<TableId> seen = new HashSet<>(server.views().viewsFedBy(target));
    for (Server holder : group.knownOnAllShards()) {
      for (ViewGraph.Edge edge : holder.views().fedBy(target)) {
        if (seen.add(edge.view().id())) {
          problems.add(
              new FixableProblem(
                  new Problem(
                      Code.REPLICA_LACKS_VIEW,
                      source,
                      "ClickHouse at %s lacks the view %s on %s, which %s has, so Baton does not insert there"
                          .formatted(server, edge.view().id(), edge.fed(), holder),
                      "Drop the view everywhere, or run on %s:".formatted(server)),
                  statements(edge.view(), holder, server)));
        }
      }
    }
    return problems;
  }

  private static List<String> statements(ViewGraph.View view, Server holder, Server server) {
    // It is there, and a rename of its table has stopped it.
    if (server.has(view.id())) {
      return List.of(
          "DETACH TABLE " + Sql.name(view.id()) + " SYNC", "ATTACH TABLE " + Sql.name(view.id()));
    }
    ViewGraph.Target table =
        view.target().filter(it -> it.isInner() || !server.has(it.id())).orElse(null);
    List<String> statements = new ArrayList<>();
    Stream.concat(Stream.of(view.id()), Stream.ofNullable(table).map(ViewGraph.Target::id))
        .map(TableId::database)
        .distinct()
        .filter(database -> server.databaseEngine(database).isEmpty())
        .forEach(database -> statements.add("CREATE DATABASE IF NOT EXISTS " + Sql.name(database)));
    if (table == null) {
      statements.add(view.statement());
      return statements;
    }
    if (!holder.isLost()
        && holder.topology().shard() == server.topology().shard()
        && ReplicatedTables.isRegistered(server, holder, table.id())) {
      ReplicatedTables.path(holder, table.id())
          .ifPresent(
              path ->
                  statements.add(
                      "SYSTEM DROP REPLICA %s FROM ZKPATH %s"
                          .formatted(Sql.text(server.capabilities().name()), Sql.text(path))));
    }
    if (!table.isInner()) {
      statements.add(ReplicatedTables.pinPath(table.statement(), table.uuid()));
    }
    statements.add(ReplicatedTables.pinPath(view.statement(), table.uuid()));
    return statements;
  }
}
