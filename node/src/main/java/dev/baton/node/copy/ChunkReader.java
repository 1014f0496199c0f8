package dev.baton.node.copy;

import dev.baton.coordinator.ledger.Mark;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.Entry;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.MySqlServer;
import dev.baton.node.types.RowEncoder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Copies one range of a table. */
final class ChunkReader {
  private final CopyId id;
  private final Entry.Live entry;
  private final CopyTools tools;

  ChunkReader(CopyId id, Entry.Live entry, CopyTools tools) {
    this.id = id;
    this.entry = entry;
    this.tools = tools;
  }

  /** Gives all that MySQL had executed when the rows were read. */
  GtidSet copy(Connection connection, KeyRanges ranges, KeyRanges.Range range)
      throws SQLException, InterruptedException {
    // Take the counter first, and read only once MySQL shows all that it stands for. Then every
    // change with a lower version is in the rows, and every other change beats them.
    Committed committed = id.committed();
    Mark mark = committed.ledger().committed();
    if (!MySqlServer.awaitExecuted(connection, GtidSet.touchedAt(mark.position()))) {
      throw new SQLException("it is behind the stream");
    }
    RowEncoder encoder =
        new RowEncoder(entry.definition(), entry.layout().columns(), committed.catalog().dates());
    RowPacker packer =
        new RowPacker(
            entry.id(),
            entry.layout(),
            tools.maxBytes(),
            tools.throttle(),
            rows -> {
              tools.inserter().insert(rows, mark.version(), () -> id.committed().ledger());
              tools.copiedRows().increment(rows.count());
            });
    PreparedStatement statement = ranges.select(connection, encoder.selectList(), range);
    packer.add(RowPacker.stream(statement), encoder, mark.version().forCopy(), 0);
    statement.close();
    packer.flush();
    tools.adjustments().add(entry.id(), encoder.takeAdjusted());
    return MySqlServer.state(connection).executed();
  }
}
