package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Collections2;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A SELECT that sums the rows of one table by some keys. Sums of its results over any parts of the
 * table then equal its result over the whole, which is what a materialized view needs.
 *
 * @param sql as ClickHouse prints it
 * @param items those of its select list
 */
public record AggregateQuery(String sql, TableId table, List<String> items) {
  private static final String NAME = "(`(?:[^`\\\\]++|\\\\.)*+`|\\w++)";
  private static final Pattern TABLE = Pattern.compile(NAME + "\\." + NAME);
  private static final Pattern REFUSED =
      Pattern.compile(
          "DISTINCT|FINAL|SAMPLE|JOIN|PREWHERE|HAVING|WINDOW|OVER|QUALIFY|ORDER|LIMIT|OFFSET|SETTINGS|UNION|EXCEPT|INTERSECT|WITH|GROUPING|FORMAT|INTO|,");
  private static final String FORM =
      "Write SELECT keys, sum(…) FROM DB.TABLE__changes, with WHERE and GROUP BY as you need.";

  /** Throws {@link IllegalArgumentException} for any other statement. */
  public static AggregateQuery parse(SqlClient server, String text) {
    String sql =
        ask(server, "SELECT formatQuerySingleLine(%s)".formatted(Sql.text(text))).get(0).get(0);
    List<String> words = Expressions.words(sql);
    int from = words.indexOf("FROM");
    Matcher table = TABLE.matcher(from < 0 ? "" : words.get(from + 1));
    if (!words.get(0).equals("SELECT") || !table.matches()) {
      throw new IllegalArgumentException("The query must read one table. " + FORM);
    }
    words.stream()
        .filter(REFUSED.asMatchPredicate())
        .findFirst()
        .or(() -> RuleText.flaw(sql.substring("SELECT".length())).map(why -> "a second query"))
        .ifPresent(
            word -> {
              throw new IllegalArgumentException(
                  "A view can't stay exact with %s. %s".formatted(word, FORM));
            });
    return new AggregateQuery(
        sql,
        new TableId(Sql.unquote(table.group(1)), Sql.unquote(table.group(2))),
        Expressions.split(String.join(" ", words.subList(1, from))));
  }

  /** The same over another table. */
  public AggregateQuery over(TableId other) {
    List<String> words = new ArrayList<>(Expressions.words(sql));
    words.set(words.indexOf("FROM") + 1, Sql.name(other));
    return other.equals(table) ? this : new AggregateQuery(String.join(" ", words), other, items);
  }

  /**
   * The table for its results. Throws {@link IllegalArgumentException} unless each item is a key or
   * a sum that can be taken back.
   */
  CreateStatement results(SqlClient server, String sign) {
    List<String> keys = items.stream().filter(item -> !isSum(item)).toList();
    for (String sum : Collections2.filter(items, AggregateQuery::isSum)) {
      if (!Expressions.mentions(sum, Set.of(sign))) {
        throw new IllegalArgumentException(
            "%s would count an updated row again. Multiply by %s.".formatted(sum, sign));
      }
    }
    List<List<String>> described = ask(server, "DESCRIBE (%s)".formatted(sql));
    if (keys.size() == items.size() || described.size() != items.size() || !areKeys(server, keys)) {
      throw new IllegalArgumentException(
          "Each column must be a key or a sum, and one a sum: only sums can take a row back. For count(), write sum(%s). Divide when you read."
              .formatted(sign));
    }
    Map<String, String> columns = new LinkedHashMap<>();
    List<String> order = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      String name = described.get(i).get(0);
      String type = described.get(i).get(1);
      columns.put(
          name, isSum(items.get(i)) ? "SimpleAggregateFunction(sum, %s)".formatted(type) : type);
      if (!isSum(items.get(i))) {
        order.add(Sql.name(name));
      }
    }
    return new CreateStatement(
            columns, List.of(), Map.of(CreateStatement.ORDER, CreateStatement.key(order)))
        .allowingNullableKeys();
  }

  /** Runs it once, since a failure on some row would later halt the table. It may take long. */
  void tryOut(Server server) {
    List<List<String>> unused =
        ask(server, "SELECT count() FROM (%s) WHERE NOT ignore(*)".formatted(sql));
  }

  /** ClickHouse refuses an aggregate, or the name of one, as a key. */
  private boolean areKeys(SqlClient server, List<String> keys) {
    try {
      return keys.isEmpty()
          || !ask(
                  server,
                  "DESCRIBE (SELECT %s, count() FROM %s GROUP BY %s)"
                      .formatted(
                          String.join(", ", keys),
                          from(),
                          IntStream.rangeClosed(1, keys.size())
                              .mapToObj(Integer::toString)
                              .collect(Collectors.joining(", "))))
              .isEmpty();
    } catch (IllegalArgumentException refused) {
      return false;
    }
  }

  /** With any alias. */
  private String from() {
    List<String> words = Expressions.words(sql);
    return words.stream()
        .skip(words.indexOf("FROM") + 1L)
        .takeWhile(word -> !word.matches("WHERE|GROUP"))
        .collect(Collectors.joining(" "));
  }

  private static boolean isSum(String item) {
    List<String> words = Expressions.words(item);
    return words.get(0).matches("(?s)((?i:sum)|sumIf|countIf)\\(.*\\)")
        && (words.size() == 1 || words.get(1).equals("AS"));
  }

  private static List<List<String>> ask(SqlClient server, String sql) {
    try {
      return server.rows(sql, Map.of(), Server.NO_TIMEOUT);
    } catch (Fault fault) {
      if (fault.kind() != Fault.Kind.REJECTED
          && fault.kind() != Fault.Kind.UNLISTED
          && fault.kind() != Fault.Kind.MISSING) {
        throw fault;
      }
      throw new IllegalArgumentException("ClickHouse refuses the query: " + fault.reason(), fault);
    }
  }
}
