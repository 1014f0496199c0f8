package dev.baton.node.snapshot;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotReports;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.InexactDatesException;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.codec.SizeGuard;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.snapshot.KeyRanges.Range;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Rows;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/**
 * Takes a key range from the snapshot queue, reads its first part from MySQL, and inserts the rows.
 */
final class RangeReader {
  private final TableSnapshot snapshot;
  private final SnapshotServices services;
  private final SourceConnection link;
  private Runnable endTurn = () -> {};
  private Range range;
  private double expectedBytes;
  private long inserted;

  RangeReader(
      TableSnapshot snapshot, Range range, SnapshotServices services, SourceConnection link) {
    this.snapshot = snapshot;
    this.range = range;
    this.services = services;
    this.link = link;
  }

  /** What fails is left to be read again, and reported meanwhile. */
  void run(RangeSizing sizing) throws InterruptedException {
    try {
      readHead(sizing);
      snapshot.succeeded();
      return;
    } catch (CancellationException unwanted) {
      // The snapshot queue is about to drop this snapshot, or to hold it while the cluster is
      // paused.
    } catch (SizeGuard.HeldBack tooLargeForMany) {
      snapshot.hasLargeRows = true;
    } catch (InexactDatesException e) {
      snapshot.breakOff(new SnapshotReports.End.InexactDates(e.columns()));
    } catch (SQLException e) {
      snapshot.failed(link.problem(e));
    } catch (ProblemException e) {
      snapshot.failed(e.problem());
    } finally {
      endTurn.run();
    }
    link.close();
    snapshot.ranges = null;
    snapshot.meter.add(-inserted, System.nanoTime());
    snapshot.plan.putBack(range);
  }

  private void readHead(RangeSizing sizing) throws SQLException, InterruptedException {
    // Take the counter first, and read only once MySQL shows all that it stands for. Then every
    // change with a lower version is in the rows, and every other change beats them.
    CommittedState committed = snapshot.id.committed();
    Position position = committed.ledger().committed().position();
    link.prepareFor(snapshot.id.in(committed).definition());
    Connection connection = link.open(position);
    MySqlServer.requireReached(connection, position);
    snapshot.plan.readsFrom(link.uuid());
    snapshot.meter.start(System.nanoTime());
    TableState.Live table = snapshot.id.in(committed);
    KeyRanges ranges = snapshot.ranges;
    if (ranges == null || !ranges.isOf(table.definition())) {
      ranges = lookUp(connection, table);
    }
    if (ranges.isIndexed()) {
      cut(connection, table, ranges, sizing);
    }
    boolean whole = read(connection, committed, ranges);
    if (!whole) {
      lookUp(connection, table);
    }
    snapshot.plan.finish(range, inserted, link.server().state(connection).executed());
  }

  /** After an ALTER of the key's collation or direction, the ranges so far may leave gaps. */
  private KeyRanges lookUp(Connection connection, TableState.Live table) throws SQLException {
    KeyRanges ranges = KeyRanges.of(connection, table.definition());
    if (!snapshot.plan.follows(ranges.order())) {
      snapshot.breakOff(new SnapshotReports.End.Invalidated());
      throw new CancellationException();
    }
    // Again after each failure, which may be that of a replica that was away.
    if (snapshot.staging != null && snapshot.ranges == null) {
      snapshot.staging.create();
    }
    snapshot.ranges = ranges;
    return ranges;
  }

  private void cut(
      Connection connection, TableState.Live table, KeyRanges ranges, RangeSizing sizing)
      throws SQLException {
    if (snapshot.width == 0) {
      snapshot.width = SizeEstimates.width(connection, table, ranges, range);
    }
    // MySQL's estimate may have been far too low.
    RangeSizing known =
        new RangeSizing(Math.max(sizing.backlog(), snapshot.meter.rows()), sizing.elapsed());
    long rows = known.rows(snapshot.width, services.maxBytes(), services.settings());
    Range head = ranges.head(connection, range, rows);
    expectedBytes = head.equals(range) ? 0 : (double) rows * snapshot.width;
    snapshot.plan.keep(range, head);
    range = head;
  }

  /** Tells whether one query has read the whole table. */
  private boolean read(Connection connection, CommittedState committed, KeyRanges ranges)
      throws SQLException, InterruptedException {
    TableState.Live table = snapshot.id.in(committed);
    Version counter = committed.ledger().committed().version();
    RowEncoder encoder =
        table
            .layout()
            .encoder(table.definition(), committed.catalog().dates(), services.source().hashSalt());
    if (snapshot.hasLargeRows) {
      endTurn = encoder.guard().takeTurn();
    } else {
      encoder.guard().holdBackRowsOver(services.maxBytes());
    }
    RowPacker packer =
        new RowPacker(
            snapshot.staging == null ? table.queue() : snapshot.staging.layout().target(),
            snapshot.staging == null ? table.layout() : snapshot.staging.layout(),
            services.maxBytes(),
            services.throttle(),
            rows -> insert(rows, counter, table.layout().marker()));
    packer.expect(expectedBytes);
    Optional<Long> most = services.settings().queryRows().filter(rows -> ranges.isIndexed());
    Range rest = range;
    Range chunk;
    while (true) {
      chunk = most.isEmpty() ? rest : ranges.head(connection, rest, most.get());
      PreparedStatement query =
          ranges.select(
              connection,
              encoder.selectList(),
              chunk,
              table.layout().mapping().andFilter(table.definition()));
      packer.add(RowPacker.stream(query), encoder, counter.forSnapshot(), 0);
      query.close();
      if (chunk.equals(rest)) {
        break;
      }
      rest = new Range(chunk.upper(), rest.upper());
      snapshot.id.committed();
    }
    packer.flush();
    services.adjustments().add(table.id(), encoder.takeAdjusted());
    if (inserted > 0) {
      snapshot.width = (double) packer.bytes() / (double) inserted;
    }
    return chunk.equals(Range.ALL);
  }

  /** The range is read again if the target has got another marker meanwhile. */
  private void insert(Rows rows, Version counter, Marker marker) throws InterruptedException {
    services
        .target()
        .insertSnapshot(
            rows,
            counter,
            () -> {
              CommittedState now = snapshot.id.committed();
              if (!snapshot.id.in(now).layout().marker().equals(marker)) {
                throw new CancellationException();
              }
              return now.ledger();
            });
    inserted += rows.count();
    snapshot.meter.add(rows.count(), System.nanoTime());
    services.snapshotRows().increment(rows.count());
  }
}
