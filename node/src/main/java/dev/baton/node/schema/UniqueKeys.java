package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the tables' unique indexes, and picks the one that identifies each table's rows. */
final class UniqueKeys {
  /** No column can have this name. */
  private static final String EXPRESSION = "";

  private final Map<TableId, Map<String, SortedMap<Integer, String>>> indexes = new HashMap<>();

  /** Adds one part of an index. A part that is an expression has no column. */
  void add(TableId table, String index, int position, @Nullable String column) {
    indexes
        .computeIfAbsent(table, t -> new HashMap<>())
        .computeIfAbsent(index, i -> new TreeMap<>())
        .put(position, column == null ? EXPRESSION : column);
  }

  /**
   * The primary key; else, of the indexes on NOT NULL columns, that with the fewest and earliest
   * columns, so that renaming an index changes nothing; else none.
   */
  List<String> best(TableId table, List<Column> columns) {
    Map<String, SortedMap<Integer, String>> all = indexes.getOrDefault(table, Map.of());
    SortedMap<Integer, String> primary = all.get("PRIMARY");
    if (primary != null) {
      return List.copyOf(primary.values());
    }
    List<String> usable = columns.stream().filter(c -> !c.nullable()).map(Column::name).toList();
    return all.values().stream()
        .map(parts -> List.copyOf(parts.values()))
        .filter(usable::containsAll)
        .min(
            Comparator.<List<String>>comparingInt(List::size)
                .thenComparing(
                    key -> key.stream().mapToInt(usable::indexOf).toArray(), Arrays::compare))
        .orElse(List.of());
  }
}
