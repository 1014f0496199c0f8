package dev.baton.node.snapshot.changelog;

import dev.baton.coordinator.ledger.Version;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.snapshot.ProgressMeter;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.snapshot.SnapshotId;
import dev.baton.node.snapshot.SnapshotServices;
import dev.baton.node.snapshot.SourceConnection;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Poll;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * One attempt to stage the difference between a table's rows in MySQL and its changelog. One that
 * fails leaves nothing to resume from.
 */
final class ChangelogSnapshotAttempt {

  /** The changelogs of other tables wait for this one. */
  private static final Duration BEHIND_AT_MOST = Duration.ofSeconds(5);

  private final SnapshotId id;
  private final TableState.Live entry;
  private final Layout changelog;
  private final SnapshotServices services;
  private final TargetDatabase.StagingWriter stage;
  private final ProgressMeter meter;

  ChangelogSnapshotAttempt(
      SnapshotId id, TableState.Live entry, SnapshotServices services, ProgressMeter meter) {
    this.meter = meter;
    this.id = id;
    this.entry = entry;
    this.changelog = Objects.requireNonNull(entry.changelog()).layout();
    this.services = services;
    this.stage = services.target().stage(entry.id(), changelog, id.snapshot().id());
  }

  StagingTable run() throws InterruptedException {
    MySqlServer source =
        id.term()
            .watermarks()
            .server()
            .map(services.source()::server)
            .orElseThrow(() -> new CancellationException("the stream has not reached MySQL yet"));
    stage.create(id.committed().ledger());
    long changed = Objects.requireNonNull(entry.changelog()).changedMicros();
    long commitMicros =
        changelog.mapping().timeColumn().isEmpty()
            ? 0
            : changed == 0 ? source.refresh().clockMicros() : changed;
    Version cut;
    try (SourceConnection link = new SourceConnection(services.source())) {
      link.prepareFor(entry.definition());
      cut = read(source, link);
    } catch (SQLException e) {
      throw source.problem(e);
    }
    // Nothing up to the cut may still be on its way: no batch, and no insert that was given up.
    await(() -> !id.committed().ledger().committed().version().isBefore(cut));
    if (!Poll.until(
        Deadline.after(BEHIND_AT_MOST), () -> id.committed().hasWritten(entry.id(), cut))) {
      throw new CancellationException("the table is behind");
    }
    await(() -> !services.target().hasRunningInsertBelow(entry.queue(), id.snapshot().start()));
    await(() -> stage.hasCaughtUp(changelog));
    stage.subtract(cut);
    return measure(cut, commitMicros);
  }

  private Version read(MySqlServer source, SourceConnection link)
      throws SQLException, InterruptedException {
    RowEncoder encoder =
        changelog.encoder(
            entry.definition(), id.committed().catalog().dates(), services.source().hashSalt());
    Runnable endTurn = encoder.guard().takeTurn();
    try {
      return read(source, link, encoder);
    } finally {
      endTurn.run();
    }
  }

  private Version read(MySqlServer source, SourceConnection link, RowEncoder encoder)
      throws SQLException, InterruptedException {
    ConsistentRead snapshot =
        ConsistentRead.open(
            source,
            link,
            entry.id(),
            encoder.selectList(),
            changelog.mapping().andFilter(entry.definition()),
            id.term().watermarks());
    CompletableFuture<Version> cut = snapshot.cut();
    try {
      Layout layout = stage.layout();
      RowPacker packer =
          new RowPacker(
              layout.target(),
              layout,
              services.maxBytes(),
              services.throttle(),
              rows -> {
                if (cut.isCompletedExceptionally()) {
                  cut.join();
                }
                services
                    .target()
                    .insertSnapshot(rows, id.snapshot().start(), () -> id.committed().ledger());
                services.snapshotRows().increment(rows.count());
                meter.add(rows.count(), System.nanoTime());
              });
      long read = packer.add(snapshot.rows(), encoder, 0, 1);
      packer.flush();
      link.close();
      // A keyed table's own snapshot counts the same values.
      if (!entry.keyed()) {
        services.adjustments().add(entry.id(), encoder.takeAdjusted());
      }
      await(() -> cut.isDone() && !services.target().isInserting(layout.target()));
      await(() -> stage.hasCaughtUp(layout));
      if (stage.rows().stream().mapToLong(it -> it).sum() != read) {
        throw new CancellationException("an insert into its stage was repeated or lost");
      }
      return cut.join();
    } finally {
      cut.cancel(false);
    }
  }

  private StagingTable measure(Version cut, long commitMicros) {
    List<Long> ofShards = stage.rows();
    long rows = ofShards.stream().mapToLong(it -> it).sum();
    int slices = StagingTable.slicesFor(rows, stage.bytes());
    boolean additive = !entry.keyed() && id.committed().catalog().capture().archives(entry.id());
    return new StagingTable(
            stage.layout().target(), rows, slices, cut.forSnapshot(), additive, null, commitMicros)
        .spread(ofShards, slices);
  }

  /** Ends by throwing once the snapshot is no longer wanted. */
  private void await(BooleanSupplier condition) throws InterruptedException {
    CommittedState unused =
        Poll.forValue(() -> Optional.of(id.committed()).filter(wanted -> condition.getAsBoolean()));
  }
}
