package dev.baton.chaos.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares MySQL's tables with {@code FINAL} on each replica, value by value, while both are still.
 *
 * @param prefix that the source's tables have in {@code _source}, if it is one of several
 */
public record Checker(MySql source, List<ClickHouse> replicas, String prefix) {
  public Checker(MySql source, List<ClickHouse> replicas) {
    this(source, replicas, "");
  }

  /** For the rows of one of several sources. */
  public static Checker of(Stack stack, String name, MySql source) {
    return new Checker(source, stack.replicas(), name + ":");
  }

  public static Checker of(Stack stack) {
    return new Checker(stack.mysql(), stack.replicas());
  }

  /** Fails, saying what differs, unless the database has tables and each equals its target. */
  public void requireEqual(String database) {
    List<Comparison> all = compare(database);
    if (all.isEmpty()) {
      throw new Failure("MySQL has no table in " + database);
    }
    requireEqual(all);
  }

  public static void requireEqual(List<Comparison> comparisons) {
    String differences =
        comparisons.stream()
            .filter(comparison -> !comparison.isEqual())
            .map(Comparison::toString)
            .collect(Collectors.joining("\n"));
    if (!differences.isEmpty()) {
      throw new Failure("ClickHouse differs from MySQL.\n" + differences);
    }
  }

  /** The names of a database's tables in MySQL. */
  public List<String> tables(String database) {
    String sql =
        "SELECT table_name FROM information_schema.tables"
            + " WHERE table_schema = ? AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1";
    return source.rows(sql, database).stream().map(row -> row.get(0)).toList();
  }

  public List<Comparison> compare(String database) {
    return tables(database).stream().map(table -> compare(database, table)).toList();
  }

  /** Gives the first replica's comparison that shows a difference, or else the last one's. */
  public Comparison compare(String database, String table) {
    // A Distributed table may read any of them.
    replicas.forEach(replica -> replica.sync(database, table));
    Iterator<ClickHouse> targets = replicas.iterator();
    Comparison comparison = compare(database, table, targets.next(), "");
    while (comparison.isEqual() && targets.hasNext()) {
      ClickHouse target = targets.next();
      comparison = compare(database, table, target, " on " + target.server().address());
    }
    return comparison;
  }

  private Comparison compare(String database, String table, ClickHouse target, String where) {
    String name = database + "." + table;
    List<SourceColumn> columns = SourceColumn.of(source, database, table);
    if (columns.isEmpty()) {
      throw new Failure("MySQL has no table " + name);
    }
    Map<String, String> types = targetTypes(target, database, table);
    List<String> wrong = wrongColumns(columns, types);
    if (!columns.stream().map(SourceColumn::name).allMatch(types::containsKey)) {
      return new Comparison(name + where, 0, 0, 0, 0, wrong, List.of());
    }
    TableReader reader =
        new TableReader(
            database,
            table,
            prefix,
            columns.stream().map(c -> new ColumnReader(c, target)).toList());

    // Rows are held in memory only if there is a difference to find.
    Fingerprint expected = new Fingerprint();
    Fingerprint actual = new Fingerprint();
    reader.readSource(source, expected::add);
    reader.readTarget(target, actual::add);
    if (expected.rows == actual.rows && expected.sum == actual.sum) {
      return new Comparison(name, expected.rows, 0, 0, 0, wrong, List.of());
    }
    RowDiff diff = new RowDiff(columns);
    reader.readSource(source, diff::addSource);
    reader.readTarget(target, diff::addTarget);
    return diff.finish(name + where, wrong);
  }

  private static Map<String, String> targetTypes(ClickHouse target, String database, String table) {
    String sql =
        "SELECT name, type FROM system.columns WHERE database = %s AND table = %s"
            .formatted(ClickHouse.literal(database), ClickHouse.literal(table));
    Map<String, String> types = new HashMap<>();
    for (List<String> row : target.rows(sql)) {
      types.put(TableReader.unescape(row.get(0)), TableReader.unescape(row.get(1)));
    }
    return types;
  }

  private static List<String> wrongColumns(List<SourceColumn> columns, Map<String, String> types) {
    if (types.isEmpty()) {
      return List.of("the table is not in ClickHouse");
    }
    List<String> wrong = new ArrayList<>();
    for (SourceColumn column : columns) {
      String type = types.getOrDefault(column.name(), "missing");
      if (!type.equals(column.targetType())) {
        wrong.add("column %s is %s, not %s".formatted(column.name(), type, column.targetType()));
      }
    }
    return wrong;
  }

  /** A digest of rows that doesn't depend on their order. */
  private static final class Fingerprint {
    long rows;
    long sum;

    void add(List<@Nullable String> row) {
      Hasher hasher = Hashing.murmur3_128().newHasher();
      for (String value : row) {
        hasher.putInt(value == null ? -1 : value.length());
        hasher.putBytes(value == null ? new byte[0] : value.getBytes(ISO_8859_1));
      }
      rows++;
      sum += hasher.hash().asLong();
    }
  }
}
