package dev.baton.node.catalog;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work that is queued for the tables that are behind the stream: spooled blocks and deferred
 * DDL plans. Each table's work is done in the order of the counter, and a plan that names several
 * tables waits for all of them.
 */
public final class Backlogs {
  public static final Backlogs NONE = new Backlogs(List.of(), List.of());

  private final Map<TableId, Backlog> spooled = new TreeMap<>();
  private final List<DeferredPlan> plans;

  /** For each table that has any plans, the counter at the first. */
  private final Map<TableId, Version> firstPlan = new HashMap<>();

  public Backlogs(Collection<Backlog> spooled, List<DeferredPlan> plans) {
    spooled.forEach(backlog -> this.spooled.put(backlog.table(), backlog));
    this.plans = List.copyOf(plans);
    plans.forEach(
        it -> it.plan().sources().forEach(table -> firstPlan.putIfAbsent(table, it.at())));
  }

  public List<Backlog> spooled() {
    return List.copyOf(spooled.values());
  }

  public Optional<Backlog> spooled(TableId table) {
    return Optional.ofNullable(spooled.get(table));
  }

  /** Oldest first. */
  public List<DeferredPlan> plans() {
    return plans;
  }

  public boolean isEmpty() {
    return spooled.isEmpty() && plans.isEmpty();
  }

  public boolean has(TableId table) {
    return spooled.containsKey(table) || hasPlans(table);
  }

  public boolean hasPlans(TableId table) {
    return firstPlan.containsKey(table);
  }

  public Set<TableId> tables() {
    return Sets.union(spooled.keySet(), firstPlan.keySet());
  }

  /** Whether any of a table's work came before the counter had passed a value. */
  public boolean hasWorkUpTo(TableId table, Version counter) {
    Version plan = firstPlan.get(table);
    return (plan != null && !counter.isBefore(plan))
        || spooled(table).filter(it -> it.written().isBefore(counter)).isPresent();
  }

  /** The tables whose next work is an insert under a token, which may have been sent already. */
  public Set<TableId> inserting() {
    return Stream.concat(
            spooled.values().stream().filter(Backlog::hasRange).map(Backlog::table),
            publishing().stream()
                .flatMap(it -> it.plan().steps().stream())
                .filter(DdlStep.Publish.class::isInstance)
                .flatMap(it -> it.sources().stream()))
        .collect(Collectors.toSet());
  }

  /** The plans that are next, and that publish a staged snapshot. */
  public List<DeferredPlan> publishing() {
    return firstPlans().stream()
        .filter(it -> it.plan().steps().stream().anyMatch(DdlStep.Publish.class::isInstance))
        .toList();
  }

  /** The names in ClickHouse that the plans change. */
  public Set<TableId> unsettled() {
    return plans.stream().flatMap(it -> it.plan().names().stream()).collect(Collectors.toSet());
  }

  /** A table, and all others that share a plan with one of these, as its later names do. */
  public Set<TableId> joinedWith(TableId table) {
    Set<TableId> joined = new TreeSet<>(Set.of(table));
    for (boolean grew = hasPlans(table); grew; ) {
      grew = false;
      for (DeferredPlan it : plans) {
        Set<TableId> sources = it.plan().sources();
        grew |= !Collections.disjoint(joined, sources) && joined.addAll(sources);
      }
    }
    return joined;
  }

  /** The plans that share no table and no name with an earlier one. */
  public List<DeferredPlan> firstPlans() {
    Set<TableId> sources = new HashSet<>();
    Set<TableId> names = new HashSet<>();
    List<DeferredPlan> first = new ArrayList<>();
    for (DeferredPlan it : plans) {
      Set<TableId> ownSources = it.plan().sources();
      Set<TableId> ownNames = it.plan().names();
      if (Collections.disjoint(sources, ownSources) && Collections.disjoint(names, ownNames)) {
        first.add(it);
      }
      sources.addAll(ownSources);
      names.addAll(ownNames);
    }
    return first;
  }

  /** The tables whose blocks a plan has yet to wait for. */
  public List<TableId> blocking(DeferredPlan plan) {
    return plan.plan().sources().stream()
        .filter(table -> spooled(table).filter(it -> it.written().isBefore(plan.at())).isPresent())
        .toList();
  }

  /** With a plan at the end, in parts that need not wait for each other. */
  public Backlogs defer(DdlPlan plan, Version at) {
    return !plan.hasSteps()
        ? this
        : withPlans(
            Stream.concat(
                    plans.stream(), plan.parts().stream().map(part -> new DeferredPlan(at, part)))
                .toList());
  }

  /**
   * With the blocks that were committed to the spool up to {@code now}, and a range for each table
   * that needs one.
   */
  public Backlogs spool(Map<TableId, Spooled> blocks, Version now) {
    Map<TableId, Backlog> all = new TreeMap<>(spooled);
    blocks.forEach(
        (table, more) ->
            all.compute(
                table,
                (unused, known) ->
                    known == null
                        ? Backlog.of(table, more, now, !hasPlans(table))
                        : known.plus(more, now)));
    all.values().removeIf(backlog -> backlog.blocks() == 0);
    all.replaceAll((table, backlog) -> backlog.next(firstPlan.getOrDefault(table, now)));
    return new Backlogs(all.values(), plans);
  }

  /** With this in the place of its table's backlog. */
  public Backlogs with(Backlog backlog) {
    return new Backlogs(
        Stream.concat(spooled.values().stream(), Stream.of(backlog)).toList(), plans);
  }

  public Backlogs withoutBlocksOf(Set<TableId> tables) {
    return new Backlogs(Maps.filterKeys(spooled, table -> !tables.contains(table)).values(), plans);
  }

  public Backlogs withoutPlansOf(Set<TableId> tables) {
    return withPlans(
        plans.stream().filter(it -> Collections.disjoint(it.plan().sources(), tables)).toList());
  }

  /** Of equal plans, only the first is done. */
  public Backlogs without(Collection<DeferredPlan> done) {
    Set<DeferredPlan> left = new HashSet<>(done);
    List<DeferredPlan> rest = new ArrayList<>(plans);
    rest.removeIf(left::remove);
    return withPlans(rest);
  }

  private Backlogs withPlans(List<DeferredPlan> next) {
    return new Backlogs(spooled.values(), next);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Backlogs that
        && spooled.equals(that.spooled)
        && plans.equals(that.plans);
  }

  @Override
  public int hashCode() {
    return Objects.hash(spooled, plans);
  }
}
