package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Shards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The DDL steps that must run in ClickHouse before their tables' next rows.
 *
 * @param settle the source tables whose inserts must have ended first, under their old names
 * @param turn its place among the plans of all sources, if they share targets; otherwise 0
 * @param shards on how many it runs; 0 if its targets are no local ones
 */
public record DdlPlan(
    @JsonProperty("settle") List<TableId> settle,
    @JsonProperty("works") List<DdlStep> steps,
    @JsonProperty("turn") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long turn,
    @JsonProperty("shards") @JsonInclude(JsonInclude.Include.NON_DEFAULT) int shards) {
  public static final DdlPlan NONE = new DdlPlan(List.of(), List.of());

  public DdlPlan(List<TableId> settle, List<DdlStep> steps) {
    this(settle, steps, 0, 0);
  }

  public DdlPlan on(Shards all) {
    return hasSteps() ? new DdlPlan(settle, steps, turn, all.weights().size()) : this;
  }

  /** Plans that share no table, and are for the same shards, as one. */
  public static DdlPlan of(List<DdlPlan> parts) {
    return new DdlPlan(
        parts.stream().flatMap(it -> it.settle.stream()).toList(),
        parts.stream().flatMap(it -> it.steps.stream()).toList(),
        0,
        parts.isEmpty() ? 0 : parts.get(0).shards);
  }

  public boolean hasSteps() {
    return !steps.isEmpty();
  }

  /** The source tables that it concerns, under their old and their new names. */
  public Set<TableId> sources() {
    Set<TableId> sources = new HashSet<>(settle);
    steps.forEach(step -> sources.addAll(step.sources()));
    return sources;
  }

  /** The names whose tables it waits for another source to change. */
  public List<TableId> followed() {
    return steps.stream()
        .filter(DdlStep.Follow.class::isInstance)
        .map(step -> step.names().get(0))
        .toList();
  }

  /** The source tables or queues of the steps that {@link DdlStep#reshapes}. */
  public Set<TableId> reshaped() {
    return steps.stream()
        .filter(DdlStep::reshapes)
        .flatMap(step -> step.sources().stream())
        .collect(Collectors.toSet());
  }

  /** The names in ClickHouse whose tables it changes. */
  public Set<TableId> names() {
    return steps.stream().flatMap(step -> step.names().stream()).collect(Collectors.toSet());
  }

  /**
   * The same steps in the same order, in a plan for each table. A rename keeps them together, and
   * so does a merged target that must wait for a table which joins it.
   */
  public List<DdlPlan> parts() {
    if (steps.stream().anyMatch(DdlStep.Move.class::isInstance) || mergesTable()) {
      return List.of(this);
    }
    Set<TableId> settled = Set.copyOf(settle);
    List<DdlPlan> parts = new ArrayList<>();
    for (int from = 0, to = 1; to <= steps.size(); to++) {
      List<TableId> source = steps.get(from).sources();
      if (to == steps.size() || !steps.get(to).sources().equals(source)) {
        parts.add(
            new DdlPlan(
                settled.containsAll(source) ? source : List.of(),
                List.copyOf(steps.subList(from, to)),
                turn,
                shards));
        from = to;
      }
    }
    return parts;
  }

  private boolean mergesTable() {
    Set<TableId> planned = new DdlPlan(List.of(), steps).sources();
    return planned.stream().anyMatch(Tenant::isQueue) && !planned.containsAll(settle);
  }

  /** Whether it only creates, marks and drops, which takes as long whatever a table holds. */
  public boolean touchesNoRows() {
    return steps.stream()
        .allMatch(
            step ->
                step instanceof DdlStep.Retire
                    || step instanceof DdlStep.Follow
                    || (step instanceof DdlStep.Create create && create.fill().isEmpty())
                    || (step instanceof DdlStep.Alter alter && !alter.changesColumns()));
  }

  /**
   * Its changes of name, if it does nothing but give tables names that were free. Otherwise none.
   */
  public List<DdlStep.NameChange> plainRenames() {
    return steps.size() == 1
            && steps.get(0) instanceof DdlStep.Move move
            && names().size() == 2 * move.nameChanges().size()
        ? move.nameChanges()
        : List.of();
  }

  /** Why it may take long. */
  public Problem delay() {
    String what =
        steps.stream()
            .filter(
                step ->
                    step instanceof DdlStep.Reshard
                        || (step instanceof DdlStep.Create create && !create.fill().isEmpty()))
            .findFirst()
            .map(step -> step.names().get(0) + " is being rebuilt inside ClickHouse")
            .orElse("ClickHouse is still at a schema change");
    return Problem.of(
        Code.SCHEMA_CHANGE_WAITING,
        what,
        "The table goes on as soon as that is done; system.processes tells how far it is.");
  }

  /**
   * For each name that it gives a table or a new marker, the step that does so last, and that
   * marker.
   */
  public Map<TableId, Placement> placements() {
    return placements(steps);
  }

  public static Map<TableId, Placement> placements(List<DdlStep> steps) {
    Map<TableId, Placement> placed = new LinkedHashMap<>();
    for (DdlStep step : steps) {
      if (step instanceof DdlStep.Create create) {
        placed.put(create.target(), new Placement(step, create.marker()));
      } else if (step instanceof DdlStep.Reshard reshard) {
        placed.put(reshard.rebuild().target(), new Placement(step, reshard.rebuild().marker()));
      } else if (step instanceof DdlStep.Alter alter) {
        placed.put(alter.target(), new Placement(step, alter.to()));
      } else if (step instanceof DdlStep.Retire retire) {
        placed.remove(retire.target());
      } else if (step instanceof DdlStep.Move move) {
        move.nameChanges().forEach(it -> placed.remove(it.from()));
        move.nameChanges().forEach(it -> placed.put(it.to(), new Placement(step, it.marker())));
      }
    }
    return placed;
  }

  /** All that these steps give, to whichever table, and for however short a time. */
  public static Set<Marker> markers(List<DdlStep> steps) {
    return steps.stream()
        .flatMap(step -> placements(List.of(step)).values().stream())
        .map(Placement::marker)
        .collect(Collectors.toSet());
  }

  public record Placement(DdlStep step, Marker marker) {}
}
