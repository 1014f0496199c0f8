package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.schema.Column;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells in advance whether tables can share the targets that they are given, as {@link ColumnDiff}
 * would find.
 */
public final class MergeTrial {
  /**
   * Of one target's tables so far: all their columns' types, the columns that each has, and those
   * of their keys.
   */
  private record Shape(Map<String, String> types, Set<String> common, Set<String> keys) {}

  private final Map<TableId, Shape> targets = new HashMap<>();

  /** Adds a table, unless there is a reason why it would halt. */
  public Optional<Problem> add(TargetSpec spec) {
    Shape shape =
        targets.getOrDefault(
            spec.target(), new Shape(Map.of(), Set.copyOf(spec.names()), Set.of()));
    Set<String> common = Set.copyOf(Sets.intersection(shape.common(), Set.copyOf(spec.names())));
    Set<String> keys = ImmutableSet.copyOf(Iterables.concat(shape.keys(), spec.key()));
    for (String name : keys) {
      if (!common.contains(name)) {
        return Optional.of(spec.lacksSharedKey(name).problem());
      }
    }
    Map<String, String> types = new HashMap<>(shape.types());
    for (Column column : spec.columns()) {
      String standard = TypeMapping.clickHouseType(column);
      String now = types.getOrDefault(column.name(), standard);
      String both =
          now.equals(standard) || spec.typeRule(column.name()).isPresent()
              ? now
              : WiderType.forBoth(now, column).orElse(null);
      if (both == null) {
        return Optional.of(spec.needsOtherType(column.name(), standard, now).problem());
      }
      types.put(column.name(), both);
    }
    targets.put(spec.target(), new Shape(types, common, keys));
    return Optional.empty();
  }
}
