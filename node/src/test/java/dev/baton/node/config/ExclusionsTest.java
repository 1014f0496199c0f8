package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExclusionsTest {
  private static final TableId CARDS = table("cards");
  private static final TableId OTHER = table("other");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "_cards_gho",
        "_cards_new",
        "__cards_new",
        "_cards_del",
        "_cards_old",
        "_cards_20260102030405_del"
      })
  void aWorkingTableIsExcludedAsItsTableIs(String name) {
    assertThat(capture(List.of("app.cards"), List.of()).captures(table(name))).isFalse();
    assertThat(capture(List.of(), List.of("app.cards.pin")).capturesColumn(table(name), "pin"))
        .isFalse();
    assertThat(capture(List.of(), List.of("app.cards.pin")).capturesColumn(table(name), "id"))
        .isTrue();
  }

  @Test
  void anInheritanceEndsWithThePatternThatItCameFrom() {
    Exclusions exclusions = capture(List.of(), List.of("app.cards.pin")).exclusions();
    CaptureConfig renamed =
        exclusions.plus(exclusions.columnFrom(CARDS, "pin", OTHER, "code").stream().toList());

    assertThat(renamed.capturesColumn(OTHER, "CODE")).isFalse();
    assertThat(
            capture(List.of(), List.of("app.cards.cvc"))
                .inheriting(renamed.inherited())
                .capturesColumn(OTHER, "code"))
        .isTrue();
  }

  @Test
  void aTableOfUnknownColumnsInheritsOnlyFromANameThatThePatternsCanMatch() {
    Exclusions exclusions = capture(List.of(), List.of("app[.]cards[.]p.*")).exclusions();

    assertThat(exclusions.columnsFrom(OTHER, table("third"))).isEmpty();
    assertThat(exclusions.plus(exclusions.columnsFrom(CARDS, OTHER)).capturesColumn(OTHER, "pin"))
        .isFalse();
  }

  @Test
  void whatTheSettingsExcludeAnywayIsNotStored() {
    Exclusions exclusions = capture(List.of(), List.of(".*[.]pin")).exclusions();

    assertThat(
            exclusions
                .plus(exclusions.columnFrom(CARDS, "pin", OTHER, "pin").stream().toList())
                .inherited())
        .isEmpty();
  }

  @Test
  void onlyTheLatestOfTheTablesThatAreGoneAreRemembered() {
    CaptureConfig capture = capture(List.of("app.cards"), List.of());
    for (int day = 0; day < 150; day++) {
      TableId copy = table("copy" + day);
      capture =
          capture.exclusions().plus(capture.exclusions().wholeFrom(CARDS, copy).stream().toList());
      capture = capture.exclusions().without(copy::equals);
    }

    assertThat(capture.inherited()).hasSize(100);
    assertThat(capture.captures(table("copy149"))).isFalse();
    assertThat(capture.captures(table("copy0"))).isTrue();
  }

  @Test
  void aRunawayPatternIsNamed() {
    CaptureConfig capture = capture(List.of("(.*a){25}b"), List.of());

    assertThatThrownBy(() -> capture.captures(table("a".repeat(50))))
        .isInstanceOf(ProblemException.class)
        .hasMessageContaining("(.*a){25}b");
  }

  private static TableId table(String name) {
    return new TableId("app", name);
  }

  static CaptureConfig capture(List<String> tables, List<String> columns) {
    return new CaptureConfig(
        List.of(),
        List.of(),
        List.of(),
        tables,
        columns,
        Map.of(),
        false,
        false,
        true,
        List.of(),
        List.of(),
        false,
        List.of(),
        List.of(),
        "",
        List.of(),
        List.of(),
        Shards.NONE);
  }
}
