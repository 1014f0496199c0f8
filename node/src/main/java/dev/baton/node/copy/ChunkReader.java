package dev.baton.node.copy;

import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.Entry;
import dev.baton.node.sink.Rows;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.MySqlServer;
import dev.baton.node.types.RowBuffer;
import dev.baton.node.types.RowEncoder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Copies one range of a table. */
final class ChunkReader {
  private static final Duration RETRY = Duration.ofMillis(100);

  /** An insert that fails for this long gives up its read, and says why. */
  private static final long PATIENCE_NANOS = Duration.ofSeconds(20).toNanos();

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
    // Left open on a failure: closing would first read all the rest, and the connection is dropped.
    PreparedStatement statement = ranges.select(connection, encoder.selectList(), range);
    statement.setFetchSize(Integer.MIN_VALUE);
    ResultSet row = statement.executeQuery();
    for (boolean more = row.next(); more; ) {
      RowBuffer buffer = new RowBuffer(1 << 16);
      int count = 0;
      for (; more && buffer.size() < tools.maxBytes(); more = row.next()) {
        encoder.encode(row, buffer);
        buffer.writeLong(mark.version().forCopy());
        buffer.writeByte(0);
        count++;
      }
      insert(
          new Rows(entry.id(), entry.layout(), buffer.array(), buffer.size(), count),
          mark.version());
    }
    statement.close();
    tools.adjustments().add(entry.id(), encoder.takeAdjusted());
    return MySqlServer.state(connection).executed();
  }

  private void insert(Rows rows, Version counter) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (true) {
      Ledger ledger = id.committed().ledger();
      Problem why = tools.replicas().outage().orElse(null);
      Replica via = tools.replicas().active().orElse(null);
      Outcome<Verdict> outcome =
          via == null ? null : await(via, tools.sink().copy(via, rows, counter, ledger));
      if (outcome instanceof Outcome.Known<Verdict> known) {
        if (known.value() instanceof Verdict.Acknowledged) {
          tools.copiedRows().increment(rows.count());
          return;
        }
        if (known.value() instanceof Verdict.Refused refused) {
          throw new ProblemException(refused.problem());
        }
        // Fenced: by new rules for another table, unless the next look shows that this copy is
        // over.
      } else if (via != null && outcome instanceof Outcome.Unknown<Verdict> unknown) {
        why = unknown.why();
        if (unknown.elsewhere()) {
          tools.replicas().failed(via, why);
        }
      }
      if (why != null && System.nanoTime() - deadline > 0) {
        throw new ProblemException(why);
      }
      Thread.sleep(RETRY.toMillis());
    }
  }

  /** Null if the replica is given up before it answers. */
  private @Nullable Outcome<Verdict> await(Replica via, CompletableFuture<Outcome<Verdict>> answer)
      throws InterruptedException {
    while (tools.replicas().fault(via).isEmpty() && id.wanted().isPresent()) {
      try {
        return answer.get(RETRY.toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        // Look at the replica again.
      } catch (ExecutionException e) {
        throw new IllegalStateException("an insert ends in an outcome", e);
      }
    }
    return null;
  }
}
