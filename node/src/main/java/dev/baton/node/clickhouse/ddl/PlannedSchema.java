package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Marker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One server's tables, as they will be once the steps planned so far are done. */
final class PlannedSchema {
  /** The stream waits for a plan, so one for many tables asks about whole databases. */
  private static final int MOST_SINGLY = 8;

  private final ServerGroup group;
  private final Server server;
  private final Map<Server, Map<TableId, String>> paths = new HashMap<>();
  private final Map<String, Integer> asked = new HashMap<>();
  private final Map<String, Map<TableId, ExistingTarget>> whole = new HashMap<>();
  private final Map<TableId, Optional<ExistingTarget>> known = new HashMap<>();
  private final Function<TableId, Marker> expected;
  private final Set<TableId> unsettled;
  private final List<DdlStep> deferred;
  private final RenameLock lock;
  private final ListMultimap<TableId, DdlStep> planned = ArrayListMultimap.create();
  private final Set<TableId> foreseen = new HashSet<>();
  private final Map<Server, Map<TableId, ExistingTarget>> forecasts = new HashMap<>();
  private @Nullable Map<TableId, String> views;

  PlannedSchema(ServerGroup group) {
    this(group, group.active(), name -> Marker.NONE, List.of(), new RenameLock());
  }

  /**
   * @param expected the marker that the catalogs give a name
   * @param deferred the steps of earlier plans that may not have run yet
   */
  PlannedSchema(
      ServerGroup group,
      Server server,
      Function<TableId, Marker> expected,
      List<DdlStep> deferred,
      RenameLock lock) {
    this.unsettled =
        deferred.stream().flatMap(step -> step.names().stream()).collect(Collectors.toSet());
    this.deferred = deferred;
    this.lock = lock;
    this.group = group;
    this.server = server;
    this.expected = expected;
  }

  Server server() {
    return server;
  }

  Optional<ExistingTarget> table(TableId id) {
    Optional<ExistingTarget> found = known.computeIfAbsent(id, this::lookUp);
    if (!planned.containsKey(id)) {
      return found;
    }
    Map<TableId, ExistingTarget> tables = new HashMap<>();
    found.ifPresent(table -> tables.put(id, table));
    DeferredDdlForecast.apply(planned.removeAll(id), tables);
    foreseen.add(id);
    known.put(id, Optional.ofNullable(tables.get(id)));
    return table(id);
  }

  /** Has {@link #table} show a step of this very plan, from its next call on. */
  void foresee(DdlStep step) {
    planned.put(step.names().get(0), step);
  }

  /**
   * Whether deferred steps have yet to make the name's table what it is here, so that it can't be
   * queried.
   */
  boolean isForecast(TableId id) {
    return unsettled.contains(id) || foreseen.contains(id);
  }

  /** Whether a deferred step makes a table of this name. */
  boolean isCreatedLater(TableId id) {
    return unsettled.contains(id)
        && deferred.stream()
            .anyMatch(
                step ->
                    step instanceof DdlStep.Create create
                        && create.target().equals(id)
                        && create.fill().isEmpty());
  }

  /** Whether the last deferred step on a table deletes its rows. */
  boolean endsEmptied(TableId id) {
    return Streams.findLast(deferred.stream().filter(step -> step.names().contains(id)))
        .filter(step -> step instanceof DdlStep.Empty empty && empty.layout().tenant().isEmpty())
        .isPresent();
  }

  void put(ExistingTarget table) {
    known.put(table.id(), Optional.of(table));
  }

  void remove(TableId id) {
    known.put(id, Optional.empty());
  }

  /**
   * The queries of the materialized views and dictionaries that read a name. They stay with it,
   * whatever moves.
   */
  String views(TableId id) {
    if (views == null) {
      views = new HashMap<>(readViews());
      for (DdlStep step : deferred) {
        // A table of sums is filled by the query that its view will have.
        if (step instanceof DdlStep.Create sums && sums.from() != null) {
          views.merge(sums.from().target(), sums.fill(), (known, more) -> known + " " + more);
        }
      }
    }
    return views.getOrDefault(id, "");
  }

  private Map<TableId, ExistingTarget> forecast(Server from) {
    // One query for each whole table, and no rename meanwhile, since the steps may be running.
    String sql =
        "SELECT database, name, engine, create_table_query FROM system.tables WHERE "
            + Sql.among(unsettled);
    Map<TableId, ExistingTarget> tables = new HashMap<>();
    for (List<String> row : lock.call(() -> from.select(sql))) {
      TableId id = new TableId(row.get(0), row.get(1));
      if (unsettled.contains(id)) {
        tables.put(
            id,
            row.get(2).matches("View|.*MergeTree")
                ? ExistingTarget.declared(id, row.get(2).equals("View"), row.get(3))
                : new ExistingTarget(id, row.get(2), "", "", Map.of(), row.get(3)));
      }
    }
    DeferredDdlForecast.apply(deferred, tables);
    return tables;
  }

  private Optional<ExistingTarget> forecast(Server from, TableId id) {
    return Optional.ofNullable(forecasts.computeIfAbsent(from, this::forecast).get(id));
  }

  private Optional<ExistingTarget> lookUp(TableId id) {
    Marker due = expected.apply(id);
    if (isForecast(id)) {
      // A replica is brought no table that has deferred steps, so this one may lack it.
      Optional<ExistingTarget> future = forecast(server, id);
      if (due.exists() && future.filter(it -> it.marker().sameTable(due)).isEmpty()) {
        future =
            others()
                .flatMap(other -> forecast(other, id).stream())
                .filter(it -> it.marker().sameTable(due))
                .findFirst()
                .or(() -> forecast(server, id));
      }
      if (future
          .filter(it -> it.marker().sameTable(due) && it.marker().step() < due.step())
          .isPresent()) {
        throw behind(id);
      }
      return future;
    }
    String database = id.database();
    Optional<ExistingTarget> found =
        asked.merge(database, 1, Integer::sum) <= MOST_SINGLY
            ? ExistingTarget.read(server, id)
            : Optional.ofNullable(
                whole
                    .computeIfAbsent(database, unused -> ExistingTarget.readAll(server, database))
                    .get(id));
    if (!group.replicates()) {
      return found;
    }
    if (due.exists()
        && !found.map(ExistingTarget::marker).equals(Optional.of(due))
        && others().anyMatch(other -> TargetTables.marker(other, id).equals(Optional.of(due)))) {
      throw behind(id);
    }
    return found.isEmpty() && bring(id) ? ExistingTarget.read(server, id) : found;
  }

  /** A user may have made a replicated table on one replica alone. Tells whether that was so. */
  private boolean bring(TableId id) {
    for (Server other : others().toList()) {
      String path =
          paths.computeIfAbsent(other, it -> ReplicaInventory.of(it, Set.of()).objects()).get(id);
      // One that this server has under another name is one that the other has yet to rename.
      if (path != null && path.startsWith("/") && ReplicatedTables.at(server, path).isEmpty()) {
        if (Ddl.replicatesDdl(other, id.database())) {
          throw behind(id);
        }
        ReplicaRepair.copy(group.ddl(), other, id, server, id);
        return true;
      }
    }
    return false;
  }

  private Stream<Server> others() {
    return group.healthy().stream().filter(other -> !other.equals(server));
  }

  private ProblemException behind(TableId id) {
    return DdlExecutor.waiting("%s does not show %s as another replica does".formatted(server, id));
  }

  private Map<TableId, String> readViews() {
    Map<TableId, String> queries = new HashMap<>();
    server
        .select(
            "SELECT database, name, if(engine = 'Dictionary', create_table_query, as_select) FROM system.tables WHERE engine IN ('MaterializedView', 'Dictionary')")
        .forEach(row -> queries.put(new TableId(row.get(0), row.get(1)), row.get(2)));
    Map<TableId, String> byTable = new HashMap<>();
    if (!queries.isEmpty()) {
      for (List<String> row :
          server.select(
              "SELECT database, name, d, t FROM system.tables ARRAY JOIN arrayConcat(dependencies_database, loading_dependent_database) AS d, arrayConcat(dependencies_table, loading_dependent_table) AS t")) {
        String query = queries.get(new TableId(row.get(2), row.get(3)));
        if (query != null) {
          byTable.merge(new TableId(row.get(0), row.get(1)), query + "\n", String::concat);
        }
      }
    }
    return byTable;
  }
}
