package dev.baton.node.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ReshapingTest {
  private static final TableId ID = new TableId("shop", "t");
  private static final List<String> OWN = List.of("_version", "is_deleted");

  private static final String TUNED =
      "PARTITION BY toYYYYMM(TTL) PRIMARY KEY a ORDER BY (a, id) TTL TTL + toIntervalDay(3) SETTINGS index_granularity = 8 COMMENT 'ORDER BY a, (b'";

  @Test
  void aStatementIsTakenApartWhateverItsNamesAndStringsHold() {
    Blueprint blueprint =
        Blueprint.of(
            "CREATE TABLE `a (`.t (`it\\'s, (a) \\`b\\`` String DEFAULT '), (', `TTL` Date32, INDEX i (a, b) TYPE minmax GRANULARITY 1,"
                + " CONSTRAINT baton CHECK 1, CONSTRAINT baton_0123456789abcdef_4 CHECK 1) ENGINE = MergeTree "
                + TUNED);

    assertThat(blueprint.columns())
        .containsExactly(
            Map.entry("it's, (a) `b`", "String DEFAULT '), ('"), Map.entry("TTL", "Date32"));
    assertThat(blueprint.others()).containsExactly("INDEX i (a, b) TYPE minmax GRANULARITY 1");
    assertThat(blueprint.clauses().values())
        .containsExactly(
            "MergeTree",
            "toYYYYMM(TTL)",
            "a",
            "(a, id)",
            "TTL + toIntervalDay(3)",
            "index_granularity = 8",
            "'ORDER BY a, (b'");
  }

  @Test
  void onlyColumnsAreRenamedInAnExpression() {
    assertThat(
            Expressions.renamed(
                "lower(lower) || 'lower' || `a b`", Map.of("lower", "up", "a b", "lower")))
        .isEqualTo("lower(`up`) || 'lower' || `lower`");
  }

  @Test
  void aNameIsFreedInOneStatementAndUsedInALaterOne() {
    Reshaping change =
        reshape(
            "ORDER BY id",
            "",
            Map.of("b", new Origin.Kept("a", true), "a", new Origin.Filled("7", false)),
            number("id"),
            number("b"),
            number("a"));

    assertThat(new InPlace(change).isPossible()).isTrue();
    assertThat(new InPlace(change).statements())
        .containsExactly(
            List.of("DROP COLUMN `b`"),
            List.of("RENAME COLUMN `a` TO `b`"),
            List.of("ADD COLUMN `a` Int32 DEFAULT CAST('7', 'Int32') AFTER `b`"));
    assertThat(change.needsCopy()).isFalse();
  }

  @Test
  void anUnchangedTableNeedsNoStatement() {
    Reshaping change =
        reshape(
            "PARTITION BY a % 4 ORDER BY (b, id)",
            "", Map.of(), number("id"), number("a"), number("b"));

    assertThat(new InPlace(change).isPossible()).isTrue();
    assertThat(new InPlace(change).statements()).isEmpty();
  }

  @Test
  void aDroppedColumnTakesAlongWhatRestsOnItEvenIfAViewKeepsIt() {
    Reshaping change =
        reshape(
            "PRIMARY KEY a ORDER BY (a, b, id) TTL toDate(a)",
            "SELECT a FROM shop.t",
            Map.of(),
            number("id"),
            number("b"));
    Blueprint rebuilt = new Rebuild(change).blueprint();

    assertThat(new InPlace(change).isPossible()).isFalse();
    assertThat(rebuilt.columns()).containsKey("a");
    assertThat(rebuilt.clauses())
        .containsOnlyKeys(Blueprint.ENGINE, Blueprint.ORDER)
        .containsEntry(Blueprint.ORDER, "(b, id)");
  }

  @Test
  void aTypeThatCouldLoseValuesIsRebuiltAndCopied() {
    Column tiny = new Column("a", "tinyint", false, false, 0, 0, "", List.of());
    Reshaping change = reshape("ORDER BY id", "", Map.of(), number("id"), tiny, number("b"));

    assertThat(new InPlace(change).isPossible()).isFalse();
    assertThat(change.needsCopy()).isTrue();
    assertThat(new Rebuild(change).fill(true))
        .contains("accurateCastOrDefault(toString(`a`), 'Int8')")
        .endsWith(" FINAL");
  }

  @Test
  void aColumnThatOutlivesItsTypeGetsRoomForBoth() {
    assertThat(
            Room.forBoth(
                "Decimal(8, 2)", new Column("a", "decimal", false, true, 8, 0, "", List.of())))
        .contains("Nullable(Decimal(10, 2))");
    assertThat(Room.forBoth("Nullable(UInt32)", number("a"))).contains("Nullable(Int64)");
    assertThat(Room.forBoth("UInt16", number("a"))).contains("Int32");
    assertThat(Room.forBoth("UInt64", number("a"))).contains("Int128");
    assertThat(Room.forBoth("String", number("a"))).isEmpty();
  }

  private static Column number(String name) {
    return new Column(name, "int", false, false, 0, 0, "", List.of());
  }

  /** From a table of the numbers id, a and b, whose key is id. */
  private static Reshaping reshape(
      String clauses, String views, Map<String, Origin> origins, Column... after) {
    List<Column> before = List.of(number("id"), number("a"), number("b"));
    Map<String, ExistingTarget.Field> fields = new LinkedHashMap<>();
    before.forEach(
        column ->
            fields.put(
                column.name(),
                new ExistingTarget.Field(
                    "Int32", false, Expressions.mentions(clauses, Set.of(column.name())), "")));
    fields.put(OWN.get(0), new ExistingTarget.Field("UInt64", false, false, ""));
    fields.put(OWN.get(1), new ExistingTarget.Field("UInt8", false, false, ""));
    String engine = "ReplacingMergeTree(_version, is_deleted) " + clauses;
    String statement =
        fields.entrySet().stream()
            .map(field -> "`" + field.getKey() + "` " + field.getValue().type())
            .collect(Collectors.joining(", ", "CREATE TABLE shop.t (", ") ENGINE = " + engine));
    TableDefinition source = new TableDefinition(ID, List.of(after), List.of("id"));
    return new Reshaping(
        new ExistingTarget(ID, "ReplacingMergeTree", engine, "", fields, statement),
        OWN,
        Encodings.NONE,
        new Wish(Wish.Kind.ROWS, source, ID, source.columns(), false, false),
        new Lineage(before, List.of("id"), origins, true),
        views);
  }
}
