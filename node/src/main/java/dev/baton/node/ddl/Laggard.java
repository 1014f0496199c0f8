package dev.baton.node.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Spreader;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.sink.Layout;
import dev.baton.node.sink.Marker;
import dev.baton.node.sink.Targets;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica that may have missed a rename or a rebuild, which each server does for itself. */
record Laggard(Workshop workshop, Server server, Runnable confirm) {
  private static final Logger LOG = LoggerFactory.getLogger(Laggard.class);

  /** Gives each name the table that has its marker on another replica. */
  void bring(Collection<Layout> layouts) {
    Map<TableId, Marker> here =
        Targets.markers(server, layouts.stream().map(Layout::target).toList());
    for (Layout layout : layouts) {
      if (!layout.marker().exists()
          || layout.marker().sameTable(here.getOrDefault(layout.target(), Marker.NONE))
          || workshop.isSelfReplicating(server, layout.target().database())) {
        continue;
      }
      workshop.group().healthy().stream()
          .filter(
              other ->
                  Targets.marker(other, layout.target())
                      .filter(layout.marker()::sameTable)
                      .isPresent())
          .findFirst()
          .ifPresent(holder -> bring(layout, holder));
    }
  }

  private void bring(Layout layout, Server holder) {
    // The queue of clickhouse.cluster keeps the order, and brings this replica the same statements.
    if (workshop.group().ddl().isQueued()) {
      return;
    }
    TableId target = layout.target();
    ExistingTarget model = ExistingTarget.read(holder, target).orElseThrow();
    Turn turn = Turn.take(workshop, server, confirm);
    Optional<TableId> twin = twinOf(holder, target);
    if (twin.equals(Optional.of(target))) {
      // It is the same table, and the ALTER that marks it is still on its way.
      return;
    }
    Optional<TableId> ready = twin.or(() -> workshop.drafts(server).of(layout.marker()));
    TableId from = ready.orElseGet(() -> workshop.name(Workshop.DRAFT, layout.marker().table()));
    if (ready.isEmpty()) {
      String definition =
          Blueprint.definitionIn(Spreader.pinned(holder, target, model.statement()));
      server.execute(
          (model.isView() ? "CREATE VIEW " : "CREATE TABLE ") + Sql.name(from) + " " + definition);
    }
    turn.place(from, target);
    if (twin.isEmpty() && ServerGroup.exists(server, from)) {
      turn.retire(from, target, false);
    }
    LOG.info("Brought {} on {} level with {}", target, server.replica(), holder.replica());
  }

  /** This server's replica of the holder's table, under whatever name. */
  private Optional<TableId> twinOf(Server holder, TableId target) {
    return holder
        .select("SELECT zookeeper_path FROM system.replicas WHERE " + Sql.is(target, "table"))
        .stream()
        .flatMap(
            path ->
                server
                    .select(
                        "SELECT database, table FROM system.replicas WHERE zookeeper_path = "
                            + Sql.text(path.get(0)))
                    .stream())
        .map(row -> new TableId(row.get(0), row.get(1)))
        .findFirst();
  }
}
