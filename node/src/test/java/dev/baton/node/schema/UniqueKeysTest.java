package dev.baton.node.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.ledger.TableId;
import java.util.List;
import org.junit.jupiter.api.Test;

class UniqueKeysTest {
  private static final TableId TABLE = new TableId("app", "t");
  private static final List<Column> COLUMNS =
      List.of(column("optional", true), column("a", false), column("b", false));

  private final UniqueKeys keys = new UniqueKeys();

  @Test
  void thePrimaryKeyWinsInItsOwnOrder() {
    keys.add(TABLE, "short", 1, "a");
    keys.add(TABLE, "PRIMARY", 2, "a");
    keys.add(TABLE, "PRIMARY", 1, "b");

    assertThat(keys.best(TABLE, COLUMNS)).containsExactly("b", "a");
  }

  @Test
  void otherwiseTheFewestAndEarliestColumns() {
    keys.add(TABLE, "i1", 1, "a");
    keys.add(TABLE, "i1", 2, "b");
    keys.add(TABLE, "i2", 1, "b");
    keys.add(TABLE, "i3", 1, "a");

    assertThat(keys.best(TABLE, COLUMNS)).containsExactly("a");
  }

  @Test
  void nullableColumnsAndExpressionsIdentifyNoRow() {
    keys.add(TABLE, "nullable", 1, "optional");
    keys.add(TABLE, "functional", 1, "a");
    keys.add(TABLE, "functional", 2, null);

    assertThat(keys.best(TABLE, COLUMNS)).isEmpty();
  }

  private static Column column(String name, boolean nullable) {
    return new Column(name, "int", false, nullable, 0, 0, "", List.of());
  }
}
