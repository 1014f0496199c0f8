package dev.baton.node.pipeline.stream;

import static dev.baton.node.pipeline.stream.Binlog.transaction;
import static dev.baton.node.pipeline.stream.StreamFixture.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.pipeline.ReplayDivergedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** From events to batches. */
class BatchingTest {
  @Test
  void aSuccessorRebuildsPendingBatchesWhateverItsOwnLimits() throws InterruptedException {
    for (int seed = 0; seed < 1000; seed++) {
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
        .isInstanceOf(ReplayDivergedException.class);
  }

  @Test
  void aSuccessorWithTooSmallAHeapSaysSo() throws InterruptedException {
    List<List<BinlogEvent>> binlog = List.of(inserts(1, 'a', IntStream.range(0, 100).toArray()));
    List<Pending> pending = batches(START, List.of(), binlog, 1000);

    assertThat(new StreamFixture(START, pending, 1000, false, 4000).read(binlog))
        .isEqualTo(pending);
    // Too small for the batch, and then for its one event.
    for (int heap : new int[] {3000, 1000}) {
      assertThatThrownBy(() -> new StreamFixture(START, pending, 1000, false, heap).read(binlog))
          .hasMessageContaining("HEAP_TOO_SMALL: an earlier leader left a batch");
    }
  }

  @Test
  void aHalfWrittenTransactionMustComeFirst() {
    Mark half =
        new Mark(new Position("", Binlog.SERVER + ":2", 1, ""), new Version(2), START.catalogId());

    assertThatThrownBy(
            () -> batches(half, List.of(), List.of(inserts(1, 'a', 1), inserts(2, 'a', 2, 3)), 100))
        .isInstanceOf(ReplayDivergedException.class);
  }

  @Test
  void aPositionHasTheFingerprintOfWhatItHasAppliedWhicheverServerIsRead()
      throws InterruptedException {
    LongFunction<List<List<BinlogEvent>>> server =
        delay ->
            List.of(
                Binlog.committedAt(100 + delay, 100, inserts(1, 'a', 1, 2, 3)),
                Binlog.committedAt(200 + delay, 200, inserts(2, 'a', 4, 5, 6, 7, 8)));
    List<Pending> pending = batches(START, List.of(), server.apply(0), 4);

    // The first batch is cut while the second transaction is open, and the second within it.
    assertThat(pending)
        .flatMap(batch -> batch.end().position().fingerprints())
        .map(it -> it.transaction().replace(it.origin(), "") + " at " + it.commitMicros())
        .containsExactly(":1 at 100", ":2 at 200", ":2 at 200");
    assertThat(batches(START, pending, server.apply(7), 9)).isEqualTo(pending);
  }

  @Test
  void whileANodeOfFormatOneLivesNoPositionHasAFingerprint() throws InterruptedException {
    List<List<BinlogEvent>> binlog = List.of(Binlog.committedAt(5, 5, inserts(1, 'a', 1)));
    StreamFixture mixed = new StreamFixture(START, List.of(), 9, false);
    mixed.isUpgraded = false;
    List<Pending> pending = mixed.read(binlog);

    assertThat(pending)
        .map(batch -> batch.end().position())
        .containsExactly(Position.after(Binlog.SERVER + ":1"));
    assertThat(batches(START, pending, binlog, 9)).isEqualTo(pending);
  }

  private static List<Pending> batches(
      Mark from, List<Pending> pending, List<List<BinlogEvent>> binlog, int maxRecords)
      throws InterruptedException {
    return new StreamFixture(from, pending, maxRecords, false).read(binlog);
  }

  /** Some transactions roll back in part, and some are XA transactions that end later or never. */
  private static List<List<BinlogEvent>> randomBinlog(Random random) {
    List<List<BinlogEvent>> binlog = new ArrayList<>();
    List<Integer> prepared = new ArrayList<>();
    for (int number = 1; number <= 12; number++) {
      List<BinlogEvent> changes = new ArrayList<>();
      for (int statements = random.nextInt(6); statements > 0; statements--) {
        char table = "abckx".charAt(random.nextInt(5));
        int[] ids = random.ints(2L + 2L * random.nextInt(4), 0, 3).toArray();
        changes.add(Binlog.map(table));
        changes.add(Binlog.rows(BinlogEvent.WRITE_ROWS + random.nextInt(3), table, ids));
        if (random.nextBoolean()) {
          String verb = random.nextBoolean() ? "SAVEPOINT" : "ROLLBACK TO";
          changes.add(Binlog.query(verb + " `s`"));
        }
      }
      if (random.nextInt(4) == 0) {
        prepared.add(number);
        binlog.add(Binlog.prepare(number, changes));
      } else if (!prepared.isEmpty() && random.nextBoolean()) {
        int which = prepared.remove(random.nextInt(prepared.size()));
        binlog.add(Binlog.endXa(number, random.nextInt(3) == 0 ? "ROLLBACK" : "COMMIT", which));
      } else {
        binlog.add(transaction(number, changes));
      }
    }
    return binlog;
  }

  private static List<BinlogEvent> inserts(long number, char table, int... ids) {
    return transaction(
        number, List.of(Binlog.map(table), Binlog.rows(BinlogEvent.WRITE_ROWS, table, ids)));
  }
}
