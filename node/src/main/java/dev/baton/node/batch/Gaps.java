package dev.baton.node.batch;

import dev.baton.coordinator.table.TableId;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the open transaction changed in a way that the stream can't follow. Each reason
 * goes on from "transaction X".
 */
final class Gaps {
  private final Map<TableId, String> tables = new TreeMap<>();
  private @Nullable String all;

  void add(TableId table, String why) {
    tables.putIfAbsent(table, why);
  }

  /** It can't be told which tables. */
  void addAll(String why) {
    all = why;
  }

  boolean isEmpty() {
    return all == null && tables.isEmpty();
  }

  Optional<String> why(TableId table) {
    return Optional.ofNullable(tables.getOrDefault(table, all));
  }

  void clear() {
    tables.clear();
    all = null;
  }
}
