package dev.baton.node.verify;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.clickhouse.store.VerificationState.Cursor;
import dev.baton.node.clickhouse.store.VerificationState.Stage;
import dev.baton.node.clickhouse.verify.TargetKeys;
import dev.baton.node.codec.Encoding;
import dev.baton.node.snapshot.KeyRanges;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Cuts the portion that one step of a background round compares.
 *
 * <p>Both servers order integers alike, so such a key is cut into slices. Any other key is listed
 * from MySQL in its order, which finds changed and missing rows, and then from the target in its
 * own, which finds strays.
 */
final class KeyWalk implements Portion.Cutter {
  private static final int LARGEST_SLICE = 1 << 20;
  private static final int LONGEST_LIST = 10_000;

  private final Cursor from;
  private Cursor to = new Cursor("", Stage.DONE, List.of(), 0);

  KeyWalk(Cursor from) {
    this.from = from;
  }

  /** Where the next step begins, given MySQL's time for this one. A table without a key has one. */
  Cursor next(Duration sourceTime) {
    return new Cursor(to.order(), to.stage(), to.after(), Pace.nextRows(to.rows(), sourceTime));
  }

  @Override
  public Portion cut(KeyedTable table) throws SQLException, InterruptedException {
    VerifyAttempt attempt = table.attempt();
    KeyRanges ranges = KeyRanges.of(attempt.connection(), attempt.entry.definition());
    List<ComparedColumn> key = table.target().key;
    String order =
        key.stream()
            .map(
                it ->
                    String.join(
                        " ",
                        it.name(),
                        it.column().type(),
                        it.targetType(),
                        it.encoding().toString()))
            .collect(Collectors.joining(", ", ranges.isIndexed() + ranges.order() + " ", ""));
    Cursor at = order.equals(from.order()) ? from : Cursor.START;
    boolean first = at.stage() == Stage.SOURCE_KEYS && at.after().isEmpty();
    long rowBytes = table.target().reader.table.rowBytes();
    // Without a floor, a slow link to MySQL would shrink the steps to one row.
    int least = 1 + SourceScan.firstRange(rowBytes) / 4;
    int rows = Math.min(LARGEST_SLICE, at.rows() == 0 ? 4 * least : Math.max(least, at.rows()));
    if (!ranges.isIndexed()
        || attempt.entry.layout().mapping().hashesAny(attempt.entry.definition().key())) {
      // Each range, and each list of keys, would read the whole table.
      to = new Cursor(order, Stage.DONE, List.of(), rows);
      return new Portion.Slice(KeySlice.ALL, true);
    }
    if (!ranges.order().contains("-") && key.stream().allMatch(KeyWalk::isInteger)) {
      long started = System.nanoTime();
      List<String> upper = ranges.next(attempt.connection(), at.after(), rows).upper();
      attempt.waitedForSource(started);
      to = new Cursor(order, upper.isEmpty() ? Stage.DONE : Stage.SOURCE_KEYS, upper, rows);
      return new Portion.Slice(
          new KeySlice(attempt.entry.definition().key(), at.after(), upper), first);
    }
    // No key is longer than its row.
    long fit = 1 + SuspectKeys.maxBytes() / ChecksumDifference.listBytes(1, rowBytes);
    rows = (int) Math.min(rows, Math.min(fit, LONGEST_LIST));
    Tolerance tolerance = table.tolerance();
    Stage afterRows = attempt.entry.changelog() == null ? Stage.DONE : Stage.CHANGELOG;
    if (at.stage() == Stage.CHANGELOG) {
      to = new Cursor(order, Stage.DONE, List.of(), rows);
      return new Portion.Changelog();
    }
    if (at.stage() == Stage.SOURCE_KEYS && !tolerance.missing()) {
      long started = System.nanoTime();
      KeyRanges.Range range = ranges.next(attempt.connection(), at.after(), rows);
      List<String> keys = table.source().keys(ranges, range);
      attempt.waitedForSource(started);
      Stage then = tolerance.keepsAll() ? afterRows : Stage.TARGET_KEYS;
      to = new Cursor(order, range.upper().isEmpty() ? then : at.stage(), range.upper(), rows);
      return new Portion.Keys(keys, true, first);
    }
    TargetKeys.Page page =
        new TargetKeys(table.target())
            .after(at.stage() == Stage.TARGET_KEYS ? at.after() : List.of(), rows);
    to =
        new Cursor(order, page.last().isEmpty() ? afterRows : Stage.TARGET_KEYS, page.last(), rows);
    return new Portion.Keys(page.keys(), tolerance.missing(), first);
  }

  private static boolean isInteger(ComparedColumn field) {
    return field.column().type().matches("(tiny|small|medium|big)?int")
        && field.targetType().matches("U?Int\\d+")
        && field.encoding().equals(Encoding.PLAIN);
  }
}
