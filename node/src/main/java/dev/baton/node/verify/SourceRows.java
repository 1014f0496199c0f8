package dev.baton.node.verify;

import com.google.common.collect.Iterables;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.HashBuckets;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.checksum.PassScope;
import dev.baton.node.clickhouse.verify.TargetRows;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.snapshot.KeyRanges;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The hashes of a keyed table's rows, from MySQL. */
final class SourceRows {
  static final int KEYS_PER_QUERY = SourceMatch.VALUES_PER_QUERY;

  private static final int FIRST_CAPACITY = 1 << 14;

  /** Rows whose TTL is put to ClickHouse in one question. */
  private static final int SUMS_PER_QUESTION = 20_000;

  /** {@code ttl} is the joined text of what the target's TTL reads. */
  private record Sum(String name, String ttl, long rows, long hash, long keyBytes) {}

  /** {@code expired} if the target's TTL has it removed. */
  record Row(long hash, boolean expired) {}

  final SourceMatch byKey;
  private final VerifyAttempt attempt;
  private final TargetRows target;
  private final List<ComparedColumn> key;
  private final String keyText;
  private final String rowHash;
  private final String ttlText;

  SourceRows(VerifyAttempt attempt, TargetRows target) throws SQLException {
    DateRange dates = attempt.committed().catalog().dates();
    this.attempt = attempt;
    this.target = target;
    this.key = target.key;
    this.byKey = new SourceMatch(attempt, key);
    this.keyText = SourceCanonicalSql.join(key, dates);
    this.rowHash = SourceCanonicalSql.rowHash(target.compared, dates);
    List<ComparedColumn> inputs = target.expiry.isAsked() ? target.expiry.inputs() : List.of();
    this.ttlText = inputs.isEmpty() ? "''" : SourceCanonicalSql.join(inputs, dates);
  }

  /**
   * Scans a slice once in the open consistent read, range by range, and gives the number of rows
   * that it added.
   */
  long addSums(
      KeySlice slice, PassScope scope, long now, Function<String, ChecksumDifference> balances)
      throws SQLException, InterruptedException {
    String keyHash = SourceCanonicalSql.hash(keyText, HashBuckets.MAX_BITS);
    String keyBytes =
        key.stream()
            .filter(field -> field.form() == ComparedColumn.Form.BYTES && field.date() == null)
            .map(field -> " + LENGTH(" + MySqlNames.quote(field.name()) + ")")
            .collect(Collectors.joining("", "0", ""));
    String columns =
        "%s, %s, COUNT(*), IFNULL(SUM(%s), 0), IFNULL(SUM(%s), 0)"
            .formatted(
                scope.sum(keyText, keyHash, SourceCanonicalSql::divide),
                ttlText,
                rowHash,
                keyBytes);
    String rest =
        " AND "
            + scope.within().condition(keyHash, SourceCanonicalSql::divide)
            + (scope.bits() == 0 && ttlText.equals("''") ? "" : " GROUP BY 1, 2");
    AtomicLong added = new AtomicLong();
    new SourceScan(attempt, target.reader.table.rowBytes(), slice)
        .run(columns, rest, rows -> added.addAndGet(add(rows, now, balances)));
    return added.get();
  }

  /** The canonical texts of the keys in a range. */
  List<String> keys(KeyRanges ranges, KeyRanges.Range range) throws SQLException {
    List<String> keys = new ArrayList<>();
    try (PreparedStatement query =
            ranges.select(attempt.connection(), keyText, range, attempt.andFilter());
        ResultSet row = query.executeQuery()) {
      while (row.next()) {
        keys.add(row.getString(1));
      }
    }
    return keys;
  }

  /**
   * The rows that have exactly these keys, which is less than what a collation finds equal.
   *
   * @param thorough whether to do without the index for the elusive ones
   */
  Map<String, Row> lookUp(Collection<String> keys, long now, boolean thorough)
      throws SQLException, InterruptedException {
    long started = System.nanoTime();
    List<Sum> found = new ArrayList<>();
    for (List<String> some : Iterables.partition(keys, KEYS_PER_QUERY)) {
      Set<String> wanted = new HashSet<>(some);
      try (PreparedStatement query =
              byKey.select(keyText + ", " + ttlText + ", " + rowHash, some, thorough, "");
          ResultSet row = query.executeQuery()) {
        while (row.next()) {
          if (wanted.contains(row.getString(1))) {
            found.add(new Sum(row.getString(1), row.getString(2), 1, wrapped(row, 3), 0));
          }
        }
      }
    }
    attempt.waitedForSource(started);
    Set<String> expired = expired(found, now);
    Map<String, Row> rows = new HashMap<>();
    found.forEach(sum -> rows.put(sum.name(), new Row(sum.hash(), expired.contains(sum.ttl()))));
    return rows;
  }

  /** Packs the rows that have exactly these keys, as a snapshot would. */
  void pack(List<String> keys, RowPacker packer, long version)
      throws SQLException, InterruptedException {
    RowEncoder encoder = attempt.encoder(attempt.entry.layout());
    for (List<String> some : Iterables.partition(keys, KEYS_PER_QUERY)) {
      long started = System.nanoTime();
      PreparedStatement query = byKey.exactly(encoder.selectList(), some);
      packer.add(RowPacker.stream(query), encoder, version, 0);
      query.close();
      attempt.waitedForSource(started);
    }
    packer.flush();
  }

  /**
   * The same for at most {@link #KEYS_PER_QUERY} keys, each with more values after MySQL's.
   *
   * @param layout with the columns of those values
   */
  void pack(Map<String, byte[]> more, Layout layout, long version, RowPacker.Receiver receiver)
      throws SQLException, InterruptedException {
    RowEncoder encoder = attempt.encoder(attempt.entry.layout());
    long started = System.nanoTime();
    PreparedStatement query =
        byKey.exactly(encoder.selectList() + ", " + keyText, List.copyOf(more.keySet()));
    ResultSet row = RowPacker.stream(query);
    int keyColumn = row.getMetaData().getColumnCount();
    for (boolean any = row.next(); any; ) {
      RowBuffer block = new RowBuffer(FIRST_CAPACITY);
      int count = 0;
      for (; any && block.size() < attempt.services.maxBytes(); any = row.next(), count++) {
        encoder.encode(row, block);
        byte[] values = Objects.requireNonNull(more.get(row.getString(keyColumn)));
        block.write(values, 0, values.length);
        block.writeLong(version);
        block.writeByte(0);
      }
      receiver.accept(new Rows(attempt.entry.queue(), layout, block.array(), block.size(), count));
    }
    query.close();
    attempt.waitedForSource(started);
  }

  private long add(ResultSet row, long now, Function<String, ChecksumDifference> balances)
      throws SQLException, InterruptedException {
    long added = 0;
    List<Sum> sums = new ArrayList<>();
    for (boolean more = row.next(); more; ) {
      sums.add(
          new Sum(
              row.getString(1), row.getString(2), row.getLong(3), wrapped(row, 4), row.getLong(5)));
      more = row.next();
      if (!more || sums.size() == SUMS_PER_QUESTION) {
        Set<String> expired = expired(sums, now);
        sums.removeIf(sum -> expired.contains(sum.ttl()));
        for (Sum sum : sums) {
          balances.apply(sum.name()).addSource(sum.rows(), sum.hash(), sum.keyBytes());
          added += sum.rows();
        }
        sums.clear();
      }
    }
    return added;
  }

  private Set<String> expired(List<Sum> sums, long now) throws SQLException, InterruptedException {
    return target.expiry.isAsked() && !sums.isEmpty()
        ? target.expired(sums.stream().map(Sum::ttl).collect(Collectors.toSet()), now)
        : Set.of();
  }

  /** MySQL sums without a bound, and ClickHouse in 64 bits. */
  static long wrapped(ResultSet row, int column) throws SQLException {
    return new BigInteger(row.getString(column)).longValue();
  }
}
