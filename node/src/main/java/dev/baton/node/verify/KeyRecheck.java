package dev.baton.node.verify;

import dev.baton.coordinator.ledger.Version;
import dev.baton.node.clickhouse.verify.TargetRows;
import dev.baton.v1.Verification.Difference.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rechecks single keys on both servers; nothing else declares a row different.
 *
 * <p>It takes the counter, reads MySQL, waits for the stream to pass that read, and reads the
 * target. Had the row changed since the counter, the target would show a higher version. So a row
 * that differs at or below the counter is wrong, and so is one above all versions that were given
 * out.
 */
final class KeyRecheck {
  /** A key that has moved this often is one that the stream keeps writing, whole each time. */
  private static final int ROUNDS = 2;

  private final KeyedTable table;
  private final List<Difference> differences = new ArrayList<>();

  private KeyRecheck(KeyedTable table) {
    this.table = table;
  }

  static List<Difference> at(KeyedTable table, Collection<String> keys)
      throws SQLException, InterruptedException {
    KeyRecheck look = new KeyRecheck(table);
    Collection<String> open = keys;
    for (int round = 0; round < ROUNDS && !open.isEmpty(); round++) {
      open = look.round(open, round > 0);
    }
    return look.differences;
  }

  /** Gives the keys that need another round. */
  private List<String> round(Collection<String> keys, boolean thorough)
      throws SQLException, InterruptedException {
    Version counter = table.attempt().counter();
    Map<String, SourceRows.Row> source = table.source().lookUp(keys, table.now(), thorough);
    table.attempt().awaitStream(table.target().reader);
    Map<String, List<TargetRows.Row>> target = table.target().lookUp(keys, table.now());
    List<String> unequal = new ArrayList<>(keys);
    unequal.removeIf(key -> !differ(source.get(key), target.getOrDefault(key, List.of())));
    if (table.target().expiry.isAsked()) {
      // A row may have fallen due between the two reads.
      Map<String, SourceRows.Row> again = table.source().lookUp(unequal, table.now(), thorough);
      again.values().removeIf(row -> !row.expired());
      unequal.removeIf(key -> again.containsKey(key) && !target.containsKey(key));
    }
    // After the rows, so that a tombstone which hid one is seen.
    Map<String, Long> versions = table.target().versions(unequal);
    Predicate<String> wrong =
        key ->
            (thorough || !table.source().byKey.isElusive(key))
                && (isSettled(versions.getOrDefault(key, 0L), counter)
                    || hasStale(source.get(key), target.getOrDefault(key, List.of()), counter));
    if (unequal.stream().anyMatch(wrong)) {
      // A schema change reaches the target before the catalog, and voids the attempt only then.
      table.attempt().awaitStream();
    }
    List<String> open = new ArrayList<>();
    for (String key : unequal) {
      if (wrong.test(key)) {
        List<TargetRows.Row> rows = target.getOrDefault(key, List.of());
        Kind kind =
            !source.containsKey(key) ? Kind.STRAY : rows.isEmpty() ? Kind.MISSING : Kind.CHANGED;
        differences.add(
            new Difference(
                kind, key, versions.getOrDefault(key, 0L), wrongAmong(rows, source.get(key))));
      } else {
        open.add(key);
      }
    }
    return open;
  }

  /** An archive keeps deleted rows, but its latest row of a key that MySQL has was not deleted. */
  private List<TargetRows.Row> wrongAmong(List<TargetRows.Row> rows, SourceRows.@Nullable Row row) {
    long latest = rows.stream().mapToLong(TargetRows.Row::version).max().orElse(0);
    boolean outdated = row != null && rows.stream().noneMatch(it -> matches(row, it));
    return rows.stream()
        .filter(
            it ->
                !matches(row, it)
                    && (!table.tolerance().keeps(it) || (outdated && it.version() == latest)))
        .toList();
  }

  private boolean isSettled(long version, Version counter) {
    return Long.compareUnsigned(version, counter.forSnapshot()) <= 0
        || table.attempt().isForeign(version);
  }

  /** Under a tuned sorting key, a wrong row can lie beside one that keeps moving. */
  private boolean hasStale(
      SourceRows.@Nullable Row row, List<TargetRows.Row> rows, Version counter) {
    return rows.stream()
        .anyMatch(
            it ->
                !matches(row, it)
                    && !table.tolerance().keeps(it)
                    && isSettled(it.version(), counter));
  }

  private boolean differ(SourceRows.@Nullable Row row, List<TargetRows.Row> rows) {
    if (rows.isEmpty()) {
      return row != null && !row.expired() && !table.tolerance().missing();
    }
    return (row != null && !row.expired() && rows.stream().noneMatch(it -> matches(row, it)))
        || rows.stream().anyMatch(it -> !matches(row, it) && !table.tolerance().keeps(it));
  }

  private static boolean matches(SourceRows.@Nullable Row source, TargetRows.Row target) {
    return source != null && source.hash() == target.hash();
  }
}
