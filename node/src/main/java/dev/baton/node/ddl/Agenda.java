package dev.baton.node.ddl;

import dev.baton.coordinator.ledger.TableId;
import java.util.List;

/**
 * What must be done in ClickHouse before the stream may go on. This is a stored format.
 *
 * @param settle the source tables whose inserts must have ended first, under their old names
 */
public record Agenda(List<TableId> settle, List<Work> works) {
  public static final Agenda NONE = new Agenda(List.of(), List.of());

  public boolean hasWork() {
    return !works.isEmpty();
  }
}
