package dev.baton.node.clickhouse.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Mapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ColumnDiffTest {
  private static final TableId ID = new TableId("shop", "t");
  private static final List<String> OWN = List.of("_version", "is_deleted");

  private static final String TUNED =
      "PARTITION BY toYYYYMM(TTL) PRIMARY KEY a ORDER BY (a, id) TTL TTL + toIntervalDay(3) SETTINGS index_granularity = 8 COMMENT 'ORDER BY a, (b'";

  @Test
  void aStatementIsTakenApartWhateverItsNamesAndStringsHold() {
    CreateStatement createStatement =
        CreateStatement.of(
            "CREATE TABLE `a (`.t (`it\\'s, (a) \\`b\\`` String DEFAULT '), (', `TTL` Date32, INDEX i (a, b) TYPE minmax GRANULARITY 1,"
                + " CONSTRAINT baton CHECK 1, CONSTRAINT baton_0123456789abcdef_4 CHECK 1) ENGINE = MergeTree "
                + TUNED);

    assertThat(createStatement.columns())
        .containsExactly(
            Map.entry("it's, (a) `b`", "String DEFAULT '), ('"), Map.entry("TTL", "Date32"));
    assertThat(createStatement.others())
        .containsExactly("INDEX i (a, b) TYPE minmax GRANULARITY 1");
    assertThat(createStatement.clauses().values())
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
    ColumnDiff change =
        reshape(
            "ORDER BY id",
            "",
            Map.of("b", new Origin.Kept("a", true), "a", new Origin.Filled("7", false)),
            number("id"),
            number("b"),
            number("a"));

    assertThat(new InPlaceAlter(change).isPossible()).isTrue();
    assertThat(new InPlaceAlter(change).statements())
        .containsExactly(
            List.of("DROP COLUMN `b`"),
            List.of("RENAME COLUMN `a` TO `b`"),
            List.of("ADD COLUMN `a` Int32 DEFAULT CAST('7', 'Int32') AFTER `b`"));
    assertThat(change.unfilled()).isEmpty();
  }

  @Test
  void anUnchangedTableNeedsNoStatement() {
    ColumnDiff change =
        reshape(
            "PARTITION BY a % 4 ORDER BY (b, id)",
            "", Map.of(), number("id"), number("a"), number("b"));

    assertThat(new InPlaceAlter(change).isPossible()).isTrue();
    assertThat(new InPlaceAlter(change).statements()).isEmpty();
  }

  @Test
  void aDroppedColumnTakesAlongWhatRestsOnItEvenIfAViewKeepsIt() {
    ColumnDiff change =
        reshape(
            "PRIMARY KEY a ORDER BY (a, b, id) TTL toDate(a)",
            "SELECT a FROM shop.t",
            Map.of(),
            number("id"),
            number("b"));
    CreateStatement rebuilt = new Rebuild(change).createStatement();

    assertThat(new InPlaceAlter(change).isPossible()).isFalse();
    assertThat(rebuilt.columns()).containsKey("a");
    assertThat(rebuilt.clauses())
        .containsOnlyKeys(CreateStatement.ENGINE, CreateStatement.ORDER)
        .containsEntry(CreateStatement.ORDER, "(b, id)");
  }

  @Test
  void aTypeThatCouldLoseValuesIsRebuiltAndCopied() {
    Column tiny = new Column("a", "tinyint", false, false, 0, 0, "", List.of());
    ColumnDiff change = reshape("ORDER BY id", "", Map.of(), number("id"), tiny, number("b"));

    assertThat(new InPlaceAlter(change).isPossible()).isFalse();
    assertThat(change.unfilled()).isNotEmpty();
    assertThat(new Rebuild(change).fill(true))
        .contains("accurateCastOrDefault(toString(`a`), 'Int8')")
        .endsWith(" FINAL");
  }

  @Test
  void aColumnThatOutlivesItsTypeGetsRoomForBoth() {
    assertThat(
            WiderType.forBoth(
                "Decimal(8, 2)", new Column("a", "decimal", false, true, 8, 0, "", List.of())))
        .contains("Nullable(Decimal(10, 2))");
    assertThat(WiderType.forBoth("Nullable(UInt32)", number("a"))).contains("Nullable(Int64)");
    assertThat(WiderType.forBoth("UInt16", number("a"))).contains("Int32");
    assertThat(WiderType.forBoth("UInt64", number("a"))).contains("Int128");
    assertThat(WiderType.forBoth("String", number("a"))).isEmpty();
  }

  private static Column number(String name) {
    return new Column(name, "int", false, false, 0, 0, "", List.of());
  }

  /** From a table of the numbers id, a and b, whose key is id. */
  private static ColumnDiff reshape(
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
    return new ColumnDiff(
        new ExistingTarget(ID, "ReplacingMergeTree", engine, "", fields, statement),
        OWN,
        ColumnEncodings.NONE,
        new TargetSpec(
            TargetSpec.Kind.ROWS,
            source,
            ID,
            source.columns(),
            false,
            false,
            Map.of(),
            Mapping.PLAIN,
            List.of()),
        new ColumnLineage(before, List.of("id"), origins, true, Mapping.PLAIN, Map.of(), Set.of()),
        views,
        Map.of());
  }
}
