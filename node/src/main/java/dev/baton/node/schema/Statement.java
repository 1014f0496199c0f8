package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import java.util.Set;

/** What the text of a binlog QUERY event means for the stream. */
public sealed interface Statement {
  record Begin() implements Statement {}

  record Commit() implements Statement {}

  record Rollback() implements Statement {}

  record Savepoint() implements Statement {}

  record RollbackToSavepoint() implements Statement {}

  /** An xid is spelled as the binlog has it: {@code X'6162',X'',1}. */
  record XaStart(String xid) implements Statement {}

  record XaEnd() implements Statement {}

  record XaCommit(String xid, boolean onePhase) implements Statement {}

  record XaRollback(String xid) implements Statement {}

  /** Changes no table's columns, key or rows. */
  record Irrelevant() implements Statement {}

  /**
   * Table DDL. A name that a swap passes through is both created and changed.
   *
   * @param created by CREATE TABLE, or as the new name of a rename
   * @param changed altered, dropped, renamed away, or on either side of a partition operation
   * @param opensTransaction the rows of a CREATE TABLE ... SELECT follow, then a commit
   */
  record Schema(
      Set<TableId> created,
      Set<TableId> changed,
      Set<TableId> truncated,
      Set<String> droppedDatabases,
      boolean opensTransaction)
      implements Statement {}

  /** A change of rows that was logged as its text. Triggers and functions may touch any table. */
  record Write() implements Statement {}

  /** The reason never quotes more than keywords, since a statement may hold secrets. */
  record Unknown(String why) implements Statement {}
}
