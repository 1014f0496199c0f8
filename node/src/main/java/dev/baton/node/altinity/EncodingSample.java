package dev.baton.node.altinity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.ddl.TargetSpec;
import dev.baton.node.codec.Encoding;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts, for each way in which a column may be encoded, the target's rows that then hold a value
 * of MySQL's. It reads both ends of the table by its key, so its cost is bounded.
 */
final class EncodingSample {
  private static final int ROWS_AT_EACH_END = 50;

  /** Of longer bytes, this many are compared. */
  private static final int PREFIX = 24;

  /** Where the key can't be looked for, or is not what the target is sorted by. */
  private static final String READ_LIMIT = "20000000";

  /**
   * The table has changed since the stream's definition of it, may not be read, or has a key that
   * gives no order. Asking again would not help, so the connector's file decides.
   */
  private static final Set<Integer> NO_SAMPLE = Set.of(1049, 1054, 1142, 1143, 1146, 3024);

  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /**
   * One column's count.
   *
   * @param compared the target's rows that could have matched
   * @param matches for each encoding, the likeliest first
   * @param explained the rows that match in any of them
   */
  record Votes(long compared, Map<Encoding, Long> matches, long explained) {
    /** Of equals, the likeliest. */
    Encoding best() {
      return matches.entrySet().stream()
          .filter(it -> it.getValue() == most())
          .findFirst()
          .orElseThrow()
          .getKey();
    }

    boolean isContrary() {
      return compared > 0 && explained == 0;
    }

    /** A few rows may match another row's value by chance. */
    boolean isMixed() {
      return (explained - most()) * 10 > explained;
    }

    /**
     * Whether rows speak for more than one time zone. Times at even steps match each other when
     * shifted, so a majority proves nothing; only a zone that alone explains every row does.
     */
    boolean fitsSeveralZones() {
      return zonesWith(1) > 1 && zonesWith(compared) != 1;
    }

    private long zonesWith(long rows) {
      return matches.entrySet().stream()
          .filter(it -> it.getValue() >= rows)
          .map(it -> ZoneId.of(it.getKey().zone()).getRules())
          .distinct()
          .count();
    }

    boolean isUndecided() {
      return compared == 0;
    }

    private long most() {
      return Collections.max(matches.values());
    }
  }

  private EncodingSample() {}

  static Map<Column, Votes> take(
      MySqlSource source,
      Server server,
      TargetSpec spec,
      Map<String, String> types,
      Map<Column, List<Encoding>> open) {
    List<Column> key =
        spec.columns().stream().filter(it -> spec.source().key().contains(it.name())).toList();
    List<Column> columns = new ArrayList<>(open.keySet());
    List<String> expressions =
        Stream.concat(
                columns.stream().map(EncodingSample::inMySql),
                key.stream().map(EncodingSample::wholeInMySql))
            .toList();
    List<Set<String>> values =
        source
            .choose(source.empty())
            .server()
            .ask(TIMEOUT, connection -> read(connection, spec.source(), expressions));
    StringJoiner rows =
        new StringJoiner(" AND ", "(SELECT * FROM " + Sql.name(spec.target()) + " WHERE ", ")");
    for (int i = 0; i < key.size(); i++) {
      Column part = key.get(i);
      rows.add(
          among(
              part,
              types.get(part.name()),
              open.getOrDefault(part, List.of(Encoding.PLAIN)),
              values.get(columns.size() + i)));
    }
    Map<Column, Votes> votes = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      votes.put(
          column,
          count(
              server,
              rows.toString(),
              column,
              Objects.requireNonNull(open.get(column)),
              values.get(i)));
    }
    return votes;
  }

  /**
   * The values of each expression, but for NULL and the empty one, which is the same in any
   * encoding.
   */
  private static List<Set<String>> read(
      Connection connection, TableDefinition table, List<String> expressions) throws SQLException {
    List<Set<String>> values =
        expressions.stream().<Set<String>>map(unused -> new TreeSet<>()).toList();
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET SESSION time_zone = '+00:00'");
      MySqlServer.limitStatements(connection, TIMEOUT.dividedBy(3));
      for (String direction : List.of(" ASC", " DESC")) {
        String order =
            table.key().stream()
                .map(name -> MySqlNames.quote(name) + direction)
                .collect(Collectors.joining(", "));
        try (ResultSet row =
            statement.executeQuery(
                "SELECT %s FROM %s ORDER BY %s LIMIT %d"
                    .formatted(
                        String.join(", ", expressions),
                        MySqlNames.quote(table.id()),
                        order,
                        ROWS_AT_EACH_END))) {
          while (row.next()) {
            for (int i = 0; i < values.size(); i++) {
              Optional.ofNullable(row.getString(i + 1))
                  .filter(text -> !text.isEmpty())
                  .ifPresent(values.get(i)::add);
            }
          }
        }
      }
    } catch (SQLException e) {
      if (!NO_SAMPLE.contains(e.getErrorCode())) {
        throw e;
      }
    }
    return values;
  }

  private static String wholeInMySql(Column column) {
    return "HEX(CONVERT(%s USING %s))"
        .formatted(MySqlNames.quote(column.name()), isBinary(column) ? "binary" : "utf8mb4");
  }

  private static String inMySql(Column column) {
    String name = MySqlNames.quote(column.name());
    if (isInstant(column)) {
      return "IF(YEAR(%1$s) BETWEEN 1971 AND 2105, DATE_FORMAT(%1$s, '%%Y-%%m-%%d %%H:%%i:%%s'), NULL)"
          .formatted(name);
    }
    boolean spatial = !isBinary(column) && !column.type().equals("time");
    return "HEX(SUBSTRING(%s, %d, %d))".formatted(name, spatial ? 5 : 1, PREFIX);
  }

  private static String inClickHouse(Column column, String value) {
    return isInstant(column)
        ? "substring(toString(%s, 'UTC'), 1, 19)".formatted(value)
        : "hex(substring(%s, 1, %d))".formatted(value, PREFIX);
  }

  /** Reading is lenient, so text must also be just what that encoding would write. */
  private static String test(Encoding way, String value, Column column) {
    String read = way.read(value, column, "String");
    String found = "has(`values `, %s)".formatted(inClickHouse(column, read));
    return isInstant(column) || way.equals(Encoding.PLAIN)
        ? found
        : "(%s AND %s = %s)".formatted(found, way.write(read, column, "String"), value);
  }

  private static Votes count(
      Server server, String rows, Column column, List<Encoding> ways, Set<String> values) {
    String value = "assumeNotNull(%s)".formatted(Sql.name(column.name()));
    List<Long> counts = Collections.nCopies(ways.size() + 2, 0L);
    if (!values.isEmpty()) {
      String list = values.stream().map(Sql::text).collect(Collectors.joining(", "));
      List<String> tests = ways.stream().map(way -> test(way, value, column)).toList();
      String sql =
          "WITH [%s] AS `values ` SELECT countIf(%s), countIf(%s), count() FROM %s WHERE %s IS NOT NULL SETTINGS max_rows_to_read = %s, read_overflow_mode = 'break'"
              .formatted(
                  list,
                  String.join("), countIf(", tests),
                  String.join(" OR ", tests),
                  rows,
                  Sql.name(column.name()),
                  READ_LIMIT);
      counts =
          server.select(sql).stream()
              .findFirst()
              .map(row -> row.stream().map(Long::valueOf).toList())
              .orElse(counts);
    }
    Map<Encoding, Long> matches = new LinkedHashMap<>();
    for (int i = 0; i < ways.size(); i++) {
      matches.put(ways.get(i), counts.get(i));
    }
    return new Votes(counts.get(ways.size() + 1), matches, counts.get(ways.size()));
  }

  /** A condition that the sampled rows meet, however this column of their key is encoded. */
  private static String among(
      Column part, @Nullable String type, List<Encoding> ways, Set<String> hex) {
    if (type == null) {
      return "1";
    }
    Stream<String> constants;
    if (part.type().endsWith("int") && type.matches("(Nullable\\()?U?Int.*")) {
      constants =
          hex.stream()
              .map(it -> new BigInteger(new String(HexFormat.of().parseHex(it), UTF_8)).toString());
    } else if (part.type().matches("(var)?(char|binary)")
        && type.contains("String")
        && !type.contains("Fixed")) {
      // Long keys would make a long query.
      constants =
          hex.stream()
              .filter(it -> it.length() <= 128)
              .flatMap(
                  it -> ways.stream().map(way -> way.write("unhex('" + it + "')", part, type)));
    } else {
      return "1";
    }
    String list = constants.collect(Collectors.joining(", "));
    return list.isEmpty() ? "1" : Sql.name(part.name()) + " IN (" + list + ")";
  }

  private static boolean isBinary(Column column) {
    return column.type().matches(".*(binary|blob)");
  }

  private static boolean isInstant(Column column) {
    return column.type().matches("datetime|timestamp");
  }
}
