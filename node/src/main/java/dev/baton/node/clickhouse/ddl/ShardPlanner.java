package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.config.Shards;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Sharding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans what a local table needs beyond its columns: to be on every shard, with each row on the
 * right one. It does nothing for a target that is not on shards.
 */
final class ShardPlanner {
  private final DdlPlanner plan;
  private final ServerGroup group;

  /** By shard and database, the names that one of its servers has. */
  private final Map<Map.Entry<Integer, String>, Set<String>> names = new HashMap<>();

  private final Set<TableId> spread = new HashSet<>();

  ShardPlanner(DdlPlanner plan, ServerGroup group) {
    this.plan = plan;
    this.group = group;
  }

  /** Throws the table's problem unless its Distributed table can be made. */
  void requirePossible(TargetSpec spec) {
    Sharding wanted = spec.mapping().sharding();
    if (wanted == null) {
      return;
    }
    TableId shown = Shards.distributed(spec.target());
    ExistingTarget taken =
        Stream.concat(
                plan.schema().table(shown).stream(),
                IntStream.rangeClosed(2, wanted.weights().size())
                    .filter(shard -> has(shard, shown))
                    .boxed()
                    .flatMap(
                        shard -> ExistingTarget.read(group.shard(shard).active(), shown).stream()))
            .filter(it -> !DistributedTables.mayReplace(it.engine(), it.marker()))
            .findFirst()
            .orElse(null);
    if (taken != null) {
      throw taken.unsuitable(
          spec,
          List.of(
              "on shards that name is for the Distributed table, and the rows go to "
                  + spec.target()));
    }
    if (Ddl.replicatesDdl(plan.schema().server(), shown.database())) {
      throw new ProblemException(
          new Problem(
              Code.TARGET_UNSUITABLE,
              spec.source().id(),
              "the database %s is Replicated, and Baton makes and rebuilds a table on each shard by itself"
                  .formatted(shown.database()),
              "Give it a target in an Atomic database, and run \"baton resync %s\"."
                  .formatted(spec.source().id())));
    }
  }

  /** A server of each shard that has a table of this name. */
  List<Server> holders(TableId name) {
    List<Server> holders = new ArrayList<>(List.of(plan.schema().server()));
    if (!name.equals(Shards.distributed(name))) {
      group.knownOnAllShards().stream()
          .map(group::shardOf)
          .distinct()
          .filter(shard -> shard.number() > 1)
          .map(ServerGroup::active)
          .filter(server -> server.has(name))
          .forEach(holders::add);
    }
    return holders;
  }

  /**
   * Brings a table, empty, to the shards that lack it, and tells whether one of those had rows of
   * it.
   *
   * @param before how its rows lay, if that is known
   */
  boolean spread(TargetSpec spec, ExistingTarget table, Optional<Sharding> before) {
    Sharding wanted = spec.mapping().sharding();
    if (wanted == null || plan.schema().isCreatedLater(table.id()) || plan.isNew(table.id())) {
      return false;
    }
    List<Integer> lacking =
        IntStream.rangeClosed(2, wanted.weights().size())
            .filter(shard -> !has(shard, table.id()))
            .boxed()
            .toList();
    if (!lacking.isEmpty() && spread.add(table.id())) {
      plan.add(emptyTwin(spec.queue(), table));
      AggregateView.spread(plan, spec.queue(), table.id());
    } // One that a rename has yet to give this name is on no shard so far.
    return before
        .filter(
            it ->
                has(1, table.id())
                    && lacking.stream()
                        .anyMatch(
                            shard ->
                                shard <= it.weights().size() && it.weights().get(shard - 1) > 0))
        .isPresent();
  }

  /** The step that creates a table on the shards that lack it. */
  DdlStep emptyTwin(TableId queue, ExistingTarget table) {
    return new DdlStep.Create(
        queue,
        table.id(),
        table.marker(),
        false,
        plan.twin(table, CreateStatement.of(table.statement()), table.marker()),
        table.marker(),
        "",
        false);
  }

  /**
   * Throws the table's problem if a further shard has another table under its name than the first.
   */
  void requireAlike(TargetSpec spec) {
    TableId name = spec.target();
    if (spec.mapping().sharding() == null || plan.schema().isForecast(name) || plan.isNew(name)) {
      return;
    }
    Optional<String> first = TargetTables.marker(plan.schema().server(), name).map(Marker::table);
    for (Server server : Iterables.skip(holders(name), 1)) {
      if (!TargetTables.marker(server, name).map(Marker::table).equals(first)) {
        throw new ProblemException(
            new Problem(
                Code.TARGET_UNSUITABLE,
                spec.source().id(),
                "shard %d has a table %s that the first shard lacks, or has another of"
                    .formatted(server.topology().shard(), name),
                "Drop or rename it on every server of shard %d. Then run \"baton resync %s\"."
                    .formatted(server.topology().shard(), spec.source().id())));
      }
    }
  }

  /** How a new table's rows are to lie. */
  static Optional<Sharding> of(TargetSpec spec, CreateStatement table) {
    return Optional.ofNullable(spec.mapping().sharding())
        .map(wanted -> resolve(spec, wanted, List.of(), table));
  }

  /**
   * Has the rows moved unless they lie as they should, and gives the layout from then on.
   *
   * @param table as the plan leaves it so far
   * @param unsharded whether its rows are known to be all on the first shard
   */
  Layout place(
      ColumnDiff change, Layout layout, Supplier<ExistingTarget> table, boolean unsharded) {
    TargetSpec spec = change.spec;
    Sharding wanted = spec.mapping().sharding();
    if (wanted == null) {
      return layout;
    }
    ExistingTarget found = table.get();
    CreateStatement statement = CreateStatement.of(found.statement());
    Optional<Sharding> lying = ShardNote.in(found.statement()).flatMap(it -> carried(it, change));
    Sharding sharding =
        resolve(spec, wanted, lying.map(Sharding::columns).orElse(List.of()), statement);
    Layout placed = layout.with(layout.mapping().on(sharding));
    String note = ShardNote.of(sharding);
    if (lying.map(ShardNote::of).equals(Optional.of(note))
        || (unsharded && Shards.inUse(sharding.weights()).size() == 1)) {
      return TargetNote.SHARDS.in(found.statement()).equals(Optional.of(note))
          ? placed
          : plan.alter(spec.queue(), placed, TargetNote.SHARDS.set(found.statement(), note));
    }
    Marker marker = Marker.fresh();
    plan.settle(spec.queue());
    plan.add(reshard(spec, found, statement.with(TargetNote.SHARDS, note), placed, marker));
    return placed.with(marker);
  }

  /** Under its columns' new names; empty unless each of them keeps its values. */
  private static Optional<Sharding> carried(Sharding before, ColumnDiff change) {
    Set<String> kept =
        change.mappings.stream()
            .filter(ColumnDiff.ColumnMapping::safe)
            .flatMap(it -> Stream.ofNullable(it.from()))
            .collect(Collectors.toSet());
    return Optional.of(before)
        .filter(it -> kept.containsAll(it.columns()))
        .map(it -> it.renamed(change::nameAfter));
  }

  private DdlStep.Reshard reshard(
      TargetSpec spec,
      ExistingTarget found,
      CreateStatement statement,
      Layout before,
      Marker marker) {
    Marker other = Marker.fresh();
    // Beside the target, where its readers have their grants.
    TableId via = new TableId(found.id().database(), "baton_moving_" + other.table());
    List<String> columns = StoredColumns.of(found).names();
    Layout read = before.withColumns(List.of());
    return new DdlStep.Reshard(
        new DdlStep.Create(
            spec.queue(),
            via,
            other,
            false,
            plan.twin(found.as(via, other), statement, other),
            Marker.NONE,
            "",
            false,
            null,
            read),
        new DdlStep.Create(
            spec.queue(),
            found.id(),
            marker,
            false,
            plan.twin(found, statement, marker),
            before.marker(),
            "(%1$s) SELECT %1$s FROM %2$s".formatted(Sql.names(columns), Sql.name(via)),
            false,
            null,
            read.at(via).with(other)),
        before.sharding().orElseThrow(),
        columns,
        spec.kind() == TargetSpec.Kind.ROWS);
  }

  /**
   * The columns are those of a rule, or else the whole key. They then stay for as long as they can,
   * so that a longer key moves no row, and the tables of a merged target agree though their keys
   * differ.
   */
  private static Sharding resolve(
      TargetSpec spec, Sharding wanted, List<String> noted, CreateStatement table) {
    Map<String, String> types =
        Maps.transformValues(table.columns(), it -> Expressions.words(it).get(0));
    List<String> common =
        spec.names().stream()
            .filter(name -> spec.others().stream().allMatch(it -> it.columns().contains(name)))
            .toList();
    List<String> possible = spec.source().key().isEmpty() ? common : spec.source().key();
    // A change of any column that the rows are sorted by is a tombstone and a new row.
    List<String> lasting =
        spec.tenant().isEmpty()
            ? possible
            : spec.kind() == TargetSpec.Kind.ROWS ? table.identity(common) : common;
    List<String> columns = wanted.columns();
    if (columns.isEmpty() && lasting.containsAll(noted)) {
      columns = noted;
    }
    if (columns.isEmpty() && spec.source().key().isEmpty()) {
      columns =
          possible.stream()
              .filter(name -> Sharding.Form.of(types.getOrDefault(name, "")) != Sharding.Form.OTHER)
              .toList();
    }
    List<String> chosen = columns.isEmpty() ? possible : columns;
    if (chosen.isEmpty() || !common.containsAll(chosen)) {
      throw spec.cannotMerge(
          "not all of them have the columns %s, which choose a row's shard"
              .formatted(chosen.isEmpty() ? spec.names() : chosen));
    }
    return new Sharding(
        wanted.weights(),
        chosen,
        chosen.stream().map(name -> types.getOrDefault(name, "")).toList());
  }

  private boolean has(int shard, TableId table) {
    return names
        .computeIfAbsent(
            Map.entry(shard, table.database()),
            key ->
                group.shard(shard).healthy().stream()
                    .flatMap(
                        server ->
                            server
                                .select(
                                    "SELECT name FROM system.tables WHERE database = "
                                        + Sql.text(table.database()))
                                .stream())
                    .map(row -> row.get(0))
                    .collect(Collectors.toSet()))
        .contains(table.table());
  }
}
