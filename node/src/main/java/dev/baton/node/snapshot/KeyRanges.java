package dev.baton.node.snapshot;

import dev.baton.node.codec.SessionZone;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Cuts a table into ranges of its key, in the order of its index. Only MySQL ever compares the
 * bounds, since nothing else orders text as its collations do. A bound is a list of texts, one for
 * each key column; an empty list is an open end.
 */
public final class KeyRanges {
  /** After {@code lower}, up to and including {@code upper}. */
  public record Range(List<String> lower, List<String> upper) {
    public static final Range ALL = new Range(List.of(), List.of());
  }

  private final TableDefinition table;
  private final KeyIndex index;

  private KeyRanges(TableDefinition table, KeyIndex index) {
    this.table = table;
    this.index = index;
  }

  /** For a table that has a key. Asks the server how its index is ordered. */
  public static KeyRanges of(Connection connection, TableDefinition definition)
      throws SQLException {
    return new KeyRanges(definition, KeyIndex.read(connection, definition));
  }

  /** If not, the ranges are right all the same, but each query reads the whole table. */
  public boolean isIndexed() {
    return !index.name().isEmpty()
        && !SessionZone.blursKey(table)
        && index.parts().get(0).isSearchable();
  }

  /** Ranges fit together only while this stays the same. */
  public String order() {
    return index.order();
  }

  boolean isOf(TableDefinition definition) {
    return table.equals(definition);
  }

  /** The range of about {@code rows} rows that follows a bound; open-ended if fewer are left. */
  public Range next(Connection connection, List<String> lower, int rows) throws SQLException {
    return head(connection, new Range(lower, List.of()), rows);
  }

  /** The first {@code rows} rows of a range, about; the range itself if it has fewer. */
  public Range head(Connection connection, Range range, long rows) throws SQLException {
    try (PreparedStatement statement = prepare(connection, bounds -> nth(bounds, range, rows));
        ResultSet row = statement.executeQuery()) {
      if (!row.next()) {
        return range;
      }
      List<String> upper = new ArrayList<>();
      for (int i = 1; i <= index.parts().size(); i++) {
        upper.add(row.getString(i));
      }
      if (upper.contains(null)) {
        throw new SQLException("the key of " + table.id() + " has come to hold NULL");
      }
      return new Range(range.lower(), upper);
    }
  }

  /**
   * The rows of a range, in no particular order, with {@code suffix} after the range's condition.
   */
  public PreparedStatement select(Connection connection, String columns, Range range, String suffix)
      throws SQLException {
    return prepare(
        connection, bounds -> query(columns, bounds.after(range.lower()), bounds, range) + suffix);
  }

  /**
   * Finds the key of a range's nth row. Asked with OR for most of a table, MySQL reads its index
   * from the start. So each stretch of the index has a query, which runs only if it is reached.
   */
  private String nth(Bounds bounds, Range range, long n) {
    String key = join(part -> Bounds.asText(part.column()));
    String last = " LIMIT 1 OFFSET " + (n - 1);
    if (range.lower().size() < 2 || !isIndexed()) {
      return query(key, bounds.after(range.lower()), bounds, range) + orderBy() + last;
    }
    StringJoiner stretches = new StringJoiner(") UNION ALL (", "(", ")");
    for (int at = range.lower().size() - 1; at >= 0; at--) {
      stretches.add(
          query(key, bounds.after(range.lower(), at), bounds, range) + orderBy() + " LIMIT " + n);
    }
    return stretches + last;
  }

  private String query(String columns, String after, Bounds bounds, Range range) {
    // Left to itself, MySQL reads the whole table for a range that it takes to be large.
    String force = isIndexed() ? " FORCE INDEX (" + MySqlNames.quote(index.name()) + ")" : "";
    return "SELECT %s FROM %s%s WHERE %s AND %s"
        .formatted(columns, MySqlNames.quote(table.id()), force, after, bounds.upTo(range.upper()));
  }

  private PreparedStatement prepare(Connection connection, Function<Bounds, String> sql)
      throws SQLException {
    Bounds bounds = new Bounds(index.parts());
    PreparedStatement statement;
    try {
      statement = connection.prepareStatement(sql.apply(bounds));
    } catch (IllegalArgumentException e) {
      throw new SQLException("the key of " + table.id() + " has changed its type", e);
    }
    for (int i = 0; i < bounds.values().size(); i++) {
      statement.setObject(i + 1, bounds.values().get(i));
    }
    return statement;
  }

  /**
   * With a prefix or an ENUM in the index, ORDER BY would sort all the rest of the table for each
   * cut. The index's own order is close enough: any row after the lower bound makes a correct upper
   * one.
   */
  private String orderBy() {
    return isIndexed()
            && index.parts().stream()
                .anyMatch(part -> part.prefix() || part.column().type().equals("enum"))
        ? ""
        : " ORDER BY "
            + join(
                part ->
                    MySqlNames.quote(part.column().name()) + (part.descending() ? " DESC" : ""));
  }

  private String join(Function<KeyIndex.Part, String> form) {
    return index.parts().stream().map(form).collect(Collectors.joining(", "));
  }
}
