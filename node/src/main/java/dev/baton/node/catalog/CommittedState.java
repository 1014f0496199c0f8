package dev.baton.node.catalog;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.source.SourcePosition;
import java.util.stream.Stream;

/** The ledger as a leader last wrote it, with the catalog that it names. */
public record CommittedState(Ledger ledger, Catalog catalog) {
  /** Whether these transactions are wholly in ClickHouse, be it in the spool. */
  public boolean includes(SourcePosition position) {
    return position.isIncludedIn(ledger.committed().position().complete());
  }

  /** Whether a table's targets lack some of what is committed. */
  public boolean isBehind(TableId table) {
    return Stream.of(table, catalog.queueOf(table))
        .anyMatch(queue -> ledger.spooled().containsKey(queue) || catalog.backlogs().has(queue));
  }

  /** Whether a table's targets have all that was committed up to a value of the counter. */
  public boolean hasWritten(TableId table, Version upTo) {
    return isDrained(table, upTo) && isDrained(catalog.queueOf(table), upTo);
  }

  private boolean isDrained(TableId queue, Version upTo) {
    Spooled recent = ledger.spooled().get(queue);
    return (recent == null || !recent.from().isBefore(upTo))
        && !catalog.backlogs().hasWorkUpTo(queue, upTo);
  }

  /** The same for all tables, those that are gone from the source too. */
  public boolean hasWritten(Version upTo) {
    return Stream.concat(ledger.spooled().keySet().stream(), catalog.backlogs().tables().stream())
        .allMatch(table -> hasWritten(table, upTo));
  }
}
