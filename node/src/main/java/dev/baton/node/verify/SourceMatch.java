package dev.baton.node.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.codec.CheckedCast;
import dev.baton.node.codec.DateRange;
import dev.baton.node.mysql.sql.MySqlNames;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a table's rows in MySQL by the canonical texts of some of their columns, through any index
 * on those.
 */
final class SourceMatch {
  static final int VALUES_PER_QUERY = 500;

  /** Here some characters have two codes, and converting back to find one may give the other. */
  private static final Set<String> TWO_CODES =
      Set.of("armscii8", "big5", "cp932", "eucjpms", "sjis", "tis620", "ujis");

  private final VerifyAttempt attempt;
  private final List<ComparedColumn> columns;
  private final DateRange dates;

  SourceMatch(VerifyAttempt attempt, List<ComparedColumn> columns) throws SQLException {
    this.attempt = attempt;
    this.dates = attempt.committed().catalog().dates();
    this.columns =
        columns.stream().anyMatch(ComparedColumn::isText) ? withCollations(columns) : columns;
  }

  /** Whether only a thorough lookup is sure to find this value. */
  boolean isElusive(String text) {
    String[] values = text.split(",", -1);
    return IntStream.range(0, values.length).anyMatch(i -> isElusive(columns.get(i), values[i]));
  }

  /**
   * The distinct texts of some columns, in the rows that a collation finds to have these values.
   * Gives a few more than {@code most} if there are more.
   */
  Set<String> similar(List<ComparedColumn> wanted, Collection<String> values, int most)
      throws SQLException {
    Set<String> found = new HashSet<>();
    for (List<String> some : Iterables.partition(values, VALUES_PER_QUERY)) {
      if (found.size() <= most) {
        try (PreparedStatement query =
                select(
                    "DISTINCT " + SourceCanonicalSql.join(wanted, dates),
                    some,
                    true,
                    " LIMIT " + (most + 1));
            ResultSet row = query.executeQuery()) {
          while (row.next()) {
            found.add(row.getString(1));
          }
        }
      }
    }
    return found;
  }

  /** The rows that have exactly these values. */
  PreparedStatement exactly(String wanted, List<String> values) throws SQLException {
    return select(
        wanted,
        values,
        true,
        " AND %s IN ('%s')"
            .formatted(SourceCanonicalSql.join(columns, dates), String.join("', '", values)));
  }

  /** {@code thorough} does without the index for the elusive values. */
  PreparedStatement select(String wanted, List<String> values, boolean thorough, String rest)
      throws SQLException {
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("FALSE");
    values.forEach(text -> condition(text, thorough).ifPresent(any::add));
    return attempt
        .connection()
        .prepareStatement(
            "SELECT %s FROM %s WHERE (%s)%s"
                .formatted(
                    wanted, MySqlNames.quote(attempt.entry.id()), any, attempt.andFilter() + rest));
  }

  /** Empty if no row can have it. */
  private Optional<String> condition(String text, boolean thorough) {
    String[] values = text.split(",", -1);
    // By the column, so that a date's companion, which comes later, can replace its adjusted value.
    Map<String, String> tests = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      ComparedColumn column = columns.get(i);
      String name = column.value();
      if (column.date() != null) {
        String exact = new String(HexFormat.of().parseHex(values[i]), UTF_8);
        if (exact.matches("[-\\d :.]+")) {
          tests.put(name, "CAST(%s AS CHAR) = '%s'".formatted(name, exact));
        }
      } else if (values[i].equals(ComparedColumn.NULL)) {
        tests.put(name, name + " IS NULL");
      } else {
        Optional<String> literal = SourceCanonicalSql.literal(column, values[i]);
        if (literal.isEmpty()) {
          return Optional.empty();
        }
        tests.put(
            name,
            thorough && isElusive(column, values[i])
                ? "HEX(CONVERT(%s USING utf8mb4)) = '%s'".formatted(name, values[i])
                : (column.cast().filter(CheckedCast::ignoresCase).isPresent()
                        ? "%1$s IN (%2$s, UPPER(%2$s))"
                        : "%s = %s")
                    .formatted(name, literal.get()));
      }
    }
    return Optional.of(String.join(" AND ", tests.values()));
  }

  private static boolean isElusive(ComparedColumn field, String hex) {
    // Letters, digits and spaces have one code everywhere.
    return TWO_CODES.contains(field.column().charset())
        && !hex.matches("(?:20|3\\d|[46][1-9A-F]|[57][0-9A])*+");
  }

  private List<ComparedColumn> withCollations(List<ComparedColumn> fields) throws SQLException {
    String sql =
        fields.stream()
            .map(field -> "COLLATION(MAX(%s))".formatted(field.value()))
            .collect(
                Collectors.joining(
                    ", ", "SELECT ", " FROM " + MySqlNames.quote(attempt.entry.id()) + " WHERE 0"));
    try (PreparedStatement query = attempt.connection().prepareStatement(sql);
        ResultSet row = query.executeQuery()) {
      row.next();
      List<ComparedColumn> known = new ArrayList<>();
      for (ComparedColumn field : fields) {
        known.add(field.collated(row.getString(known.size() + 1)));
      }
      return known;
    }
  }
}
