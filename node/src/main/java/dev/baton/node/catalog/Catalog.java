package dev.baton.node.catalog;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Selection;
import dev.baton.node.types.DateRange;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** All that decides the bytes of a block, and the copies that are owed. */
public record Catalog(Selection selection, DateRange dates, Map<TableId, Entry> tables) {
  public Catalog {
    tables = Collections.unmodifiableSortedMap(new TreeMap<>(tables));
  }

  public List<Entry.Live> live() {
    return tables.values().stream()
        .filter(Entry.Live.class::isInstance)
        .map(Entry.Live.class::cast)
        .toList();
  }

  public List<Problem> problems() {
    return tables.values().stream()
        .filter(Entry.Halted.class::isInstance)
        .map(entry -> ((Entry.Halted) entry).problem())
        .toList();
  }

  public Set<TableId> targets() {
    return live().stream().map(entry -> entry.layout().target()).collect(Collectors.toSet());
  }

  public boolean owesCopies() {
    return live().stream().anyMatch(entry -> !(entry.copy() instanceof Copy.None));
  }

  /** Whether this copy of {@code table} is still wanted. */
  public boolean copying(TableId table, Copy.Running copy) {
    return tables.get(table) instanceof Entry.Live live && live.copy().equals(copy);
  }
}
