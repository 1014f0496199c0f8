package dev.baton.node.batch;

import dev.baton.node.catalog.Adjustments;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.Selection;
import dev.baton.node.ddl.Workshop;
import dev.baton.node.sink.Sink;
import dev.baton.node.sink.Targets;
import dev.baton.node.source.Source;
import dev.baton.node.store.EventLog;
import dev.baton.node.store.SchemaHistory;
import io.micrometer.core.instrument.Counter;
import java.util.function.BooleanSupplier;

/**
 * What a feed works with; it outlives every feed.
 *
 * @param selection this node's own
 * @param agreed whether every live node has that selection
 */
public record Services(
    Source source,
    Targets targets,
    Workshop workshop,
    Sink sink,
    SchemaHistory history,
    EventLog events,
    Adjustments adjustments,
    BufferSettings limits,
    Selection selection,
    BooleanSupplier agreed,
    Counter committedRows) {
  /** Whether the catalog should now take up this node's selection. */
  public boolean settingsAreDue(Catalog catalog) {
    return !catalog.selection().equals(selection) && agreed.getAsBoolean();
  }
}
