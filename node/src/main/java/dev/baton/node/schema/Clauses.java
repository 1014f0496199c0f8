package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import java.util.Optional;

/** What a CREATE TABLE or an ALTER TABLE asks for. */
public final class Clauses {
  static final Clauses UNREADABLE = new Clauses();

  private Clauses() {}

  Optional<TableDefinition> create(TableId table, String databaseCharset) {
    return Optional.empty();
  }

  Optional<Altered> alter(TableDefinition before, String databaseCharset) {
    return Optional.empty();
  }
}
