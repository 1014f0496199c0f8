package dev.baton.node.verify;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableLifecycle.Part;
import dev.baton.node.catalog.TableState;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.checksum.VerifyException;
import dev.baton.node.clickhouse.verify.TargetReader;
import dev.baton.node.codec.InexactDatesException;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.util.Deadline;
import dev.baton.v1.Verification;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Verifies a table or a portion of it, and starts again if its definition changes or a server fails
 * meanwhile.
 */
final class TableVerifier {
  private static final int ATTEMPTS = 5;
  private static final Duration CASCADE_TIME = Duration.ofSeconds(2);
  private static final Duration RETRY = Duration.ofMillis(500);

  private final TableId id;
  private final Purpose purpose;
  private final LeaderStream stream;
  private final VerifyServices services;
  private final Findings findings;
  private final long began = System.nanoTime();
  private final Portion.Cutter cutter;
  private Duration sourceTime = Duration.ZERO;
  private long attemptBegan;
  private boolean snapshotted;
  private boolean gaveUp;
  private boolean more;
  private boolean misplaced;
  private Optional<String> clusterBlocker = Optional.empty();

  TableVerifier(
      TableId id,
      Purpose purpose,
      LeaderStream stream,
      VerifyServices services,
      Portion.Cutter cutter) {
    this.id = id;
    this.purpose = purpose;
    this.stream = stream;
    this.services = services;
    this.findings = new Findings(id);
    this.cutter = cutter;
  }

  /** For a table that has had its snapshot, so that another would not help. */
  void withoutSnapshot() {
    snapshotted = true;
  }

  boolean hasSnapshotted() {
    return snapshotted;
  }

  /** Whether it did not get through its portion. */
  boolean gaveUp() {
    return gaveUp;
  }

  /** Whether it has repaired all that it found, but stopped before it had found all. */
  boolean hasMore() {
    return more;
  }

  /** How long MySQL has worked for it. */
  Duration sourceTime() {
    return sourceTime;
  }

  /** Why the tables after this one need not be tried. */
  Optional<String> clusterBlocker() {
    return clusterBlocker;
  }

  /** {@code snapshotsUntil} is how long a snapshot that is under way is waited for. */
  Verification run(Deadline snapshotsUntil) throws InterruptedException {
    int failures = 0;
    while (true) {
      try {
        if (attempt(streaming(snapshotsUntil))) {
          return findings.finish();
        }
      } catch (VerifyException blocker) {
        if (blocker.kind() == VerifyException.Kind.PASSING && ++failures < ATTEMPTS) {
          Thread.sleep(RETRY.toMillis() * failures);
        } else {
          if (blocker.kind() == VerifyException.Kind.CLUSTER || isOutage()) {
            clusterBlocker = Optional.of(blocker.reason());
          }
          gaveUp = true;
          return findings.giveUp(blocker.reason());
        }
      }
    }
  }

  private boolean isOutage() {
    return services.source().outage().isPresent() || services.readers().outage().isPresent();
  }

  /** An operator's repair waits for its own snapshot however long that takes. */
  private TableState.Live streaming(Deadline snapshotsUntil) throws InterruptedException {
    Deadline until = snapshotted ? Deadline.after(VerifyRun.SNAPSHOT_WAIT) : snapshotsUntil;
    while (true) {
      CommittedState now = stream.committed();
      TableState entry = now.catalog().tables().get(id);
      Problem halt =
          entry instanceof TableState.Halted it
              ? it.problem()
              : stream.refusal(id, Duration.ofNanos(System.nanoTime() - began)).orElse(null);
      if (halt != null) {
        throw new VerifyException(
            VerifyException.Kind.TABLE, "it is halted: " + halt.code() + ": " + halt.message());
      }
      if (!(entry instanceof TableState.Live live)) {
        throw new VerifyException(VerifyException.Kind.TABLE, "it is no longer replicated");
      }
      if (now.catalog().ddlPlan().hasSteps()) {
        // The catalog is ahead of the targets.
        stream.await(later -> !later.catalog().ddlPlan().hasSteps());
        continue;
      }
      if (!live.needsSnapshot() && !now.isBehind(id)) {
        return live;
      }
      if (!(snapshotted && purpose == Purpose.REPAIR) && until.hasPassed()) {
        throw new VerifyException(
            VerifyException.Kind.TABLE,
            "it is %s; \"baton wait\" returns once that is done"
                .formatted(live.needsSnapshot() ? "being copied" : "catching up"));
      }
      stream.requireWriting(now);
      Thread.sleep(5 * LeaderStream.POLL.toMillis());
    }
  }

  /** False if it has requested a snapshot of the table, after which the table is compared again. */
  private boolean attempt(TableState.Live entry) throws InterruptedException {
    findings.restart();
    misplaced = false;
    attemptBegan = System.nanoTime();
    VerifyAttempt attempt = new VerifyAttempt(entry, stream, services);
    try (attempt) {
      if (!entry.keyed()) {
        return compareChangelog(attempt, KeySlice.ALL);
      }
      return compareKeyed(attempt)
          && (!misplaced
              || snapshot("some wrong rows may lie on another shard than their keys", Part.ROWS));
    } catch (InexactDatesException e) {
      stream.amend(repairs -> repairs.addExactDates(id, e.columns()));
      throw VerifyException.passing(e.problem().message());
    } catch (SQLException e) {
      throw VerifyException.passing(attempt.problem(e).message());
    } catch (ProblemException e) {
      throw e.problem().scope() != Problem.Scope.TABLE
          ? VerifyException.passing(e.problem().message())
          : new VerifyException(VerifyException.Kind.TABLE, e.problem().message());
    } finally {
      sourceTime = sourceTime.plus(attempt.sourceTime());
    }
  }

  private boolean compareKeyed(VerifyAttempt attempt) throws SQLException, InterruptedException {
    KeyedTable table = KeyedTable.open(attempt, isLeftEmpty(attempt.entry.snapshot()));
    table.notes().forEach(findings::note);
    Portion portion = cutter.cut(table);
    if (purpose.repairs() && portion.first()) {
      outrun(attempt, table.target().reader);
    }
    if (portion instanceof Portion.Slice slice) {
      return compareRows(table, slice.keys()) && compareChangelog(attempt, slice.keys());
    }
    if (portion instanceof Portion.Keys listed) {
      List<Difference> differences = KeyRecheck.at(table, listed.keys());
      findings.compared(listed.counted() ? listed.keys().size() : 0);
      if (!differences.isEmpty()) {
        found(table, differences);
      }
      return true;
    }
    return compareChangelog(attempt, KeySlice.ALL);
  }

  private boolean compareRows(KeyedTable table, KeySlice slice)
      throws SQLException, InterruptedException {
    more = false;
    DifferenceSearch search =
        DifferenceSearch.run(table, slice, differences -> found(table, differences));
    findings.compared(search.rows());
    if (search.isWhole()) {
      return true;
    }
    if (search.differences() == 0) {
      throw new VerifyException(
          VerifyException.Kind.TABLE,
          "too many of its rows have versions above Baton's counter; --repair raises the counter");
    }
    // A snapshot would exceed the budget, and bring back what a TTL has removed.
    if (purpose == Purpose.ROUTINE && !findings.isDifferent()) {
      more = true;
      findings.compared(0);
      return true;
    }
    findings.partial();
    String difference = "too many rows differ to find them all";
    // A snapshot would load what was left out on purpose, and can't fix what a repair could not.
    if (table.tolerance().missing() || findings.isDifferent()) {
      findings.differs();
      findings.note(difference);
      return true;
    }
    return snapshot(difference, Part.BOTH);
  }

  /** Cascades arrive a moment after the stream has passed their transactions. */
  private boolean mayLackCascade() {
    return purpose != Purpose.CASCADE
        && stream.feed().cascades().wasUnsettledSince(id, attemptBegan);
  }

  private void found(KeyedTable table, List<Difference> suspected)
      throws SQLException, InterruptedException {
    List<Difference> differences = suspected;
    if (mayLackCascade()) {
      Thread.sleep(CASCADE_TIME.toMillis());
      differences = KeyRecheck.at(table, differences.stream().map(Difference::key).toList());
      if (differences.isEmpty()) {
        return;
      }
    }
    differences.forEach(difference -> findings.add(difference, table.target()::show));
    if (!purpose.repairs()) {
      findings.differs();
      return;
    }
    List<Difference> left = differences;
    try {
      left = new RowRepairer(table).repair(differences);
    } finally {
      if (left.size() < differences.size()) {
        findings.repaired();
      }
      if (!left.isEmpty()) {
        findings.differs();
      }
    }
    if (!left.isEmpty()) {
      // A tombstone goes to its key's shard, and a snapshot clears each.
      misplaced |=
          purpose != Purpose.ROUTINE
              && table.attempt().entry.layout().shards() > 1
              && left.stream().anyMatch(it -> !it.wrongRows().isEmpty())
              && !table.tolerance().any()
              && left.stream().allMatch(RowRepairer::canBeat);
      findings.note(
          left.stream().allMatch(RowRepairer::canBeat)
              ? "%d keys still differ after being written again; see what else writes to the target"
                  .formatted(left.size())
              : "some rows have a version too high to beat; remove those above %d with ALTER TABLE ... DELETE, and repair again"
                  .formatted(TargetDatabase.HIGHEST_USABLE_VERSION));
    }
  }

  private boolean compareChangelog(VerifyAttempt attempt, KeySlice slice)
      throws SQLException, InterruptedException {
    Changelog changelog = attempt.entry.changelog();
    if (changelog == null) {
      return true;
    }
    Layout layout = changelog.layout();
    ChangelogCheck check = new ChangelogCheck(attempt, layout, slice);
    if (check.reader.table.hasRowTtl() || isLeftEmpty(attempt.entry.changelogSnapshot())) {
      String why =
          layout.target()
              + " does not hold all rows (it has a TTL, or no snapshot), so it can't be summed";
      if (!attempt.entry.keyed()) {
        throw new VerifyException(VerifyException.Kind.TABLE, why);
      }
      findings.note(why);
      return true;
    }
    ChangelogCheck.Result result =
        !attempt.entry.keyed() && attempt.isArchive()
            ? ArchiveCheck.run(attempt, check.reader)
            : check.run();
    if (!attempt.entry.keyed()) {
      findings.compared(result.sourceRows());
    }
    if (result.equal()) {
      return true;
    }
    if (mayLackCascade()) {
      throw VerifyException.passing("foreign keys keep cascading into it");
    }
    if (purpose.repairs()) {
      outrun(attempt, check.reader);
    }
    return snapshot(
        result.sourceRows() == result.targetRows() || !slice.isAll()
            ? "%s adds up to other values than MySQL has".formatted(layout.target())
            : "%s adds up to %d rows, and MySQL has %d"
                .formatted(layout.target(), result.targetRows(), result.sourceRows()),
        Part.CHANGELOG);
  }

  private boolean isLeftEmpty(SnapshotState snapshot) {
    return (purpose == Purpose.ROUTINE || purpose == Purpose.CASCADE)
        && snapshot instanceof SnapshotState.None none
        && none.skipped();
  }

  /** A row above the counter hides its key's next changes, even while its values are right. */
  private void outrun(VerifyAttempt attempt, TargetReader reader)
      throws SQLException, InterruptedException {
    long highest = reader.highestVersion();
    if (attempt.isForeign(highest) && !attempt.committed().ledger().paused()) {
      stream.amend(repairs -> repairs.raiseAbove(highest, id));
    }
  }

  /** For a difference that no list of keys describes. Tells whether the check is over. */
  private boolean snapshot(String difference, Part which) throws InterruptedException {
    findings.note(difference);
    findings.differs();
    if (!purpose.repairs() || snapshotted) {
      return true;
    }
    stream.amend(repairs -> repairs.requestSnapshot(id, which));
    snapshotted = true;
    findings.repaired();
    findings.note("a snapshot was started to repair that");
    return false;
  }
}
