package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.table.TableId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableRulesTest {
  private static final TableId SALES = new TableId("shop", "sales");
  private static final String BASE =
      """
      name: shop
      node.id: n1
      database.hostname: db
      database.user: baton
      clickhouse.server.urls: http://ch:8123
      """;

  @TempDir Path folder;

  @Test
  void nestedAndFlatKeysInAnyOrderGiveTheSameRules() throws IOException {
    CaptureConfig nested =
        read(
            """
            tables:
              sales:
                match: shop.sales
                order:
                  by: shop, toDate(sold)
                codecs:
                  größe: ZSTD(3)
              all:
                match: shop\\..*
                ttl:
            """);
    CaptureConfig flat =
        read(
            """
            tables.all.match: shop\\..*
            tables.sales.codecs.größe: ZSTD(3)
            tables.sales.order.by: shop, toDate(sold)
            tables.sales.match: shop.sales
            """);
    assertThat(nested).isEqualTo(flat);
    assertThat(flat.rulesOf(SALES).layout())
        .isEqualTo(
            Map.of(
                "order.by", new TableRules.Value("tables.sales.order.by", "shop, toDate(sold)"),
                "codecs.größe", new TableRules.Value("tables.sales.codecs.größe", "ZSTD(3)")));
  }

  @Test
  void aTargetTakesTheGroupsOfItsMatchAndBeatsTheOverrideMap() throws IOException {
    CaptureConfig capture =
        read(
            """
            clickhouse.database.override.map: shop:mirror,crm:mirror
            tables.t.match: (shop.*)\\.(sales.*)
            tables.t.target: $1_marts.fact_$2
            """);
    assertThat(capture.target(SALES)).isEqualTo(new TableId("shop_marts", "fact_sales"));
    assertThat(capture.target(new TableId("shop.eu", "sales$1\\")))
        .isEqualTo(new TableId("shop.eu_marts", "fact_sales$1\\"));
    assertThat(capture.target(new TableId("crm", "sales")))
        .isEqualTo(new TableId("mirror", "sales"));
  }

  @Test
  void rulesAddUpUnlessTheyGiveOneKeyTwoValues() throws IOException {
    CaptureConfig capture =
        read(
            """
            tables.a.match: shop\\..*
            tables.a.ttl: one
            tables.a.order.by: same
            tables.b.match: shop.sales
            tables.b.ttl: other
            tables.b.order.by: same
            tables.b.settings: more
            """);
    assertThat(capture.rulesOf(SALES).layout()).containsOnlyKeys("ttl", "order.by", "settings");
    assertThat(capture.rulesOf(SALES).conflicts())
        .containsExactly("tables.a.ttl and tables.b.ttl give it different values");
    assertThat(capture.rulesOf(new TableId("shop", "items")).conflicts()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tables.x.ttl: a | tables.x.match is missing",
        "tables.x.match: sales | line 6: tables.x.match can match nothing",
        "tables.x.match: shop.(sales | tables.x.match is not a regular expression",
        "tables.s.orderby: a | Did you mean tables.s.order.by?",
        "tables.s.codec.body: ZSTD | Did you mean tables.s.codecs.body?",
        "tables.s.target: sales | tables.s.target must be database.table",
        "tables.s.target: all.$1 | tables.s.target uses a group",
        "tables.s.match: shop.other | tables.s.match is set twice"
      })
  void aMistakeIsNamed(String line, String message) {
    assertThatThrownBy(() -> read(line + "\ntables.s.match: shop.sales\n"))
        .hasMessageContaining(message);
  }

  @Test
  void theIncludeListHoldsForWorkingTablesTooAndExclusionsWin() throws IOException {
    CaptureConfig capture =
        read(
            """
            column.include.list: shop.sales.(id|sold|note),shop.(?!sales|other).*
            column.exclude.list: shop.sales.note
            """);
    for (TableId table : List.of(SALES, new TableId("shop", "_sales_gho"))) {
      assertThat(List.of("ID", "sold", "note", "card"))
          .filteredOn(column -> capture.capturesColumn(table, column))
          .containsExactly("ID", "sold");
    }
    assertThat(capture.capturesColumn(new TableId("shop", "other"), "id")).isFalse();
  }

  private CaptureConfig read(String more) throws IOException {
    return Configuration.read(
            Files.writeString(folder.resolve("shop.yaml"), BASE + more), List.of())
        .settings()
        .capture();
  }
}
