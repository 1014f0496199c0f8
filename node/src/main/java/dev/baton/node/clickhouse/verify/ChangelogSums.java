package dev.baton.node.clickhouse.verify;

import dev.baton.coordinator.ledger.Version;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.clickhouse.Sql;
import java.sql.SQLException;
import java.util.List;

/** The signed sums of a changelog's rows in a slice. Each method gives its sums in order. */
public record ChangelogSums(TargetReader reader, List<ComparedColumn> fields, KeySlice slice) {
  /** Each version above a counter, with its number of rows and the sum of their hashes. */
  public void above(Version to, TargetReader.RowHandler handler)
      throws SQLException, InterruptedException {
    String version = Sql.name(reader.layout.versionColumn());
    reader.select(sums(version, version + " > " + to.forSnapshot()), handler);
  }

  /** The same up to {@code to}. All versions up to {@code from} count as version 0. */
  public void upTo(Version from, Version to, TargetReader.RowHandler handler)
      throws SQLException, InterruptedException {
    String version = Sql.name(reader.layout.versionColumn());
    String group = "if(%1$s > %2$d, %1$s, 0)".formatted(version, from.forSnapshot());
    reader.select(sums(group, version + " <= " + to.forSnapshot()), handler);
  }

  /** Each hash of a row, and how often it is held. */
  public void byHash(Version from, TargetReader.RowHandler handler)
      throws SQLException, InterruptedException {
    // What has gone from the archive since the counter may still be in the consistent read.
    String sql =
        "SELECT %1$s AS `hash `, sum(if(%2$s > %3$d, greatest(%4$s, 0), %4$s)) FROM %5$s WHERE %6$s GROUP BY `hash ` ORDER BY `hash `"
            .formatted(
                TargetCanonicalSql.rowHash(fields),
                Sql.name(reader.layout.versionColumn()),
                from.forSnapshot(),
                Sql.name(reader.layout.flagColumn()),
                Sql.name(reader.layout.whole()),
                reader.ownRows() + " AND " + slice.condition(Sql::name));
    reader.select(sql, handler);
  }

  private String sums(String group, String condition) {
    return ("SELECT %1$s AS `version `, sum(%2$s), sum(toUInt64(toInt64(%2$s)) * %3$s) FROM %4$s"
            + " WHERE %5$s GROUP BY `version ` ORDER BY `version `")
        .formatted(
            group,
            Sql.name(reader.layout.flagColumn()),
            TargetCanonicalSql.rowHash(fields),
            Sql.name(reader.layout.whole()),
            condition + " AND " + reader.ownRows() + " AND " + slice.condition(Sql::name));
  }
}
