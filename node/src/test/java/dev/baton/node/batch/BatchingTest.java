package dev.baton.node.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Rules;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.catalog.Adjustments;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.Entry;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.Selection;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.sink.Fences;
import dev.baton.node.sink.Layout;
import dev.baton.node.sink.Marker;
import dev.baton.node.sink.Sink;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.GtidSet;
import dev.baton.node.types.DateRange;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** From events to batches. Tables a and b are replicated, and x is not. */
class BatchingTest {
  private static final Mark START = new Mark(Position.after(""), Version.ZERO, new Rules("r"));
  private static final MeterRegistry METERS = new SimpleMeterRegistry();

  private static final Catalog CATALOG =
      new Catalog(
          new Selection(
              List.of(),
              List.of(),
              List.of("app.[ab]"),
              List.of(),
              List.of(),
              Map.of(),
              false,
              false,
              true,
              List.of(),
              List.of()),
          DateRange.CLASSIC,
          Map.of(new TableId("app", "a"), live("a"), new TableId("app", "b"), live("b")));

  /** Nothing is sent, so no server is needed. */
  private static final Sink SINK = new Sink("test", null, Fences.NONE, Duration.ZERO, METERS);

  @Test
  void aSuccessorRebuildsPendingBatchesWhateverItsOwnLimits() throws InterruptedException {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<List<BinlogEvent>> binlog = randomBinlog(random);
      List<Pending> first = batches(START, List.of(), binlog, 1 + random.nextInt(12));
      int committed = random.nextInt(first.size());
      List<Pending> pending =
          first.subList(committed, Math.min(first.size(), committed + random.nextInt(5)));
      Mark from = committed == 0 ? START : first.get(committed - 1).end();

      List<Pending> second = batches(from, pending, binlog, 1 + random.nextInt(12));

      assertThat(second.subList(0, pending.size())).as("seed %d", seed).isEqualTo(pending);
      assertThat(second.get(second.size() - 1).end())
          .as("seed %d", seed)
          .isEqualTo(first.get(first.size() - 1).end());
    }
  }

  @Test
  void splitsOnlyATransactionThatAloneOverfillsABatch() throws InterruptedException {
    List<List<BinlogEvent>> binlog =
        List.of(
            inserts(1, 'a', 1, 2, 3), inserts(2, 'a', 4, 5, 6), inserts(3, 'a', 7, 8, 9, 10, 11));

    assertThat(batches(START, List.of(), binlog, 4))
        .map(batch -> batch.end().position())
        .containsExactly(
            Position.after(Binlog.SERVER + ":1"),
            Position.after(Binlog.SERVER + ":1-2"),
            new Position(Binlog.SERVER + ":1-2", Binlog.SERVER + ":3", 4, ""),
            Position.after(Binlog.SERVER + ":1-3"));
  }

  @Test
  void aChangedKeyTakesTwoVersionsAndAnotherTableNone() throws InterruptedException {
    List<BinlogEvent> changes =
        List.of(
            Binlog.map('a'),
            Binlog.rows(BinlogEvent.UPDATE_ROWS, 'a', 1, 1, 2, 3),
            Binlog.map('x'),
            Binlog.rows(BinlogEvent.DELETE_ROWS, 'x', 1));

    assertThat(batches(START, List.of(), List.of(transaction(1, changes)), 100))
        .singleElement()
        .satisfies(batch -> assertThat(batch.end().version()).isEqualTo(new Version(6)));
  }

  @Test
  void otherRowsUnderTheSameGtidAreNeverSentUnderTheOldToken() throws InterruptedException {
    List<Pending> pending = batches(START, List.of(), List.of(inserts(1, 'a', 1, 2)), 100);

    assertThatThrownBy(() -> batches(START, pending, List.of(inserts(1, 'a', 1, 3)), 100))
        .isInstanceOf(Diverged.class);
  }

  @Test
  void aHalfWrittenTransactionMustComeFirst() {
    Mark half =
        new Mark(new Position("", Binlog.SERVER + ":2", 1, ""), new Version(2), START.rules());

    assertThatThrownBy(
            () -> batches(half, List.of(), List.of(inserts(1, 'a', 1), inserts(2, 'a', 2, 3)), 100))
        .isInstanceOf(Diverged.class);
  }

  private static List<Pending> batches(
      Mark from, List<Pending> pending, List<List<BinlogEvent>> binlog, int maxRecords)
      throws InterruptedException {
    BufferSettings limits =
        new BufferSettings(maxRecords, 1 << 20, Duration.ofDays(1), 1, 1, 1, 1 << 20, 4);
    Ledger ledger =
        new Ledger(1, 1, "", new Epoch(1), new NodeId("n"), false, from, pending, Map.of());
    Outbox outbox = new Outbox(ledger, limits, () -> {}, METERS.counter("rows"));
    Head head = new Head(ledger, CATALOG, outbox, null);
    Batcher batcher = new Batcher(head, SINK, limits, new Adjustments());
    Interpreter interpreter =
        new Interpreter(
            head,
            batcher,
            new Prepares(new GtidSet(), 1 << 20),
            (change, gtid) -> {},
            Mending.NONE);
    GtidSet done = GtidSet.parse(from.position().complete());
    for (List<BinlogEvent> transaction : binlog) {
      if (!done.contains(transaction.get(0).gtid())) {
        for (BinlogEvent event : transaction) {
          interpreter.accept(event);
        }
      }
    }
    batcher.flush();
    List<Pending> batches = new ArrayList<>();
    for (; outbox.peek().isPresent(); outbox.take()) {
      batches.add(((Step.Batch) outbox.peek().orElseThrow()).bounds());
    }
    return batches;
  }

  private static List<List<BinlogEvent>> randomBinlog(Random random) {
    List<List<BinlogEvent>> binlog = new ArrayList<>();
    for (int number = 1; number <= 12; number++) {
      List<BinlogEvent> changes = new ArrayList<>();
      for (int statements = random.nextInt(4); statements > 0; statements--) {
        char table = "abx".charAt(random.nextInt(3));
        int[] ids = random.ints(2L + 2L * random.nextInt(4), 0, 3).toArray();
        changes.add(Binlog.map(table));
        changes.add(Binlog.rows(BinlogEvent.WRITE_ROWS + random.nextInt(3), table, ids));
      }
      binlog.add(transaction(number, changes));
    }
    return binlog;
  }

  private static List<BinlogEvent> inserts(long number, char table, int... ids) {
    return transaction(
        number, List.of(Binlog.map(table), Binlog.rows(BinlogEvent.WRITE_ROWS, table, ids)));
  }

  private static List<BinlogEvent> transaction(long number, List<BinlogEvent> changes) {
    List<BinlogEvent> events = new ArrayList<>(List.of(Binlog.gtid(number), Binlog.query("BEGIN")));
    events.addAll(changes);
    events.add(Binlog.commit());
    return events;
  }

  private static Entry live(String name) {
    TableId id = new TableId("app", name);
    List<String> names = List.of("id", "n");
    List<Column> columns =
        names.stream().map(it -> new Column(it, "int", false, false, 0, 0, "", List.of())).toList();
    return new Entry.Live(
        new TableDefinition(id, columns, List.of("id")),
        "",
        new Layout(
            id,
            names,
            List.of("Int32", "Int32"),
            List.of("id"),
            "_version",
            "is_deleted",
            Marker.NONE),
        new Copy.None(),
        null);
  }
}
