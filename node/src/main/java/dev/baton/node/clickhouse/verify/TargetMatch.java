package dev.baton.node.clickhouse.verify;

import com.google.common.collect.Iterables;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.clickhouse.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the rows of a target or a changelog by the canonical texts of some of their columns. */
public record TargetMatch(TargetReader reader, List<ComparedColumn> columns) {
  private static final int VALUES_PER_QUERY = 10_000;

  /** Makes equal what MySQL's usual collations take for equal, and more. */
  private static final String FOLDED =
      "replaceAll(lowerUTF8(replaceRegexpAll(normalizeUTF8NFKD(toValidUTF8(unhex(%s))), '\\\\p{M}| +$', '')), 'ß', 'ss')";

  /** A row of a changelog, as often as its signs add up to. */
  public record Sum(long count, long highestVersion, long stored) {}

  /**
   * The distinct texts of some columns, in the rows that have or once had one of these values, or
   * one that a collation may find equal. Gives a few more than {@code most} if there are more.
   */
  public Set<String> similar(List<ComparedColumn> wanted, Collection<String> values, int most)
      throws SQLException, InterruptedException {
    Set<String> found = new HashSet<>();
    for (List<String> some : Iterables.partition(values, VALUES_PER_QUERY)) {
      if (found.size() <= most) {
        reader.select(
            "SELECT DISTINCT %s FROM %s WHERE %s LIMIT %d SETTINGS use_skip_indexes = 1"
                .formatted(
                    TargetCanonicalSql.join(wanted), table(), condition(some, true), most + 1),
            row -> found.add(row[0]));
      }
    }
    return found;
  }

  /**
   * The distinct texts of some columns, in all versions of the rows that have exactly these values.
   */
  public Set<String> exactly(List<ComparedColumn> wanted, Collection<String> values)
      throws SQLException, InterruptedException {
    Set<String> found = new HashSet<>();
    for (List<String> some : Iterables.partition(values, VALUES_PER_QUERY)) {
      reader.select(
          "SELECT DISTINCT %s FROM %s WHERE %s"
              .formatted(TargetCanonicalSql.join(wanted), table(), isAmong(some)),
          row -> found.add(row[0]));
    }
    return found;
  }

  /**
   * For a changelog: by their hashes, the rows that have exactly these values; one more than {@code
   * most} if there are more.
   */
  public Map<Long, Sum> sums(Collection<String> values, int most)
      throws SQLException, InterruptedException {
    Map<Long, Sum> sums = new HashMap<>();
    for (List<String> some : Iterables.partition(values, VALUES_PER_QUERY)) {
      reader.select(
          "SELECT %s AS `hash `, sum(%s), max(%s), count() FROM %s WHERE %s GROUP BY `hash ` LIMIT %d"
              .formatted(
                  TargetCanonicalSql.rowHash(reader.fields()),
                  Sql.name(reader.layout.flagColumn()),
                  Sql.name(reader.layout.versionColumn()),
                  table(),
                  isAmong(some),
                  Math.max(0, most + 1 - sums.size())),
          row ->
              sums.put(
                  Long.parseUnsignedLong(row[0]),
                  new Sum(
                      Long.parseLong(row[1]),
                      Long.parseUnsignedLong(row[2]),
                      Long.parseLong(row[3]))));
    }
    return sums;
  }

  /**
   * Those of the same rows that have these hashes, as RowBinary of {@link TargetReader#asStored}.
   */
  public Map<Long, byte[]> rows(Collection<String> values, Set<Long> hashes)
      throws SQLException, InterruptedException {
    Map<Long, byte[]> rows = new HashMap<>();
    for (List<String> some :
        Iterables.partition(hashes.isEmpty() ? List.of() : values, VALUES_PER_QUERY)) {
      reader.select(
          "SELECT %s AS `hash `, hex(formatRow('RowBinary', %s)) FROM %s WHERE %s AND `hash ` IN (%s) LIMIT 1 BY `hash `"
              .formatted(
                  TargetCanonicalSql.rowHash(reader.fields()),
                  Sql.names(reader.layout.columns()),
                  table(),
                  isAmong(some),
                  hashes.stream().map(Long::toUnsignedString).collect(Collectors.joining(", "))),
          row -> rows.put(Long.parseUnsignedLong(row[0]), HexFormat.of().parseHex(row[1])));
    }
    return rows;
  }

  private String isAmong(List<String> values) {
    return "%s AND %s IN ('%s')"
        .formatted(
            condition(values, false),
            TargetCanonicalSql.join(columns),
            String.join("', '", values));
  }

  /** Tests each column by itself, in a way that an index can serve where there is one. */
  private String condition(List<String> values, boolean folds) {
    StringJoiner all = new StringJoiner(" AND ").add(reader.ownRows());
    for (int at = 0; at < columns.size(); at++) {
      ComparedColumn column = columns.get(at);
      int place = at;
      List<String> texts =
          values.stream().map(value -> value.split(",", -1)[place]).distinct().toList();
      List<String> literals =
          texts.stream()
              .flatMap(
                  text ->
                      text.equals(ComparedColumn.NULL)
                          ? Stream.empty()
                          : TargetCanonicalSql.literal(column, text).stream())
              .toList();
      String own = TargetCanonicalSql.join(List.of(column));
      String list = "'" + String.join("', '", texts) + "'";
      if (folds && column.isText()) {
        all.add(
            "%s IN (SELECT %s)"
                .formatted(FOLDED.formatted(own), FOLDED.formatted("arrayJoin([" + list + "])")));
      } else {
        all.add(
            literals.size() == texts.size()
                ? "%s IN (%s)".formatted(Sql.name(column.name()), String.join(", ", literals))
                : "%s IN (%s)".formatted(own, list));
      }
    }
    return all.toString();
  }

  private String table() {
    return Sql.name(reader.layout.whole());
  }
}
