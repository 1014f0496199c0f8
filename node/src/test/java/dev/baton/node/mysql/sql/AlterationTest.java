package dev.baton.node.mysql.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.schema.Altered;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AlterationTest {
  private static final String TABLE =
      "CREATE TABLE t (id INT KEY, a INT, g INT AS (a + 1), h INT AS (g + 1), z INT)";

  @Test
  void definitionsAreThoseThatMySqlGave() throws IOException {
    Iterator<String> lines;
    try (InputStream in = Objects.requireNonNull(getClass().getResourceAsStream("answers.txt"))) {
      lines =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(it -> it.matches("[^#].*"))
              .iterator();
    }
    SessionVariables session = SessionVariables.DEFAULT;
    TableDefinition table = create(TABLE, session).orElseThrow();
    while (lines.hasNext()) {
      String sql = lines.next();
      if (sql.startsWith("SET sql_mode")) {
        long mode = Long.parseLong(sql.split("[ ,]", -1)[3]);
        session =
            new SessionVariables(
                mode, sql.endsWith("1"), "utf8mb4", "utf8mb4", SessionVariables.Dialect.MYSQL);
        continue;
      }
      table =
          sql.startsWith("CREATE TABLE")
              ? create(sql, session).orElseThrow()
              : alter(table, sql, session).orElseThrow().definition();
      assertThat(print(table)).as(sql).isEqualTo(lines.next().strip());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      nullValues = "NULL",
      textBlock =
          """
          INT => NULL
          INT NOT NULL => 0
          INT DEFAULT '007' => 7
          BOOL DEFAULT TRUE => 1
          DECIMAL(5,2) DEFAULT -.5 => -0.50
          DOUBLE DEFAULT 1.25e1 => 12.5
          BIT(9) DEFAULT b'101' => 5
          YEAR NOT NULL => 0
          DATETIME(3) DEFAULT '2024-02-29' => 2024-02-29 00:00:00.000
          TIME(1) NOT NULL => 00:00:00.0
          CHAR(9) DEFAULT 'it''s' ' é ' => it's é
          TEXT DEFAULT '' => NULL
          JSON NOT NULL => null
          ENUM('s', 'm') NOT NULL => s
          SET('a', 'b') DEFAULT 'b,a' => a,b
          BINARY(3) DEFAULT 'é' => c3a900
          VARBINARY(3) DEFAULT 0xF => 0f
          """)
  void oldRowsHoldTheDefault(String column, @Nullable String text) {
    assertThat(origins(TABLE, "ADD x " + column).get(5))
        .isEqualTo(new Origin.Filled(text, column.contains("BINARY")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INT DEFAULT 1.5",
        "INT DEFAULT (1)",
        "INT AS (1)",
        "SERIAL",
        "FLOAT DEFAULT 0.1",
        "YEAR DEFAULT '0'",
        "DATE NOT NULL",
        "DATE DEFAULT '1000-01-01'",
        "DATETIME DEFAULT NOW()",
        "DATETIME DEFAULT '2024-01-01 00:00:00.5'",
        "TIMESTAMP DEFAULT '2024-01-01 00:00:00'",
        "ENUM('a', 'A') DEFAULT 'A'",
        "CHAR CHARSET greek DEFAULT 'é'",
        "POINT NOT NULL"
      })
  void onlyMySqlKnowsOtherDefaults(String column) {
    assertThat(origins(TABLE, "ADD x " + column).get(5)).isEqualTo(new Origin.Computed());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          INT NOT NULL => BIGINT => true
          INT UNSIGNED => BIGINT => true
          INT => BIGINT UNSIGNED => false
          INT => INT NOT NULL => false
          INT NOT NULL => INT AUTO_INCREMENT UNIQUE => false
          DECIMAL(5,2) => DECIMAL(6,3) => true
          DECIMAL(5,2) => DECIMAL(5,3) => false
          FLOAT => DOUBLE => true
          DOUBLE => DOUBLE(9,2) => false
          DATE NOT NULL => DATE => false
          TIME => TIME(3) => false
          VARCHAR(9) CHARSET latin1 => VARCHAR(9) => true
          VARCHAR(9) => VARCHAR(9) CHARSET latin1 => false
          VARCHAR(9) => VARCHAR(8) => false
          VARCHAR(9) => CHAR(9) => false
          VARCHAR(63) => TINYTEXT => true
          TEXT CHARSET latin1 => TEXT => false
          BINARY(2) => BINARY(3) => false
          ENUM('a', 'b') => ENUM('c', 'b', 'a') => true
          ENUM('a', 'b') => ENUM('a', 'c') => false
          SET('a', 'b') => SET('a', 'c', 'b') => true
          SET('a', 'b') => SET('b', 'a') => false
          """)
  void valuesStayOnlyWhereTheySurelyFit(String from, String to, boolean same) {
    assertThat(origins("CREATE TABLE t (a " + from + ")", "CHANGE A b " + to))
        .containsExactly(new Origin.Kept("a", same));
  }

  @Test
  void generatedColumnsFollowTheirInputs() {
    assertThat(origins(TABLE, "MODIFY z BIGINT").get(3)).isEqualTo(new Origin.Kept("h", true));
    assertThat(origins(TABLE, "MODIFY a BIGINT").get(3)).isEqualTo(new Origin.Kept("h", false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD x HOLOGRAM",
        "FORCE, SYNTAX OF THE FUTURE",
        "MODIFY z BLOB, CONVERT TO CHARSET utf16",
        "DROP missing",
        "ADD a INT",
        "ADD x INT AFTER missing",
        "ADD x ENUM('я') CHARSET latin1",
        "ADD x ENUM(0x41)"
      })
  void whatIsInDoubtGivesNoDefinition(String clauses) {
    TableDefinition table = create(TABLE, SessionVariables.DEFAULT).orElseThrow();
    assertThat(alter(table, "ALTER TABLE t " + clauses, SessionVariables.DEFAULT)).isEmpty();
  }

  @Test
  void aLabelThatMySqlPrintedMayHaveBeenAnother() {
    String sql = "CREATE TABLE `t` (\n  `e` enum('%s')\n) START TRANSACTION";
    assertThat(create(sql.formatted("?"), SessionVariables.DEFAULT)).isEmpty();
    assertThat(create(sql.formatted("a"), SessionVariables.DEFAULT)).isPresent();
  }

  private static List<Origin> origins(String create, String clauses) {
    TableDefinition table = create(create, SessionVariables.DEFAULT).orElseThrow();
    return alter(table, "ALTER TABLE t " + clauses, SessionVariables.DEFAULT)
        .orElseThrow()
        .origins();
  }

  private static Optional<TableDefinition> create(String sql, SessionVariables session) {
    return ((TableChange.Create) change(sql, session)).define("utf8mb4");
  }

  private static Optional<Altered> alter(
      TableDefinition table, String sql, SessionVariables session) {
    return ((TableChange.Alter) change(sql, session)).apply(table, "utf8mb4");
  }

  private static TableChange change(String sql, SessionVariables session) {
    return ((Statement.Schema) Statements.classify("app", sql, session)).changes().get(0);
  }

  static String print(TableDefinition table) {
    TableDefinition.Traits traits = table.traits();
    return Stream.of(
            table.columns().stream().map(AlterationTest::print).collect(Collectors.joining(", ")),
            table.key(),
            traits.charset(),
            traits.indexes().stream()
                .map(index -> index.name() + (index.unique() ? "!" : "") + index.columns())
                .collect(Collectors.joining(" ")),
            traits.autoIncrement(),
            new TreeMap<>(traits.generated()))
        .map(Object::toString)
        .collect(Collectors.joining(" | "))
        .replace("\n", "\\n");
  }

  private static String print(Column column) {
    return "%s %s(%d,%d)%s%s %s%s"
        .formatted(
            column.name(),
            column.type(),
            column.length(),
            column.scale(),
            column.unsigned() ? "u" : "",
            column.nullable() ? "?" : "",
            column.charset(),
            column.labels().isEmpty() ? "" : column.labels())
        .replace("(0,0)", "")
        .strip();
  }
}
