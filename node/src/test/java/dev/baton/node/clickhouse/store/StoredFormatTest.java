package dev.baton.node.clickhouse.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.DeferredPlan;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.Encoding;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.ExcludedNames;
import dev.baton.node.config.InheritedExclusion;
import dev.baton.node.config.Shards;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Index;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.RowDifference;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.Tenant;
import dev.baton.node.util.Hashes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What each format stores. Every later version must still read the golden files. */
class StoredFormatTest {
  /** As a twin, or as one text. */
  private static final Set<Class<?>> STORED_OTHERWISE =
      Set.of(TableId.class, Version.class, Problem.class, Encoding.class);

  private static final TableId ORDERS = new TableId("shop", "orders");
  private static final TableId NOTES = new TableId("shop", "a.b");
  private static final Problem REJECTS = new Problem(Code.TARGET_REJECTS, NOTES, "no", "Mend it.");

  private static final Map<String, String> ROW =
      Map.ofEntries(
          Map.entry("format", "1"),
          Map.entry("revision", "9"),
          Map.entry("write_id", "w"),
          Map.entry("epoch", "3"),
          Map.entry("leader", "n1"),
          Map.entry("paused", "1"),
          Map.entry("position", golden("ledger-position")),
          Map.entry("version", "10"),
          Map.entry("rules", "r"),
          Map.entry("pending", golden("ledger-pending")),
          Map.entry("refused", golden("ledger-refused")));

  private static final String RECORD = golden("history-record");

  private static final TableState.Live LIVE =
      new TableState.Live(
          new TableDefinition(
              ORDERS,
              List.of(new Column("id", "int", true, false, 0, 0, "", List.of())),
              List.of("id")),
          "u:1",
          new Layout(
              ORDERS,
              List.of("id"),
              List.of("UInt32"),
              List.of("id"),
              "_version",
              "is_deleted",
              new Marker("m", 2)),
          new SnapshotState.Running("c", new Version(8)),
          null);

  @Test
  void aColumnThatKeepsItsEncoding() {
    Column column = new Column("at", "datetime", false, true, 0, 3, "", List.of());
    Layout layout =
        LIVE.layout()
            .keeping(
                Map.of(
                    "at",
                    new EncodedColumn(
                        new Encoding(Encoding.Kind.CLAMPED, "Asia/Tokyo"),
                        column,
                        "DateTime64(3)")));
    String json = Json.write(layout);
    assertThat(json).endsWith(golden("layout-ending-with-kept"));
    assertThat(Json.read(json, Layout.class)).isEqualTo(layout);
  }

  @Test
  void aTenantWithRules() {
    Mapping mapping =
        new Mapping(
            "state = 'paid'",
            Map.of("state", "utf8mb4_bin"),
            List.of("mail"),
            "ab",
            "_committed_at",
            Tenant.of("", ORDERS, new TableId("all", "orders"), "_source")
                .in("_source", List.of("gone"))
                .emptiedAt(new Version(8)),
            null);
    assertThat(Json.write(mapping)).isEqualTo(golden(2, "mapping"));
    assertThat(Json.read(golden(2, "mapping"), Mapping.class)).isEqualTo(mapping);
  }

  @Test
  void theLedgersRow() {
    CatalogId catalogId = new CatalogId("r");
    Ledger ledger =
        new Ledger(
            1,
            9,
            "w",
            new Epoch(3),
            new NodeId("n1"),
            true,
            new Mark(Position.after("u:1-4"), new Version(10), catalogId),
            List.of(
                new Pending(
                    new Mark(new Position("u:1-4", "u:5", 7, "u:2"), new Version(24), catalogId),
                    Map.of(ORDERS, new Digest("ab")))),
            Map.of());
    Map<String, String> row = rowWith(Map.of("refused", "[]"));

    assertThat(LedgerRow.decode(row::get)).isEqualTo(ledger);
    assertThat(Maps.transformValues(LedgerRow.encode(ledger), Object::toString)).isEqualTo(row);
  }

  @Test
  void aTableThatFormatOneRefusedReadsAsOneWhoseSpooledBlockIsLost() {
    Ledger ledger = LedgerRow.decode(ROW::get);

    assertThat(ledger.spooled()).isEqualTo(Map.of(NOTES, new Spooled(Version.ZERO, 1, 0, 0)));
    assertThat(
            LedgerRow.decode(Maps.transformValues(LedgerRow.encode(ledger), Object::toString)::get))
        .isEqualTo(ledger);
  }

  @Test
  void spooledBlocksInTheLedger() {
    Map<String, String> row =
        rowWith(Map.of("format", "2", "refused", golden(2, "ledger-spooled")));
    Ledger ledger = LedgerRow.decode(row::get);

    assertThat(ledger.spooled()).isEqualTo(Map.of(ORDERS, new Spooled(new Version(4), 2, 30, 7)));
    assertThat(Maps.transformValues(LedgerRow.encode(ledger), Object::toString)).isEqualTo(row);
  }

  @Test
  void aChangeOfTheBacklogsNamesOnlyThePlansThatCameAndWent() {
    DdlPlan plan = new DdlPlan(List.of(ORDERS), List.of());
    List<DeferredPlan> plans =
        Stream.of(2, 4, 6).map(at -> new DeferredPlan(new Version(at), plan)).toList();
    Backlog blocks =
        new Backlog(ORDERS, new Version(2), new Version(4), true, new Version(8), 3, 40, 7);
    Catalog before = with(new Backlogs(List.of(), plans.subList(0, 2)));
    Catalog after = with(new Backlogs(List.of(blocks), plans.subList(1, 3)));

    String change = Json.write(HistoryRecord.between(new CatalogId("1"), before, after));

    assertThat(change).endsWith(golden(2, "record-ending-with-backlogs"));
    assertThat(
            HistoryRecord.replay(
                "2", Map.of("1", Json.write(HistoryRecord.whole(before)), "2", change)))
        .contains(after);
  }

  @Test
  void aNewerLedgerIsRefusedUnread() {
    assertThatThrownBy(() -> LedgerRow.decode(Map.of("format", "3")::get))
        .hasMessageStartingWith("FORMAT_TOO_NEW");
  }

  @Test
  void aHistoryRecord() {
    TableId gone = new TableId("shop", "gone");
    Catalog catalog =
        catalog(
            LIVE,
            new TableState.Halted(NOTES, REJECTS, List.of()),
            new TableState.Absent(gone, "u:1"));

    assertThat(HistoryRecord.replay("1", Map.of("1", RECORD))).contains(catalog);
    assertThat(Json.write(HistoryRecord.whole(catalog))).isEqualTo(RECORD);
  }

  @Test
  void aChangeNeedsItsParent() {
    Catalog before = HistoryRecord.replay("1", Map.of("1", RECORD)).orElseThrow();
    Catalog after = catalog(LIVE.with(new SnapshotState.None()));
    String change = Json.write(HistoryRecord.between(new CatalogId("1"), before, after));

    assertThat(HistoryRecord.replay("2", Map.of("1", RECORD, "2", change))).contains(after);
    assertThat(HistoryRecord.replay("2", Map.of("2", change))).isEmpty();
  }

  @Test
  void snapshotsAndTheirProgress() {
    assertThat(Json.read(golden("snapshot-none"), SnapshotState.class))
        .isEqualTo(new SnapshotState.None(true));
    assertThat(Json.read(golden("snapshot-owed"), SnapshotState.class))
        .isEqualTo(new SnapshotState.Pending("u:1"));
    assertThat(Json.read(golden("snapshot-progress"), SnapshotProgressStore.Progress.class))
        .isEqualTo(
            new SnapshotProgressStore.Progress(
                2,
                40,
                "+",
                List.of(new SnapshotProgressStore.Span(List.of("7"), List.of())),
                "u:1",
                List.of("u"),
                false));
  }

  @Test
  void aDdlPlan() {
    String stored = golden("ddl-plan");
    Marker m = new Marker("m", 2);
    StagingTable staged = new StagingTable(ORDERS, 5, 2, 9, true, null, 0);
    DdlPlan ddlPlan =
        new DdlPlan(
            List.of(ORDERS),
            List.of(
                new DdlStep.Create(ORDERS, ORDERS, m, false, "d", m, "f", true),
                new DdlStep.Alter(ORDERS, ORDERS, m, m, List.of("c")),
                new DdlStep.Move(
                    List.of(ORDERS), List.of(new DdlStep.NameChange(m, ORDERS, ORDERS))),
                new DdlStep.Retire(ORDERS, ORDERS, m, false),
                new DdlStep.Empty(ORDERS, LIVE.layout(), new Version(8)),
                new DdlStep.Publish(ORDERS, LIVE.layout(), staged, 1)));

    assertThat(Json.read(stored, DdlPlan.class)).isEqualTo(ddlPlan);
    assertThat(Json.write(ddlPlan)).isEqualTo(stored);
    assertThat(Json.read(golden("snapshot-publishing"), SnapshotState.class))
        .isEqualTo(new SnapshotState.Publishing("c", staged, 1));
  }

  /** Otherwise a key would follow the name of its component. */
  @Test
  void aStagedSnapshotOfATargetWithHistory() {
    StagingTable stage =
        new StagingTable(
            NOTES,
            9,
            1,
            7,
            false,
            new RowDifference(
                List.of("id", "x"), List.of(), List.of("x"), List.of("id"), "0", -1, true),
            0);
    Layout layout = LIVE.layout().withHistory(new Version(4)).withUnfilled(List.of("id"));
    DdlPlan plan =
        new DdlPlan(
            List.of(),
            List.of(
                new DdlStep.KeepHistory(ORDERS, ORDERS, layout.marker(), new Version(4), null),
                new DdlStep.Publish(ORDERS, layout, stage, 0)));

    assertThat(Json.write(plan)).isEqualTo(golden(2, "staged-plan"));
    assertThat(Json.read(golden(2, "staged-plan"), DdlPlan.class)).isEqualTo(plan);
  }

  @Test
  void anInheritedExclusion() {
    InheritedExclusion exclusion =
        new InheritedExclusion(InheritedExclusion.Kind.COLUMN, NOTES, "b", ORDERS, "a", false);

    assertThat(Json.write(exclusion)).isEqualTo(golden(2, "inherited-exclusion"));
    assertThat(Json.read(golden(2, "inherited-exclusion"), InheritedExclusion.class))
        .isEqualTo(exclusion);
  }

  @Test
  void everyStoredRecordNamesItsKeys() {
    Set<Class<?>> records = new HashSet<>();
    Stream.of(
            HistoryRecord.class,
            LedgerRow.StoredBatch.class,
            LedgerRow.StoredSpooled.class,
            SnapshotProgressStore.Progress.class,
            Json.StoredTable.class,
            Json.StoredVersion.class,
            Json.StoredProblem.class)
        .forEach(root -> addRecords(root, records));

    assertThat(records)
        .contains(DdlStep.NameChange.class, EncodedColumn.class, Index.class, StagingTable.class);
    assertThat(records.stream().flatMap(type -> Stream.of(type.getRecordComponents())))
        .filteredOn(it -> !it.getAccessor().isAnnotationPresent(JsonProperty.class))
        .isEmpty();
  }

  private static void addRecords(Type type, Set<Class<?>> records) {
    if (type instanceof ParameterizedType container) {
      Stream.of(container.getActualTypeArguments()).forEach(it -> addRecords(it, records));
    } else if (type instanceof Class<?> choice && choice.isSealed()) {
      Stream.of(choice.getPermittedSubclasses()).forEach(it -> addRecords(it, records));
    } else if (type instanceof Class<?> plain
        && plain.isRecord()
        && !STORED_OTHERWISE.contains(plain)
        && records.add(plain)) {
      Stream.of(plain.getRecordComponents())
          .forEach(it -> addRecords(it.getGenericType(), records));
    }
  }

  @Test
  void theNamesOfExcludedColumns() {
    ExcludedNames names =
        new ExcludedNames(new TableId("shop", "vault"), new TreeSet<>(Set.of("pin", "id")), true);

    assertThat(Json.write(names)).isEqualTo(golden(2, "excluded-names"));
    assertThat(Json.read(golden(2, "excluded-names"), ExcludedNames.class)).isEqualTo(names);
  }

  @Test
  void aHaltedTableWithUnfilledColumns() {
    TableId fees = new TableId("shop", "fees");
    TableState halted =
        new TableState.Halted(
            fees, new Problem(Code.TABLE_UNSUPPORTED, fees, "why", "how"), List.of("twice"));

    assertThat(Json.write(halted)).isEqualTo(golden(2, "halted-unfilled"));
    assertThat(Json.read(golden(2, "halted-unfilled"), TableState.class)).isEqualTo(halted);
  }

  @Test
  void digestsAreXxh64() {
    assertThat(Hashes.of("")).isEqualTo("ef46db3751d8e999");
  }

  private static Map<String, String> rowWith(Map<String, String> columns) {
    Map<String, String> row = new HashMap<>(ROW);
    row.putAll(columns);
    return row;
  }

  private static Catalog with(Backlogs backlogs) {
    Catalog plain = catalog(LIVE);
    return new Catalog(
        plain.capture(), plain.dates(), plain.tables(), DdlPlan.NONE, backlogs, "", List.of());
  }

  private static String golden(String name) {
    return golden(1, name);
  }

  private static String golden(int format, String name) {
    try {
      return Resources.toString(
              Resources.getResource(
                  StoredFormatTest.class, "format-%d/%s.json".formatted(format, name)),
              UTF_8)
          .strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Catalog catalog(TableState... entries) {
    return new Catalog(
        new CaptureConfig(
            List.of("shop"),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            Map.of("x", "y"),
            false,
            true,
            true,
            List.of(),
            List.of(),
            false,
            List.of(),
            List.of(),
            "",
            List.of(),
            List.of(),
            Shards.NONE),
        new DateRange(1, 2, 3, 4),
        Arrays.stream(entries).collect(Collectors.toMap(TableState::id, entry -> entry)));
  }
}
