package dev.baton.node.verify;

import dev.baton.node.checksum.KeySlice;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.snapshot.KeyRanges;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.snapshot.Throttle;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * Reads a slice of a table in the open consistent read, one short query for each range of its key.
 *
 * @param rowBytes a guess, for the size of the first range
 */
record SourceScan(VerifyAttempt attempt, long rowBytes, KeySlice slice) {
  private static final long FIRST_RANGE_BYTES = 16 << 20;
  private static final long FIRST_RANGE_ROWS = 16_384;
  private static final int LARGEST_RANGE = 1 << 20;

  /** A range grows until it takes this long, which is how long DDL may have to wait. */
  private static final long RANGE_NANOS = Duration.ofMillis(250).toNanos();

  /** A table that no index cuts into ranges takes one query, which is silent until its end. */
  private static final Duration WHOLE_TABLE = Duration.ofHours(12);

  /** Takes one query's result, whose rows arrive one by one. */
  interface Handler {
    void accept(ResultSet rows) throws SQLException, InterruptedException;
  }

  /** How many rows to read at once, while nothing is known of their speed. */
  static int firstRange(long rowBytes) {
    return (int) Math.min(FIRST_RANGE_ROWS, 1 + FIRST_RANGE_BYTES / (rowBytes + 1));
  }

  /** {@code suffix} follows the range's condition. */
  void run(String columns, String suffix, Handler handler)
      throws SQLException, InterruptedException {
    String rest = attempt.andFilter() + suffix;
    Connection connection = attempt.connection();
    KeyRanges ranges =
        attempt.entry.keyed() ? KeyRanges.of(connection, attempt.entry.definition()) : null;
    if (ranges == null || !ranges.isIndexed()) {
      connection.setNetworkTimeout(Runnable::run, (int) WHOLE_TABLE.toMillis());
      String table = MySqlNames.quote(attempt.entry.id());
      String within = slice.condition(MySqlNames::quote);
      long started = System.nanoTime();
      read(
          connection.prepareStatement(
              "SELECT %s FROM %s WHERE %s%s".formatted(columns, table, within, rest)),
          handler);
      attempt.waitedForSource(started);
      return;
    }
    Throttle throttle = attempt.services.throttle();
    int size = firstRange(rowBytes);
    List<String> bound = slice.lower();
    do {
      size = (int) Math.min(size, throttle.burst());
      long started = System.nanoTime();
      KeyRanges.Range range =
          ranges.head(connection, new KeyRanges.Range(bound, slice.upper()), size);
      read(ranges.select(connection, columns, range, rest), handler);
      long took = System.nanoTime() - started;
      attempt.waitedForSource(started);
      bound = range.upper();
      throttle.pay(bound.equals(slice.upper()) ? 0 : size);
      if (took < RANGE_NANOS) {
        size = Math.min(2 * size, LARGEST_RANGE);
      } else if (took > 4 * RANGE_NANOS) {
        size = Math.max(size / 4, 1);
      }
    } while (!bound.equals(slice.upper()));
  }

  private void read(PreparedStatement query, Handler handler)
      throws SQLException, InterruptedException {
    handler.accept(RowPacker.stream(query));
    query.close();
    attempt.yieldToDdl();
  }
}
