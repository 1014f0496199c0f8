package dev.baton.node.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.sink.ExistingTarget.Field;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ExistingTargetTest {
  private static final TableId ID = new TableId("shop", "orders");
  private static final String KEY = "it's, (a) `key`";

  private static final TableDefinition SOURCE =
      new TableDefinition(
          ID,
          List.of(
              new Column(KEY, "int", false, false, 0, 0, "", List.of()),
              new Column("day", "date", false, false, 0, 0, "", List.of())),
          List.of(KEY));

  private static final Layout WANTED =
      new Layout(
          ID,
          List.of(KEY, "day"),
          List.of("Int32", "Date32"),
          List.of(KEY),
          "_version",
          "is_deleted",
          Marker.NONE);

  private static final String SORTED = "toYYYYMM(day), `it\\'s, (a) \\`key\\``";

  private final Map<String, Field> fields =
      new TreeMap<>(
          Map.of(
              KEY,
              new Field("Int64", false, true, ""),
              "day",
              new Field("Date32", false, true, ""),
              "ver",
              new Field("UInt64", false, false, ""),
              "gone",
              new Field("UInt8", false, false, "")));

  @Test
  void takesItsOwnColumnsAndKeysFromTheTable() {
    Layout layout =
        accept(
            "ReplicatedReplacingMergeTree('/a,b)', '{replica}', ver, gone) ORDER BY (x, y)",
            SORTED);

    assertThat(layout.versionColumn()).isEqualTo("ver");
    assertThat(layout.flagColumn()).isEqualTo("gone");
    assertThat(layout.identity()).containsExactly("day", KEY);
  }

  @Test
  void refusesAnEngineThatCannotReplaceOrDelete() {
    assertThatThrownBy(() -> accept("MergeTree ORDER BY day", SORTED))
        .hasMessageContaining("its engine is MergeTree");
    assertThatThrownBy(() -> accept("ReplacingMergeTree(ver) ORDER BY day", SORTED))
        .hasMessageContaining("a delete column");
    assertThatThrownBy(() -> accept("ReplacingMergeTree ORDER BY (ver, gone)", SORTED))
        .hasMessageContaining("a delete column");
  }

  @Test
  void namesEveryWayInWhichRowsWouldBeLost() {
    fields.put(KEY, new Field("Int16", false, true, ""));
    fields.put("loaded", new Field("DateTime", false, true, ""));
    fields.remove("day");

    assertThatThrownBy(
            () ->
                accept(
                    "ReplacingMergeTree(ver, gone)", "loaded, cityHash64(`it\\'s, (a) \\`key\\``)"))
        .hasMessageContainingAll(
            "TARGET_UNSUITABLE",
            "is Int16, where Int32 is needed",
            "no stored column day",
            "lacks the key column",
            "by loaded");
  }

  private Layout accept(String engineFull, String sortingKey) {
    String engine = engineFull.replaceAll("[( ].*", "");
    return new ExistingTarget(ID, engine, engineFull, sortingKey, fields)
        .accept(SOURCE, WANTED, true);
  }
}
