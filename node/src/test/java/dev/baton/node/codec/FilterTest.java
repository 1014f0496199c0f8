package dev.baton.node.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a filter's text becomes for MySQL. FiltersIT compares the rows that each admits. */
class FilterTest {
  private static final TableDefinition TABLE =
      new TableDefinition(
          new TableId("shop", "sales"),
          List.of(
              new Column("id", "int", false, false, 0, 0, "", List.of()),
              new Column("state", "varchar", false, true, 20, 0, "latin1", List.of()),
              new Column("day", "date", false, false, 0, 0, "", List.of()),
              new Column("doc", "json", false, true, 0, 0, "", List.of())),
          List.of("id"));

  @Test
  void andBindsTighterThanOr() {
    assertThat(sql("id = 1 or id = 2 AND NOT id = 3"))
        .isEqualTo(sql("(id = 1) OR ((id = 2) AND (NOT (id = 3)))"))
        .isNotEqualTo(sql("(id = 1 OR id = 2) AND NOT id = 3"));
  }

  @Test
  void aTextReachesMySqlAsItsBytes() {
    assertThat(sql("STATE = 'a''; --'")).contains("`state`", "x'61273b202d2d'").doesNotContain(";");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      missing = 1             | no column missing
      id = '1'                | a number without quotes
      id IN (1, 0.1)          | at most 0 decimals
      id = 9223372036854775808 | at most 64 bits
      state = 1                 | a text in quotes
      state = '雪'            | a text that latin1 can hold
      id LIKE '1%'            | LIKE needs text
      day = '2023-02-31'      | a date that exists
      day > '2024-01-01 10:00' | a date as '2024-12-31'
      day IS NULL             | since it is NOT NULL
      doc = '1'               | can't compare doc
      id = day                | a column of its own kind
      """)
  void whatMySqlMightDecideOtherwiseIsRefused(String text, String why) {
    assertThatIllegalArgumentException().isThrownBy(() -> sql(text)).withMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 1; DROP TABLE t",
        "id IN (SELECT 1)",
        "rand() < 1",
        "id = 1 UNION SELECT 1",
        "id = NULL",
        "(id = 1",
        "state = 'a",
        "id + 1 = 2",
        "id = @x",
        "id = 1 /*! OR 1 */"
      })
  void anythingButAConditionIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> sql(text));
  }

  private static String sql(String text) {
    return new Filter(TABLE, text).sql();
  }
}
