package dev.baton.node.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Statement;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.Gtid;
import java.util.Map;

/** Finds and copies the tables whose changes the binlog doesn't carry as rows. */
interface Mending {
  /** Hands on every row so far, as an amendment needs an empty batch. */
  interface Seal {
    void run() throws InterruptedException;
  }

  /** For a rehearsal, which changes nothing. */
  Mending NONE =
      new Mending() {
        @Override
        public Map<TableId, String> reach(
            Statement.Write write, BinlogEvent.Query query, Gtid transaction, long commitMicros) {
          return Map.of();
        }

        @Override
        public boolean wasInnoDb(TableId table, long commitMicros) {
          return false;
        }

        @Override
        public void owe(Gaps gaps, Gtid transaction, Seal seal) {}
      };

  /**
   * The replicated tables that a statement may have changed, each with a reason for {@link Gaps}.
   */
  Map<TableId, String> reach(
      Statement.Write write, BinlogEvent.Query query, Gtid transaction, long commitMicros);

  /** False if that can't be told. */
  boolean wasInnoDb(TableId table, long commitMicros);

  /** Makes sure that the ledger owes these tables a copy. Seals before it amends. */
  void owe(Gaps gaps, Gtid transaction, Seal seal) throws InterruptedException;
}
