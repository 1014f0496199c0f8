package dev.baton.node.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TableMapCheckTest {
  /** From MySQL 8.4 with full row metadata, for the columns below and a functional index. */
  private static final TableMap MAP =
      TableMap.parse(
          Fixtures.hex(
              "f501000000000100017500017400070d03f60ffe12fe090c020500f70103fe047d0101c00302083f040f"
                  + "0179016e01640176016502747301620a010806050201e901620c01fe"));

  private static final List<String> NONE = List.of();
  private static final List<Column> COLUMNS =
      List.of(
          new Column("y", "year", false, true, 0, 0, "", NONE),
          new Column("n", "int", true, false, 0, 0, "", NONE),
          new Column("d", "decimal", false, true, 12, 2, "", NONE),
          new Column("v", "varchar", false, true, 0, 0, "latin1", NONE),
          new Column("e", "enum", false, true, 0, 0, "latin1", List.of("é", "b")),
          new Column("ts", "datetime", false, true, 0, 3, "", NONE),
          new Column("b", "binary", false, true, 4, 0, "", NONE));

  static Stream<Arguments> differences() {
    return Stream.of(
        Arguments.of(1, new Column("m", "int", true, false, 0, 0, "", NONE), "is named n"),
        Arguments.of(1, new Column("n", "bigint", true, false, 0, 0, "", NONE), "type INT"),
        Arguments.of(1, new Column("n", "int", false, false, 0, 0, "", NONE), "is unsigned"),
        Arguments.of(1, new Column("n", "int", true, true, 0, 0, "", NONE), "is NOT NULL"),
        Arguments.of(2, new Column("d", "decimal", false, true, 12, 3, "", NONE), "scale 2"),
        Arguments.of(3, new Column("v", "varchar", false, true, 0, 0, "gbk", NONE), "latin1"),
        Arguments.of(
            4, new Column("e", "enum", false, true, 0, 0, "latin1", List.of("b", "é")), "labels"),
        Arguments.of(5, new Column("ts", "datetime", false, true, 0, 4, "", NONE), "scale 3"),
        Arguments.of(6, new Column("b", "binary", false, true, 5, 0, "", NONE), "size 4"));
  }

  @Test
  void theTrueDefinitionAgrees() {
    assertThat(TableMapCheck.disagreement(table(COLUMNS), MAP)).isEmpty();
  }

  @Test
  void aMissingColumnIsNoticed() {
    assertThat(TableMapCheck.disagreement(table(COLUMNS.subList(0, 6)), MAP))
        .contains("the binlog has 7 columns, the definition 6");
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("differences")
  void eachDifferenceIsNamed(int index, Column other, String expected) {
    List<Column> columns = new ArrayList<>(COLUMNS);
    columns.set(index, other);

    assertThat(TableMapCheck.disagreement(table(columns), MAP).orElse(""))
        .contains(other.name(), expected);
  }

  private static TableDefinition table(List<Column> columns) {
    return new TableDefinition(MAP.table(), columns, List.of());
  }
}
