package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import dev.baton.node.codec.Masking;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How the columns that a target was written with become those that it is to have.
 *
 * @param before as they were sent; empty if unknown
 * @param origins by the new names
 * @param drops whether the columns of {@code before} that lead nowhere are known to be gone
 * @param mapping that the target was written with, and {@code comments} those that the source had
 * @param inClear as {@link RowNotes#inClear} gives them
 */
public record ColumnLineage(
    List<Column> before,
    List<String> keyBefore,
    Map<String, Origin> origins,
    boolean drops,
    Mapping mapping,
    Map<String, String> comments,
    Set<String> inClear) {
  /** Of a target that nothing is known about. */
  public static final ColumnLineage UNKNOWN =
      new ColumnLineage(List.of(), List.of(), Map.of(), false, Mapping.PLAIN, Map.of(), Set.of());

  /** Each column goes on from the one of its name, if there is one. */
  public static ColumnLineage byName(TableDefinition before, Layout layout, boolean drops) {
    List<Column> sent =
        before.columns().stream()
            .filter(it -> layout.columns().contains(it.name()))
            .map(it -> layout.mapping().hashed().contains(it.name()) ? Masking.masked(it) : it)
            .toList();
    return new ColumnLineage(
        sent,
        before.key(),
        Map.of(),
        drops,
        layout.mapping(),
        before.traits().comments(),
        Set.of());
  }

  public static ColumnLineage of(TableDefinition before, Layout layout, Altered altered) {
    Map<String, Origin> origins = new HashMap<>();
    List<Column> columns = altered.definition().columns();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Origin origin = altered.origins().get(i);
      // More decimals leave a value the same, but not its text.
      if (origin instanceof Origin.Kept kept
          && layout.mapping().hashed().contains(kept.name())
          && before.columns().stream()
              .anyMatch(it -> it.name().equals(kept.name()) && it.scale() != column.scale())) {
        origin = new Origin.Kept(kept.name(), false);
      }
      origins.put(column.name(), origin);
    }
    return byName(before, layout, true).with(origins);
  }

  /** With these further columns, which hold their type's default in the old rows. */
  public ColumnLineage adding(List<String> columns) {
    return with(Maps.toMap(columns, name -> new Origin.Filled(null, false)));
  }

  /**
   * With what no ALTER of the target can do: hash a column, or rename one for one table of several.
   */
  ColumnLineage towards(TargetSpec spec) {
    Map<String, Origin> changed = new HashMap<>();
    for (String name : before.isEmpty() ? List.<String>of() : spec.names()) {
      boolean hashed = spec.mapping().hashed().contains(name);
      if (!(origin(name) instanceof Origin.Kept kept)) {
        changed.put(name, hashed ? new Origin.Computed() : origin(name));
      } else if ((hashed && !mapping.hashed().contains(kept.name()))
          || (!spec.others().isEmpty() && !kept.name().equals(name))) {
        changed.put(name, new Origin.Computed());
      } else if (mapping.hashed().contains(kept.name())
          && !(hashed && mapping.saltDigest().equals(spec.mapping().saltDigest()))) {
        changed.put(name, new Origin.Kept(kept.name(), false));
      }
    }
    return with(changed);
  }

  public ColumnLineage with(Mapping other) {
    return new ColumnLineage(before, keyBefore, origins, drops, other, comments, inClear);
  }

  ColumnLineage blanking(Set<String> columns) {
    return new ColumnLineage(before, keyBefore, origins, drops, mapping, comments, columns);
  }

  /** The old names of the columns that go on under another. */
  Set<String> renamed() {
    return origins.entrySet().stream()
        .flatMap(
            it ->
                it.getValue() instanceof Origin.Kept kept && !kept.name().equals(it.getKey())
                    ? Stream.of(kept.name())
                    : Stream.empty())
        .collect(Collectors.toSet());
  }

  Origin origin(String column) {
    return origins.getOrDefault(column, new Origin.Kept(column, true));
  }

  Optional<Column> was(String name) {
    return before.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  private ColumnLineage with(Map<String, ? extends Origin> changed) {
    Map<String, Origin> all = new HashMap<>(origins);
    all.putAll(changed);
    return new ColumnLineage(before, keyBefore, all, drops, mapping, comments, inClear);
  }
}
