package dev.baton.node.verify;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.checksum.VerifyException;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.snapshot.SourceConnection;
import dev.baton.node.util.Deadline;
import dev.baton.v1.Verification;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Verifies some tables, one after another. */
record VerifyRun(LeaderStream stream, Purpose purpose, VerifyServices services, Results results) {
  private static final Logger LOG = LoggerFactory.getLogger(VerifyRun.class);

  /** How long tables that are being copied are waited for, once all others are done. */
  static final Duration SNAPSHOT_WAIT = Duration.ofSeconds(10);

  /** The tables that the status lists. */
  static List<TableId> listed(Catalog catalog) {
    return catalog.tables().values().stream()
        .filter(entry -> entry instanceof TableState.Live || entry instanceof TableState.Halted)
        .map(TableState::id)
        .toList();
  }

  /** Waits until the catalog has all that MySQL has done, or gives why it can't. */
  Optional<String> awaitStream() throws InterruptedException {
    SourceConnection link = new SourceConnection(services.source());
    try (link) {
      Connection connection = link.open(stream.begin().ledger().committed().position());
      stream.awaitStream(link.server().seen(connection));
      return Optional.empty();
    } catch (SQLException e) {
      return Optional.of(link.problem(e).message());
    } catch (ProblemException e) {
      return Optional.of(e.problem().message());
    } catch (VerifyException blocker) {
      return Optional.of(blocker.reason());
    }
  }

  /** {@code blocker} is what {@link #awaitStream} gave. */
  SortedMap<TableId, Verification> over(Collection<TableId> tables, Optional<String> blocker)
      throws InterruptedException {
    Catalog catalog = stream.committed().catalog();
    Predicate<TableId> isSnapshotting =
        id -> catalog.tables().get(id) instanceof TableState.Live live && live.needsSnapshot();
    SortedMap<TableId, Verification> done = new TreeMap<>();
    Optional<String> stopped = blocker;
    Optional<Deadline> snapshotsUntil = Optional.empty();
    for (TableId id : tables.stream().sorted(Comparator.comparing(isSnapshotting::test)).toList()) {
      Deadline until = snapshotsUntil.orElse(Deadline.after(SNAPSHOT_WAIT));
      snapshotsUntil = isSnapshotting.test(id) ? Optional.of(until) : snapshotsUntil;
      Verification result;
      long began = System.currentTimeMillis();
      if (stopped.isPresent()) {
        result = new Findings(id).giveUp(stopped.get());
      } else {
        TableVerifier check =
            new TableVerifier(id, purpose, stream, services, Portion.Cutter.WHOLE_TABLE);
        result = check.run(until);
        stopped = check.clusterBlocker();
      }
      results.finish(stream.committed(), id, began, result);
      report(id, result);
      done.put(id, result);
    }
    return done;
  }

  /** To the metrics, and a repair also to the log and the history. */
  void report(TableId id, Verification result) {
    results.count(result);
    if (result.getOutcome() == Verification.Outcome.REPAIRED) {
      String detail = "%s (%s): %s".formatted(id, purpose.cause(), Results.describe(result));
      LOG.info("Repaired {}", detail);
      services.events().add(stream.committed().ledger().epoch(), EventLog.Kind.REPAIR, detail);
    }
  }
}
