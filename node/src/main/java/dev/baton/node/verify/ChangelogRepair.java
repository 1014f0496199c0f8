package dev.baton.node.verify;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.clickhouse.verify.TargetMatch;
import dev.baton.node.clickhouse.verify.TargetReader;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.Tenant;
import dev.baton.node.util.Hashes;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Appends what a changelog lacks among the rows that have certain values, without a lock in MySQL.
 *
 * <p>It takes the counter, reads MySQL, and waits for the stream to pass that read. A row that the
 * stream has not written since the counter must then add up to what was read. Any other is looked
 * at again, unless it adds up all the same.
 */
final class ChangelogRepair {
  private static final int ROUNDS = 8;
  private static final int MOST_SUMS = 200_000;

  /** Of the inserts' limit, as the rows that were read are held in memory. */
  private static final int MOST_BLOCKS = 2;

  private static final TargetMatch.Sum NONE = new TargetMatch.Sum(0, 0, 0);

  private final VerifyAttempt attempt;
  private final TargetReader reader;
  private final SourceMatch source;
  private final TargetMatch target;

  ChangelogRepair(VerifyAttempt attempt, TargetReader reader, List<ComparedColumn> columns)
      throws SQLException {
    this.attempt = attempt;
    this.reader = reader;
    this.source = new SourceMatch(attempt, columns);
    this.target = new TargetMatch(reader, columns);
  }

  /** False if the rows are too many, or some never stand still. */
  boolean run(Set<String> values) throws SQLException, InterruptedException {
    Predicate<Long> open = hash -> true;
    for (int round = 0; round < ROUNDS; round++) {
      Version counter = attempt.counter();

      Multiset<Long> counts = HashMultiset.create();
      Map<Long, byte[]> read = new HashMap<>();
      if (!read(values, counts, read)) {
        return false;
      }
      attempt.awaitStream(reader);
      Map<Long, TargetMatch.Sum> sums = target.sums(values, MOST_SUMS);
      if (sums.size() > MOST_SUMS) {
        return false;
      }
      Set<Long> moving = new HashSet<>();
      Map<Long, Long> lacking = new TreeMap<>();
      for (Long hash : Sets.filter(Sets.union(read.keySet(), sums.keySet()), open::test)) {
        TargetMatch.Sum sum = sums.getOrDefault(hash, NONE);
        long difference = counts.count(hash) - sum.count();
        if (difference != 0 && sum.highestVersion() > counter.forSnapshot()) {
          moving.add(hash);
        } else if (difference != 0) {
          lacking.put(hash, difference);
        }
      }
      append(reader.layout(), Maps.filterKeys(lacking, read::containsKey), read, sums, counter);
      Map<Long, Long> gone = Maps.filterKeys(lacking, hash -> !read.containsKey(hash));
      append(reader.asStored(), gone, target.rows(values, gone.keySet()), sums, counter);
      if (moving.isEmpty()) {
        return true;
      }
      open = moving::contains;
    }
    return false;
  }

  private boolean read(Set<String> values, Multiset<Long> counts, Map<Long, byte[]> rows)
      throws SQLException {
    DateRange dates = attempt.committed().catalog().dates();
    RowEncoder encoder = attempt.encoder(reader.layout());
    encoder.guard().holdBackRowsOver(attempt.services.maxBytes());
    RowBuffer buffer = new RowBuffer(0);
    long bytes = 0;
    for (List<String> some : Iterables.partition(values, SourceMatch.VALUES_PER_QUERY)) {
      PreparedStatement query =
          source.exactly(
              encoder.selectList() + ", " + SourceCanonicalSql.rowHash(reader.fields(), dates),
              some);
      for (ResultSet row = RowPacker.stream(query); row.next(); ) {
        long hash = SourceRows.wrapped(row, row.getMetaData().getColumnCount());
        buffer.truncate(0);
        encoder.encode(row, buffer);
        counts.add(hash);
        rows.put(hash, Arrays.copyOf(buffer.array(), buffer.size()));
        bytes += buffer.size() + Long.BYTES * 8;
        if (bytes > (long) MOST_BLOCKS * attempt.services.maxBytes()) {
          return false;
        }
      }
      query.close();
    }
    return true;
  }

  /**
   * The token follows from what is to be made up for, so that an attempt that lands late is
   * dropped, or drops the next.
   */
  private void append(
      Layout layout,
      Map<Long, Long> lacking,
      Map<Long, byte[]> rows,
      Map<Long, TargetMatch.Sum> sums,
      Version counter)
      throws InterruptedException {
    if (lacking.isEmpty()) {
      return;
    }
    RowBuffer block = new RowBuffer(0);
    StringBuilder state = new StringBuilder(layout.tenant().map(Tenant::source).orElse(""));
    int count = 0;
    for (Map.Entry<Long, Long> row : lacking.entrySet()) {
      byte[] values = Objects.requireNonNull(rows.get(row.getKey()));
      state.append(row).append(sums.getOrDefault(row.getKey(), NONE));
      for (long left = Math.abs(row.getValue()); left > 0; left--, count++) {
        block.write(values, 0, values.length);
        block.writeLong(counter.forSnapshot());
        block.writeByte(Long.signum(row.getValue()));
      }
    }
    Rows all = new Rows(attempt.entry.queue(), layout, block.array(), block.size(), count);
    String token = "cascade/%s/%s".formatted(layout.marker(), Hashes.of(state.toString()));
    // Under a quorum, a repeat counts only once it is acknowledged twice in a row.
    if (attempt
        .services
        .target()
        .insertSpooled(all, counter, token, () -> attempt.committed().ledger())) {
      boolean unused =
          attempt
              .services
              .target()
              .insertSpooled(all, counter, token, () -> attempt.committed().ledger());
    }
  }
}
