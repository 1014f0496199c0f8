package dev.baton.coordinator.ledger;

import dev.baton.coordinator.table.TableId;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A batch that is recorded, and so may be in ClickHouse wholly, partly or not at all. */
public record Pending(Mark end, Map<TableId, Digest> digests) {
  public Pending {
    digests = Collections.unmodifiableSortedMap(new TreeMap<>(digests));
  }
}
