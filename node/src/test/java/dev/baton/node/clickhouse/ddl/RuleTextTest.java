package dev.baton.node.clickhouse.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleTextTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "shop, toDate(sold)",
        "sold + INTERVAL 1 DAY DELETE WHERE note = '; -- select ('",
        "`select`, `größe`[1] - -1",
        "storage_policy = 'it''s \\' hot'"
      })
  void anExpressionPasses(String text) {
    assertThat(RuleText.flaw(text)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id; DROP TABLE t",
        "id PARALLEL WITH DROP TABLE t",
        "id IN (select 1)",
        "id) SETTINGS (x",
        "(id",
        "id -- more",
        "id /* more */",
        "id # more",
        "'open",
        "\"id\"",
        "$$a$$",
        "‘a’",
        "{id:UInt8}"
      })
  void whatCouldEndItOrHideTheRestIsRefused(String text) {
    assertThat(RuleText.flaw(text)).isPresent();
  }
}
