package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The stream admits the very rows that MySQL's WHERE gives, for random filters on awkward values.
 */
@ExtendWith(Servers.class)
@Tag("long")
@OneServer
class FiltersIT {
  private static final int TABLES = Integer.getInteger("filters", 120);
  private static final int ROWS = 150;

  private static final List<String> TEXTS =
      List.of(
          "''", "' '", "'a'", "'A'", "'a '", "'ab'", "'AB'", "'ä'", "'Äb'", "'ss'", "'ß'", "'a_'",
          "'a%'", "'a\\\\'", "'a\\t'", "'b'", "'{'", "'['", "'Z'");
  private static final List<String> PATTERNS =
      List.of(
          "'a%'",
          "'%B'",
          "'_'",
          "'a_'",
          "'a\\_'",
          "'%\\%'",
          "'%'",
          "'%a%b%'",
          "'ä%'",
          "'a '",
          "'s_'",
          "'a\\\\\\\\'",
          "''");
  private static final List<String> NUMBERS =
      List.of("0", "1", "-1", "0.1", "1.5", "127", "18446744073709551615");
  private static final List<String> SIGNED =
      List.of("0", "1", "-1", "1.0", "127", "9223372036854775807");
  private static final List<String> UNSIGNED =
      List.of("0", "1", "1.0", "127", "18446744073709551615", "9223372036854775808");
  private static final List<String> DAYS =
      List.of("'2024-02-29'", "'2024-03-01'", "'1999-12-31'", "'0000-00-00'");
  private static final List<String> TIMES =
      List.of(
          "'2024-02-29'",
          "'2024-02-29 00:00:00.5'",
          "'2024-02-29 23:59:59'",
          "'0000-00-00 00:00:00'");

  /** What a column is compared with, and whether it may be by order and by pattern. */
  private record Column(String type, List<String> values, boolean ordered, boolean text) {}

  private static final List<Column> COLUMNS =
      Stream.concat(
              Stream.of(
                      "utf8mb4_0900_ai_ci",
                      "utf8mb4_0900_as_cs",
                      "utf8mb4_0900_bin",
                      "utf8mb4_bin",
                      "utf8mb4_general_ci",
                      "utf8mb4_unicode_ci",
                      "utf8mb4_de_pb_0900_ai_ci",
                      "utf8mb3_general_ci",
                      "latin1_swedish_ci",
                      "latin1_german2_ci")
                  .map(
                      collation ->
                          new Column("VARCHAR(4) COLLATE " + collation, TEXTS, true, true)),
              Stream.of(
                  new Column("CHAR(4)", TEXTS, true, true),
                  new Column("VARBINARY(4)", TEXTS, true, true),
                  new Column("BINARY(2)", TEXTS, true, true),
                  new Column("ENUM('b', 'ab', 'ß')", TEXTS, false, true),
                  new Column("TINYINT", SIGNED, true, false),
                  new Column("BIGINT", SIGNED, true, false),
                  new Column("BIGINT UNSIGNED", UNSIGNED, true, false),
                  new Column("DECIMAL(30, 1)", NUMBERS, true, false),
                  new Column("FLOAT", NUMBERS, true, false),
                  new Column("DOUBLE", NUMBERS, true, false),
                  new Column("BIT(7)", UNSIGNED, true, false),
                  new Column("DATE", DAYS, true, false),
                  new Column("DATETIME(1)", TIMES, true, false),
                  new Column("TIMESTAMP(3)", TIMES, true, false)))
          .toList();

  private final Random random = new Random(17);

  @Test
  void theStreamAndASnapshotAdmitWhatMySqlWould(Stack stack) {
    try (Scene scene = new Scene(stack, "filters", 1)) {
      scene.mysql(
          IntStream.range(0, COLUMNS.size())
              .mapToObj(at -> "c" + at + " " + COLUMNS.get(at).type() + " NULL")
              .collect(Collectors.joining(", ", "CREATE TABLE model (id INT PRIMARY KEY, ", ")")));
      scene.mysql("CREATE TABLE admitted (t INT, id INT)");
      scene.cluster.set("table.exclude.list", "filters.admitted");
      List<String> filters = new ArrayList<>();
      for (int n = 0; n < TABLES; n++) {
        filters.add(n < TABLES * 2 / 3 ? comparison(n % COLUMNS.size()) : condition(2));
        scene.mysql("CREATE TABLE t%d LIKE model".formatted(n));
        scene
            .cluster
            .set("tables.t%d.match".formatted(n), "filters[.]t" + n)
            .set("tables.t%d.where".formatted(n), filters.get(n));
      }
      scene
          .cluster
          .set("column.include.list", "filters[.].*[.]id")
          .set("verify.interval", "0")
          .start();
      scene.mysql(
          "SET sql_mode = '', time_zone = '+00:00'",
          IntStream.range(0, ROWS)
              .mapToObj(this::row)
              .collect(Collectors.joining(", ", "INSERT INTO model VALUES ", "")),
          IntStream.range(0, TABLES)
              .mapToObj("INSERT INTO t%d SELECT * FROM model"::formatted)
              .collect(Collectors.joining(";")));
      scene.cluster.awaitCaughtUp();

      int telling = 0;
      List<String> differing = new ArrayList<>();
      for (int n = 0; n < TABLES; n++) {
        scene.mysql(
            "SET sql_mode = '', time_zone = '+00:00'",
            "INSERT INTO admitted SELECT %d, id FROM model WHERE %s".formatted(n, filters.get(n)));
        List<String> due =
            stack
                .mysql()
                .rows(
                    "SELECT id FROM filters.admitted WHERE t = ? ORDER BY id", Integer.toString(n))
                .stream()
                .map(row -> row.get(0))
                .toList();
        if (!scene.select("SELECT id FROM $db.t%d ORDER BY id".formatted(n)).equals(due)) {
          differing.add(filters.get(n));
        }
        telling += due.isEmpty() || due.size() == ROWS ? 0 : 1;
      }
      assertThat(differing).isEmpty();
      assertThat(telling).isGreaterThan(TABLES / 2);
      scene.cluster.baton("verify").expect(0);
    }
  }

  private String row(int id) {
    return COLUMNS.stream()
        .map(column -> random.nextInt(10) == 0 ? "NULL" : pick(column.values()))
        .collect(Collectors.joining(", ", "(" + id + ", ", ")"));
  }

  private String condition(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> comparison(random.nextInt(COLUMNS.size()));
      case 1 -> "NOT " + condition(depth - 1);
      case 2 -> "(" + condition(depth - 1) + " OR " + condition(depth - 1) + ")";
      default -> condition(depth - 1) + pick(List.of(" AND ", " or ")) + condition(depth - 1);
    };
  }

  private String comparison(int at) {
    Column column = COLUMNS.get(at);
    List<String> forms =
        new ArrayList<>(
            List.of(
                "%1$s = %2$s",
                "%2$s <> %1$s",
                "%1$s IN (%2$s, %3$s)",
                "%1$s NOT IN (%2$s, %3$s)",
                "%1$s <=> %2$s",
                "%1$s IS NOT NULL"));
    forms.addAll(
        column.ordered()
            ? List.of("%1$s < %2$s", "%2$s <= %1$s", "%1$s BETWEEN %2$s AND %3$s")
            : List.of());
    forms.addAll(
        column.text()
            ? List.of("%1$s LIKE %4$s", "%1$s LIKE %4$s", "%1$s NOT LIKE %4$s")
            : List.of());
    return pick(forms)
        .formatted("c" + at, pick(column.values()), pick(column.values()), pick(PATTERNS));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
