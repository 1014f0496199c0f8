package dev.baton.chaos.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.SourceKind;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Problem;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random values of every type and character set read in ClickHouse as they do in MySQL. */
@ExtendWith(Servers.class)
@OneServer
class ValuesIT {
  private static final int ROWS = Integer.getInteger("rows", 25);

  /** A key's type, then two values that MySQL tells apart and that would print alike. */
  private static final List<List<String>> DATE_TWINS =
      List.of(
          List.of("DATE", "'1970-01-01'", "'0000-00-00'"),
          List.of("DATE", "'2299-12-31'", "'9999-12-31'"),
          List.of("DATETIME(3)", "'1970-01-01'", "'2023-02-31'"),
          List.of("DATETIME", "'0001-01-01'", "'0000-01-01'"));

  /** The same for text, which has no companion column to tell the two apart. */
  private static final List<List<String>> TEXT_TWINS =
      List.of(
          List.of("VARCHAR(9) COLLATE cp1250_bin", "'?'", "x'81'"),
          List.of("CHAR(9) COLLATE cp932_bin", "x'81e0'", "x'8790'"),
          List.of("ENUM('a', '')", "2", "0"),
          List.of("ENUM('é', 'я', '名') CHARSET latin1", "2", "3"),
          List.of("SET('', 'a')", "0", "1"));

  static LongStream seeds() {
    return Seeds.chosen();
  }

  @AfterEach
  void restoreSettings(Stack stack) {
    stack.mysql().execute("SET GLOBAL time_zone = SYSTEM", rowMetadata("DEFAULT"));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void byCopyAndByStream(long seed, Stack stack) throws SQLException {
    Dice dice = new Dice(seed);
    String name = "values_" + seed;
    stack
        .mysql()
        .execute(
            "SET GLOBAL time_zone = '%s'".formatted(dice.pick("-09:30", "+12:45")),
            rowMetadata(seed % 2 == 0 ? "DEFAULT" : "FULL"));
    try (Connection connection = stack.mysql().connect();
        Cluster cluster = new Cluster(stack, name, 1)) {
      cluster.env("TZ", dice.pick("Pacific/Chatham", "Australia/Lord_Howe", "Europe/Berlin"));
      Workbench bench = Workbench.in(name, connection, dice);
      List<RandomTables.Table> tables =
          new RandomTables(
                  dice,
                  bench.list("SHOW CHARSET"),
                  bench.attempt("DO VECTOR_DIM(NULL)"),
                  SourceKind.usual())
              .next();
      for (RandomTables.Table table : tables) {
        bench.run("CREATE TABLE " + MySql.quote(table.name()) + table.definition());
        bench.insert(table.name(), ROWS);
      }
      assertThat(requireEqual(cluster.launch()))
          .hasSameSizeAs(tables)
          // A key's CHECK may refuse every random value, but not in many tables.
          .filteredOn(table -> table.rows() == 0)
          .hasSizeLessThan(tables.size() / 10);
      long copied = Copies.latest(cluster);

      for (RandomTables.Table table : tables) {
        bench.insert(table.name(), ROWS);
        bench.change(table.name(), ROWS / 2);
      }
      requireEqual(cluster);
      assertThat(Copies.latest(cluster)).as("the version of the last copy").isEqualTo(copied);
    } finally {
      stack.dropDatabase(name);
    }
  }

  @Tag("long")
  @Test
  void datesThatWouldMergeStayTwoRows(Stack stack) throws SQLException {
    try (Cluster cluster = new Cluster(stack, "date_twins", 1)) {
      replicate(DATE_TWINS, cluster);

      assertThat(requireEqual(cluster))
          .hasSize(2 * DATE_TWINS.size())
          .allMatch(table -> table.rows() == 2);
    } finally {
      stack.dropDatabase("date_twins");
    }
  }

  @Tag("long")
  @Test
  void otherKeysThatWouldMergeHaltTheirTable(Stack stack) throws SQLException {
    try (Cluster cluster = new Cluster(stack, "twins", 1)) {
      Status status = replicate(TEXT_TWINS, cluster);

      assertThat(status.getTablesList())
          .hasSize(2 * TEXT_TWINS.size())
          .allMatch(table -> table.getState() == Table.State.HALTED);
      assertThat(ofTables(status))
          .hasSize(2 * TEXT_TWINS.size())
          .allMatch(problem -> problem.getCode().equals("VALUE_UNSUPPORTED"))
          .allMatch(problem -> problem.getMessage().matches("column k holds .* part of the key.*"));
    } finally {
      stack.dropDatabase("twins");
    }
  }

  /** MySQL 5.7 has none. */
  private static String rowMetadata(String value) {
    return "/*!80001 SET GLOBAL binlog_row_metadata = %1$s */ /*M! SET GLOBAL binlog_row_metadata = %1$s */"
        .formatted(value);
  }

  /** Brings the second of each pair to one table by a snapshot, and to another by the stream. */
  private static Status replicate(List<List<String>> pairs, Cluster cluster) throws SQLException {
    try (Connection connection = cluster.stack().mysql().connect()) {
      Workbench bench = Workbench.in(cluster.name(), connection, new Dice(0));
      List<String> later = new ArrayList<>();
      for (int i = 0; i < pairs.size(); i++) {
        List<String> twins = pairs.get(i);
        for (String table : List.of("copied" + i, "streamed" + i)) {
          bench.run("CREATE TABLE %s (k %s PRIMARY KEY)".formatted(table, twins.get(0)));
          bench.run("INSERT INTO %s VALUES (%s)".formatted(table, twins.get(1)));
        }
        bench.run("INSERT INTO copied%d VALUES (%s)".formatted(i, twins.get(2)));
        later.add("INSERT INTO streamed%d VALUES (%s)".formatted(i, twins.get(2)));
      }
      cluster.launch().awaitCaughtUp();
      for (String insert : later) {
        bench.run(insert);
      }
      return cluster.awaitCaughtUp();
    }
  }

  private static List<Problem> ofTables(Status status) {
    return status.getProblemsList().stream().filter(it -> !it.getTable().isEmpty()).toList();
  }

  private static List<Comparison> requireEqual(Cluster cluster) {
    cluster.awaitCaughtUp();
    cluster.await(
        "no problem but adjusted values",
        now -> ofTables(now).stream().allMatch(it -> it.getCode().equals("VALUE_ADJUSTED")));
    List<Comparison> comparisons = Checker.of(cluster.stack()).compare(cluster.name());
    Checker.requireEqual(comparisons);
    return comparisons;
  }
}
