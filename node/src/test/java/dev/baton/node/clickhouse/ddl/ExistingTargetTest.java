package dev.baton.node.clickhouse.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ddl.ExistingTarget.Field;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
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

  private static final TargetSpec SPEC =
      new TargetSpec(
          TargetSpec.Kind.ROWS,
          SOURCE,
          ID,
          SOURCE.columns(),
          false,
          false,
          Map.of(),
          Mapping.PLAIN,
          List.of());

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
    String engine = "ReplicatedReplacingMergeTree('/a,b)', '{replica}', ver, gone) ORDER BY (x, y)";

    assertThat(own(engine)).containsExactly("ver", "gone");
    assertThat(target(engine, SORTED).identity()).containsExactly("day", KEY);
    assertThat(target(engine, SORTED).flaws(SPEC, own(engine), ColumnEncodings.NONE)).isEmpty();
  }

  @Test
  void refusesAnEngineThatCannotReplaceOrDelete() {
    assertThatThrownBy(() -> own("MergeTree ORDER BY day"))
        .hasMessageContaining("its engine is MergeTree");
    assertThatThrownBy(() -> own("ReplacingMergeTree(ver) ORDER BY day"))
        .hasMessageContaining("a delete column");
    assertThatThrownBy(() -> own("ReplacingMergeTree ORDER BY (ver, gone)"))
        .hasMessageContaining("a delete column");
  }

  @Test
  void namesEveryWayInWhichRowsWouldBeLost() {
    fields.put(KEY, new Field("Int16", false, true, ""));
    fields.put("loaded", new Field("DateTime", false, true, ""));
    fields.remove("day");

    assertThat(
            target("ReplacingMergeTree(ver, gone)", "loaded, cityHash64(`it\\'s, (a) \\`key\\``)")
                .flaws(SPEC, List.of("ver", "gone"), ColumnEncodings.NONE)
                .toString())
        .contains(
            "is Int16, where Int32 is needed",
            "no stored column day",
            "lacks the key column",
            "by loaded");
  }

  private ExistingTarget target(String engineFull, String sortingKey) {
    return new ExistingTarget(
        ID, engineFull.replaceAll("[( ].*", ""), engineFull, sortingKey, fields, "");
  }

  private List<String> own(String engineFull) {
    return target(engineFull, SORTED).ownColumns(SPEC, SPEC.standard(Marker.NONE));
  }
}
