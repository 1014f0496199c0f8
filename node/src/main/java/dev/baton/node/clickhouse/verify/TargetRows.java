package dev.baton.node.clickhouse.verify;

import com.google.common.collect.Iterables;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.HashBuckets;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.checksum.PassScope;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The hashes of a keyed table's rows, from ClickHouse. */
public final class TargetRows {
  /** Each query may have to read the key's columns of the whole table. */
  private static final int KEYS_PER_QUERY = 10_000;

  /** A tombstone keeps this much of each string outside the keys, for constraints and views. */
  private static final int TOMBSTONE_STRING = 256;

  /** Takes what one moment of the target holds. */
  public interface Listener {
    /** Live rows that the stream has not touched since the counter. */
    void sum(String name, long rows, long hash, long keyBytes)
        throws SQLException, InterruptedException;

    /** One such row by itself. */
    void row(String key, Row row) throws SQLException, InterruptedException;

    /** A key with a row or a tombstone above the counter. */
    void moved(String key, long version) throws SQLException, InterruptedException;
  }

  /** A live row. A tuned sorting key lets one key have several. */
  public record Row(long hash, long version) {}

  public final TargetReader reader;
  public final List<ComparedColumn> key;
  public final List<ComparedColumn> compared;
  public final TtlExpiry expiry;
  public final Set<String> fading;
  private final Layout layout;
  private final String table;
  private final String version;
  private final String keyText;
  private final String rowHash;

  public TargetRows(TargetReader reader) {
    this.reader = reader;
    layout = reader.layout;
    List<ComparedColumn> fields = reader.fields();
    key = reader.fields(reader.planned().key());
    fading = new TreeSet<>(reader.table.fadingColumns());
    fading.retainAll(layout.columns());
    compared =
        fields.stream().filter(field -> !fading.contains(field.name()) && !field.isJson()).toList();
    expiry = new TtlExpiry(reader.table, fields, layout.flagColumn());
    table = Sql.name(layout.whole());
    version = Sql.name(layout.versionColumn());
    keyText = TargetCanonicalSql.join(key);
    rowHash = TargetCanonicalSql.rowHash(compared);
  }

  /**
   * Reads a slice once. FINAL hides tombstones, so the moved keys come from a read without it. An
   * insert that lands between the two can only make equal hash buckets look different.
   *
   * @param eachRow whether to give every row by itself, in the place of sums
   */
  public void scan(
      KeySlice slice,
      PassScope scope,
      boolean eachRow,
      Version counter,
      long now,
      Listener listener)
      throws SQLException, InterruptedException {
    String keyHash = TargetCanonicalSql.hash(keyText, HashBuckets.MAX_BITS);
    String within =
        reader.ownRows()
            + " AND "
            + slice.condition(Sql::name)
            + " AND "
            + scope.within().condition(keyHash, TargetCanonicalSql::divide);
    String keyBytes = "intDiv(length(%s), 2)".formatted(keyText);
    // No column of MySQL's has a name that ends in a space.
    String sums =
        eachRow
            ? "%s, toUInt64(1), %s, %s".formatted(keyText, rowHash, version)
            : "toString(%s) AS `sum `, count(), sum(%s), sum(%s)"
                .formatted(
                    scope.sum(keyText, keyHash, TargetCanonicalSql::divide), rowHash, keyBytes);
    reader.select(
        """
        SELECT %1$s FROM %2$s FINAL WHERE %3$s AND %4$s <= %5$d AND %6$s%7$s UNION ALL \
        SELECT %8$s AS `key `, toUInt64(0), max(%4$s), toUInt64(0) FROM %2$s \
        WHERE %3$s AND %4$s > %5$d GROUP BY `key `"""
            .formatted(
                sums,
                table,
                within,
                version,
                counter.forSnapshot(),
                live(now),
                eachRow ? "" : " GROUP BY `sum `",
                keyText),
        row -> {
          long third = Long.parseUnsignedLong(row[2]);
          if (row[1].equals("0")) {
            listener.moved(row[0], third);
          } else if (eachRow) {
            listener.row(row[0], new Row(third, Long.parseLong(row[3])));
          } else {
            listener.sum(row[0], Long.parseLong(row[1]), third, Long.parseLong(row[3]));
          }
        });
  }

  public Map<String, List<Row>> lookUp(Collection<String> keys, long now)
      throws SQLException, InterruptedException {
    Map<String, List<Row>> rows = new HashMap<>();
    for (List<String> some : Iterables.partition(keys, KEYS_PER_QUERY)) {
      reader.select(
          "SELECT %s, %s, %s FROM %s FINAL %s AND %s"
              .formatted(keyText, rowHash, version, table, having(some), live(now)),
          row ->
              rows.computeIfAbsent(row[0], unused -> new ArrayList<>(1))
                  .add(new Row(Long.parseUnsignedLong(row[1]), Long.parseUnsignedLong(row[2]))));
    }
    return rows;
  }

  /** The highest version of each key that has any row or tombstone. */
  public Map<String, Long> versions(Collection<String> keys)
      throws SQLException, InterruptedException {
    Map<String, Long> versions = new HashMap<>();
    for (List<String> some : Iterables.partition(keys, KEYS_PER_QUERY)) {
      reader.select(
          "SELECT %s AS `key `, max(%s) FROM %s %s GROUP BY `key `"
              .formatted(keyText, version, table, having(some)),
          row -> versions.put(row[0], Long.parseUnsignedLong(row[1])));
    }
    return versions;
  }

  /** The columns that MySQL no longer has, and whose values no new row could compute. */
  public Map<String, String> keptColumns() {
    Map<String, String> kept = new TreeMap<>(reader.table.types());
    kept.keySet().retainAll(reader.table.independentColumns());
    reader.planned().columns().forEach(column -> kept.remove(column.name()));
    kept.remove(layout.versionColumn());
    kept.remove(layout.flagColumn());
    layout.tenant().ifPresent(tenant -> kept.keySet().retainAll(tenant.stale()));
    return kept;
  }

  /** For each of these keys that has a live row, some of its columns as RowBinary. */
  public Map<String, byte[]> values(List<String> columns, List<String> keys)
      throws SQLException, InterruptedException {
    Map<String, byte[]> values = new HashMap<>();
    reader.select(
        "SELECT %s, hex(formatRow('RowBinary', %s)) FROM %s FINAL %s AND %s = 0"
            .formatted(
                keyText, Sql.names(columns), table, having(keys), Sql.name(layout.flagColumn())),
        row -> values.put(row[0], HexFormat.of().parseHex(row[1])));
    return values;
  }

  /** Those of these texts, each of what the TTL reads in a row, that the TTL has removed by now. */
  public Set<String> expired(Set<String> texts, long now)
      throws SQLException, InterruptedException {
    Set<String> expired = new HashSet<>();
    reader.select(expiry.question(texts, now), row -> expired.add(row[0]));
    return expired;
  }

  /** The most that one of the {@link #tombstones} takes, but for its keys. */
  public int tombstoneBytes() {
    return reader.fields().stream()
        .mapToInt(field -> field.form() == ComparedColumn.Form.BYTES ? TOMBSTONE_STRING : 32)
        .sum();
  }

  /**
   * A tombstone of version {@code at} for each of these rows, by key, that is still live and not
   * above that. They are read from the target, in its own types, since only it knows where a wrong
   * row is sorted. A newer row in another partition does not end one.
   */
  public Rows tombstones(TableId source, Map<String, List<Row>> wrong, long at) {
    List<String> rows = new ArrayList<>();
    wrong.forEach(
        (key, own) ->
            own.forEach(
                row ->
                    rows.add(
                        "'%s %s %s'"
                            .formatted(
                                key,
                                Long.toUnsignedString(row.version()),
                                Long.toUnsignedString(row.hash())))));
    List<ComparedColumn> fields = reader.fields();
    StringJoiner columns = new StringJoiner(", ");
    for (ComparedColumn field : fields) {
      boolean cut =
          field.form() == ComparedColumn.Form.BYTES
              && field.cast().isEmpty()
              && !field.targetType().contains("FixedString")
              && !layout.identity().contains(field.name());
      String name = Sql.name(field.name());
      columns.add(cut ? "substring(%s, 1, %d)".formatted(name, TOMBSTONE_STRING) : name);
    }
    byte[] bytes =
        reader.rowBinary(
            "SELECT %s, toUInt64(%d), toUInt8(1) FROM %s FINAL %s AND %s = 0 AND %s <= %d AND concatWithSeparator(' ', %s, toString(%s), toString(%s)) IN (%s) SETTINGS do_not_merge_across_partitions_select_final = 1"
                .formatted(
                    columns,
                    at,
                    table,
                    having(List.copyOf(wrong.keySet())),
                    Sql.name(layout.flagColumn()),
                    version,
                    at,
                    keyText,
                    version,
                    rowHash,
                    String.join(", ", rows)));
    return new Rows(source, reader.asStored(), bytes, bytes.length, rows.size());
  }

  /** A key for people. */
  public String show(String text) {
    String[] values = text.split(",", -1);
    return IntStream.range(0, values.length)
        .mapToObj(i -> key.get(i).name() + "=" + key.get(i).show(values[i]))
        .collect(Collectors.joining(", "));
  }

  private String live(long now) {
    return Sql.name(layout.flagColumn())
        + " = 0"
        + (expiry.exists() ? " AND NOT " + expiry.condition(now) : "");
  }

  /** The key is in the sorting key, so it may filter before FINAL. The rest is for the index. */
  public String having(List<String> keys) {
    StringJoiner indexed = new StringJoiner(" AND ").add(reader.ownRows());
    List<String[]> values = keys.stream().map(text -> text.split(",", -1)).toList();
    for (int i = 0; i < key.size(); i++) {
      ComparedColumn field = key.get(i);
      int at = i;
      List<Optional<String>> literals =
          values.stream()
              .map(row -> TargetCanonicalSql.literal(field, row[at]))
              .distinct()
              .toList();
      if (literals.stream().allMatch(Optional::isPresent)) {
        indexed.add(
            literals.stream()
                .map(Optional::orElseThrow)
                .collect(Collectors.joining(", ", Sql.name(field.name()) + " IN (", ")")));
      }
    }
    return "PREWHERE %s IN ('%s') WHERE %s".formatted(keyText, String.join("', '", keys), indexed);
  }
}
