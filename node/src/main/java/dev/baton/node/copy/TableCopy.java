package dev.baton.node.copy;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.CopyReports;
import dev.baton.node.catalog.Entry;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.source.GtidSet;
import dev.baton.node.store.CopyLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One running copy, done in small steps. Several threads may read its chunks; one at a time ends
 * it.
 */
final class TableCopy {
  private static final long POLL_NANOS = Duration.ofMillis(100).toNanos();
  private static final long RETRY_NANOS = Duration.ofSeconds(1).toNanos();

  /** A delete that has not done its work by then was killed or lost, and is asked for again. */
  private static final long DELETE_NANOS = Duration.ofMinutes(10).toNanos();

  private final CopyId id;
  private final Entry.Live entry;
  private final CopyTools tools;
  private final AtomicBoolean exclusive = new AtomicBoolean();

  private volatile @Nullable Plan plan;
  private volatile @Nullable Problem trouble;
  private volatile long notBefore = System.nanoTime();
  private volatile boolean reported;
  private OptionalLong deletedAt = OptionalLong.empty();

  TableCopy(CopyId id, Entry.Live entry, CopyTools tools) {
    this.id = id;
    this.entry = entry;
    this.tools = tools;
  }

  /** Whether {@link #step} would do anything now. */
  boolean isReady() {
    Plan known = plan;
    return !reported
        && System.nanoTime() - notBefore >= 0
        && !exclusive.get()
        && (known == null || known.hasChunks() || known.progress().complete());
  }

  Optional<Problem> problem() {
    return Optional.ofNullable(trouble)
        .map(
            why ->
                new Problem(
                    Code.COPY_FAILING,
                    entry.id(),
                    "its copy is held up: " + why.message(),
                    "Baton keeps trying."));
  }

  /** Does one piece of work. One that fails is done again later, and reported meanwhile. */
  void step(Link link) throws InterruptedException {
    try {
      Plan known = plan;
      if (known != null && known.hasChunks()) {
        copyChunk(known, link);
      } else if (exclusive.compareAndSet(false, true)) {
        try {
          beginOrEnd();
        } finally {
          exclusive.set(false);
        }
      }
      trouble = null;
    } catch (CancellationException unwanted) {
      link.close();
    } catch (SQLException e) {
      failed(link.problem(e), link);
    } catch (Fault fault) {
      failed(fault.problem(), link);
    } catch (ProblemException e) {
      failed(e.problem(), link);
    }
  }

  private void failed(Problem why, Link link) {
    link.close();
    if (why.table() == null) {
      trouble = why;
      notBefore = System.nanoTime() + RETRY_NANOS;
    } else {
      report(new CopyReports.End.Failed(why));
    }
  }

  private void copyChunk(Plan known, Link link) throws SQLException, InterruptedException {
    Connection connection = link.open(id.committed().ledger().committed().position());
    KeyRanges ranges = KeyRanges.of(connection, entry.definition());
    Plan.Chunk chunk =
        known
            .take(connection, ranges, tools.settings().chunkRows().orElse(100_000L).intValue())
            .orElse(null);
    if (chunk == null) {
      return;
    }
    GtidSet executed;
    try {
      executed = new ChunkReader(id, entry, tools).copy(connection, ranges, chunk.range());
    } catch (SQLException | RuntimeException e) {
      known.fail(chunk);
      throw e;
    }
    known
        .finish(chunk, executed)
        .ifPresent(progress -> tools.log().record(entry.id(), id.copy(), progress));
  }

  private void beginOrEnd() {
    Plan known = plan;
    if (known == null) {
      plan = new Plan(tools.log().read(entry.id(), id.copy()));
    } else if (known.progress().complete() && end(known.progress())) {
      report(new CopyReports.End.Done());
    } else if (isLost(GtidSet.parse(known.progress().seen()))) {
      report(new CopyReports.End.Spoilt());
    } else {
      notBefore = System.nanoTime() + POLL_NANOS;
    }
  }

  private boolean isLost(GtidSet seen) {
    return tools.source().seemsToLack(seen) && tools.source().lacks(seen);
  }

  private void report(CopyReports.End end) {
    reported = true;
    id.report(end);
  }

  /** Tells whether the copy is over. The order matters: catch up, settle, delete. */
  private boolean end(CopyLog.Progress progress) {
    Committed committed = id.committed();
    Version start = id.copy().start();
    // A row that moved into a finished range is in the target only once the stream has brought it.
    if (!committed.includes(GtidSet.parse(progress.seen()))) {
      return false;
    }
    if (committed.catalog().selection().archives()) {
      return true;
    }
    if (deletedAt.isEmpty() || System.nanoTime() - deletedAt.getAsLong() > DELETE_NANOS) {
      if (tools.sink().insertsBefore(entry.id(), start)) {
        return false;
      }
      tools.targets().deleteBefore(entry.layout(), start);
      deletedAt = OptionalLong.of(System.nanoTime());
    }
    return !tools.targets().holdsRowsBefore(entry.layout(), start);
  }
}
