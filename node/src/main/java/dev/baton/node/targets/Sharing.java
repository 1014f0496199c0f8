package dev.baton.node.targets;

import dev.baton.coordinator.table.TableId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a source's planner must know of the other sources that write to its targets.
 *
 * @param prefix what precedes a table's name in {@code _source}; empty if there are no others
 * @param turn of the plan that is being made
 * @param plans that the others have yet to finish
 * @param marker that the others' layouts give a name
 */
public record Sharing(
    String prefix, long turn, List<DdlPlan> plans, Function<TableId, Optional<Marker>> marker) {
  public static final Sharing NONE = new Sharing("", 0, List.of(), name -> Optional.empty());

  public boolean isShared() {
    return !prefix.isEmpty();
  }

  /** Those plans and a source's own, in the order in which they run. */
  public List<DdlPlan> before(List<DdlPlan> own) {
    return Stream.concat(plans.stream(), own.stream())
        .sorted(Comparator.comparingLong(DdlPlan::turn))
        .toList();
  }
}
