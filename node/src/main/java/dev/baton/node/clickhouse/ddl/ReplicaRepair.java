package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Deadline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pass over one replica, to apply the DDL that it missed and that does not replicate by itself.
 */
final class ReplicaRepair {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaRepair.class);

  private final DdlService ddlService;
  private final ReplicaInventory here;
  private final Server server;
  private final List<ReplicaInventory> others;
  private final Runnable confirm;
  private final Set<Problem> problems = new LinkedHashSet<>();

  /** What other servers have moved out of sight, and under which name. */
  private final Map<String, TableId> retired = new HashMap<>();

  private @Nullable RenameGuard guard;

  ReplicaRepair(
      DdlService ddlService,
      ReplicaInventory here,
      List<ReplicaInventory> others,
      Runnable confirm) {
    this.ddlService = ddlService;
    this.here = here;
    this.server = here.server();
    this.others = others;
    this.confirm = confirm;
    for (ReplicaInventory other : others) {
      other
          .objects()
          .forEach(
              (name, object) -> {
                if (isRetired(name)) {
                  retired.put(object, name);
                }
              });
    }
  }

  /** What the server has refused. */
  List<Problem> problems() {
    return List.copyOf(problems);
  }

  /** Tells whether it got to the end before the deadline. */
  boolean run(Map<TableId, Marker> wanted, Optional<Set<TableId>> all, Deadline deadline) {
    Set<String> replicating = new HashSet<>();
    for (Map.Entry<TableId, Marker> table : wanted.entrySet()) {
      TableId name = table.getKey();
      ReplicaInventory holder =
          others.stream().filter(it -> it.offers(name, table.getValue())).findFirst().orElse(null);
      if (here.has(name, table.getValue())
          || holder == null
          || replicating.contains(name.database())) {
        continue;
      }
      if (Ddl.replicatesDdl(holder.server(), name.database())) {
        replicating.add(name.database());
        if (server.databaseEngine(name.database()).isEmpty()) {
          problems.add(Ddl.lacksDatabase(server, holder.server(), name.database()));
        }
      } else if (attempt(name, () -> bring(name, table.getValue(), holder))
          && deadline.hasPassed()) {
        return false;
      }
    }
    all.ifPresent(this::retireLeftovers);
    return true;
  }

  /** Creates a further replica of a table that {@code holder} has, or the same view. */
  static void copy(Ddl ddl, Server holder, TableId table, Server server, TableId name) {

    ExistingTarget model =
        ExistingTarget.read(holder, table)
            .orElseThrow(() -> DdlExecutor.waiting(table + " has just gone from " + holder));
    ddl.createDatabase(server, name.database());
    try (ReplicaLock unused = ReplicaLock.take(server, name.database())) {
      // Another leader may have had the lock first.
      if (server.has(name)) {
        return;
      }
      ReplicatedTables.addReplica(
          server,
          "CREATE %s %s %s".formatted(model.kind(), Sql.name(name), model.definitionOn(holder)),
          holder,
          table);
    }
  }

  /** One table that a replica refuses must not keep the others from it. */
  private boolean attempt(TableId name, Runnable repair) {
    try {
      repair.run();
      return true;
    } catch (Fault fault) {
      if (!fault.answered()) {
        throw fault;
      }
      // Its guard table may have either name.
      guard = null;
      problems.add(
          Problem.of(
              Code.REPLICA_LACKS_TABLE,
              "ClickHouse at %s lacks %s as the other replicas have it, and refuses to repair that: %s"
                  .formatted(server, name, fault.reason()),
              "Attach or create the table there. If that server has lost its disk, grant Baton what \"baton check\" asks for."));
      return false;
    }
  }

  private void bring(TableId name, Marker marker, ReplicaInventory holder) {
    Ddl ddl = ddlService.group().ddl();
    String object = Objects.requireNonNull(holder.objects().get(name));
    if (!marker.exists()) {
      copy(ddl, holder.server(), name, server, name);
    } else {
      RenameGuard own = guard();
      Optional<TableId> twin = ReplicatedTables.at(server, object);
      // Its queue has just brought it, or the ALTER that marks it is still on its way.
      Optional<Marker> occupant = TargetTables.marker(server, name);
      if (twin.equals(Optional.of(name)) || occupant.filter(marker::sameTable).isPresent()) {
        return;
      }
      if (twin.filter(ddlService.working()::isOthersDraft).isPresent()) {
        throw DdlExecutor.waiting(
            "the leader of another source is bringing %s to %s".formatted(name, server));
      }
      if (occupant.equals(Optional.of(Marker.NONE))) {
        problems.add(
            Problem.of(
                Code.REPLICA_LACKS_TABLE,
                "ClickHouse at %s has a table %s that is not Baton's, and no replica of the one on %s"
                    .formatted(server, name, holder.server()),
                "Rename or drop it there. Baton then brings its own."));
        return;
      }
      TableId from = twin.orElseGet(() -> draft(name, marker, holder.server()));
      // Only an exchange leaves the views on the old name working, as it did on the holder.
      if (!server.has(name)
          && server.views().readers(from) > 0
          && holder.objects().containsKey(from)
          && ReplicatedTables.at(server, Objects.requireNonNull(holder.objects().get(from)))
              .isEmpty()) {
        copy(ddl, holder.server(), from, server, name);
      }
      own.place(from, name);
      if (ddlService.working().isKind(WorkingTables.DRAFT, from) && server.has(from)) {
        own.retire(from, name, isKept(here.objects().get(name)));
      }
    }
    LOG.info("Brought {} to {}, as {} has it", name, server, holder.server());
  }

  private TableId draft(TableId name, Marker marker, Server holder) {
    return ddlService
        .working()
        .drafts(server)
        .of(marker)
        .orElseGet(
            () -> {
              TableId draft =
                  ddlService
                      .working()
                      .renamableName(server, name, WorkingTables.DRAFT, marker.table());
              copy(ddlService.group().ddl(), holder, name, server, draft);
              return draft;
            });
  }

  /** Moves out of sight what the others have moved out of sight. */
  private void retireLeftovers(Set<TableId> wanted) {
    // Tables may have been renamed under the guard since the inventory.
    ReplicaInventory now = guard == null ? here : ReplicaInventory.of(server, Set.of());
    now.objects()
        .forEach(
            (name, object) -> {
              TableId elsewhere = retired.get(object);
              if (elsewhere != null
                  && !wanted.contains(name)
                  && isBatonsName(name, object, elsewhere)
                  && !Ddl.replicatesDdl(server, name.database())) {
                boolean unused = attempt(name, () -> retire(name, object));
              }
            });
  }

  private void retire(TableId name, String object) {
    RenameGuard own = guard();
    if (object.equals(ReplicaInventory.of(server, Set.of()).objects().get(name))) {
      own.retire(name, name, isKept(object));
      LOG.info("Moved {} out of sight on {}, as on the other replicas", name, server);
    }
  }

  /** Under a name that is neither its first nor its last, a person may have saved the table. */
  private boolean isBatonsName(TableId name, String object, TableId elsewhere) {
    return ddlService.working().isKind(WorkingTables.DRAFT, name)
        || WorkingTables.wasNamed(elsewhere, name)
        || object.contains("/" + Sql.path(name) + "-");
  }

  private boolean isKept(@Nullable String object) {
    TableId elsewhere = retired.get(object);
    return elsewhere != null && ddlService.working().isKind(WorkingTables.KEPT, elsewhere);
  }

  private boolean isRetired(TableId name) {
    return ddlService.working().isKind(WorkingTables.DROPPED, name)
        || ddlService.working().isKind(WorkingTables.KEPT, name);
  }

  private RenameGuard guard() {
    if (guard == null) {
      guard = RenameGuard.take(ddlService, server, RenameGuard.Reach.OWN, confirm);
    }
    return guard;
  }
}
