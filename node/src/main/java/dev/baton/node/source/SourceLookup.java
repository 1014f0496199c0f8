package dev.baton.node.source;

import dev.baton.coordinator.table.TableId;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The look-ups that an amendment needs, all on one server. */
public interface SourceLookup {
  /** The text of all that it had executed when it was first asked. */
  String executed();

  /** Whether {@link #executed} was asked for, which another leader would get another answer to. */
  boolean hasGivenExecuted();

  SchemaSnapshot schemaSnapshot(Set<TableId> tables);

  SchemaSnapshot schemaSnapshot(Predicate<TableId> wanted);

  /** The names of the columns of every table and view, as they are now. */
  Map<TableId, Set<String>> columnNames();

  /** As it is now. If it was another, the first table map shows that and has the table reloaded. */
  String charset(String database);

  /** Those of a table's text columns, as they are now. */
  Map<String, String> collations(TableId table);

  /** Whether a condition on constants holds. */
  boolean holds(String condition);

  /** Tells for a database whether the source's log carries its rows. */
  Predicate<String> logged();
}
