package dev.baton.node.mysql.sql;

import com.google.common.cache.CacheBuilder;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.TableChange;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Tells DDL on temporary tables from DDL on real ones, for one binlog connection. A session that
 * logs statements logs it as it was typed, though the name may be a real table's too. MySQL flags
 * all of that as thread-specific, but also much else that a stored program runs.
 */
public final class TemporaryTables {
  private static final int MAX_KNOWN = 10_000;

  private record Owned(long thread, TableId table) {}

  /** Those whose CREATE was read. Forgetting one only costs a snapshot. */
  private final Set<Owned> known =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().maximumSize(MAX_KNOWN).<Owned, Boolean>build().asMap());

  /**
   * Takes a thread-specific statement that changes no real table. A CREATE or DROP says TEMPORARY.
   */
  public void note(long thread, String defaultDatabase, String sql) {
    Tokens tokens = new Tokens(sql, SessionVariables.DEFAULT);
    try {
      if (tokens.take("CREATE", "TEMPORARY", "TABLE")
          || tokens.take("CREATE", "OR", "REPLACE", "TEMPORARY", "TABLE")) {
        tokens.take("IF", "NOT", "EXISTS");
        known.add(new Owned(thread, tokens.table(defaultDatabase)));
      } else if (tokens.take("DROP", "TEMPORARY", "TABLE")) {
        tokens.take("IF", "EXISTS");
        do {
          forget(thread, tokens.table(defaultDatabase));
        } while (tokens.take(","));
      }
    } catch (Unreadable e) {
      known.removeIf(it -> it.thread() == thread);
    }
  }

  /**
   * What thread-specific DDL does to the real tables. Where that can't be told, they get a
   * snapshot.
   *
   * @param atomic whether it was committed together with a change of the data dictionary
   */
  public List<TableChange> ofRealTables(
      long thread, List<TableChange> changes, boolean atomic, Predicate<TableId> wasInnoDb) {
    Map<TableId, TableChange> doubts = new LinkedHashMap<>();
    Consumer<TableId> lookUp =
        table -> doubts.put(table, new TableChange.Alter(table, Clauses.UNREADABLE));
    for (TableChange change : changes) {
      if (change instanceof TableChange.Truncate truncate) {
        doubts.put(
            truncate.table(),
            new TableChange.Rewritten(
                truncate.table(), "either it or a temporary table of its name was emptied"));
      } else if (change instanceof TableChange.Alter alter) {
        lookUp.accept(alter.table());
      } else if (change instanceof TableChange.Rename rename) {
        lookUp.accept(rename.from());
        lookUp.accept(rename.to());
      }
    }
    // Of DDL on a temporary table, only a TRUNCATE is logged as atomic.
    if (doubts.isEmpty() || (atomic && !(changes.get(0) instanceof TableChange.Truncate))) {
      return changes;
    }
    boolean temporary = known.contains(new Owned(thread, doubts.keySet().iterator().next()));
    for (TableChange change : changes) {
      if (change instanceof TableChange.Rename rename) {
        forget(thread, rename.from());
        if (temporary) {
          known.add(new Owned(thread, rename.to()));
        }
      }
    }
    // All DDL on a real InnoDB table is atomic.
    return temporary || (!atomic && doubts.keySet().stream().anyMatch(wasInnoDb))
        ? List.of()
        : List.copyOf(doubts.values());
  }

  /** MySQL may print a name in another case than it was typed in. */
  private void forget(long thread, TableId table) {
    known.removeIf(
        it -> it.thread() == thread && it.table().toString().equalsIgnoreCase(table.toString()));
  }
}
