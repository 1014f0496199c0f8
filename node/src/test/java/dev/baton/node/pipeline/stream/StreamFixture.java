package dev.baton.node.pipeline.stream;

import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Pending;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.AdjustedValues;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.config.BufferSettings;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Shards;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.PreparedTransactions;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.pipeline.batch.Batcher;
import dev.baton.node.pipeline.cascade.RowsObserver;
import dev.baton.node.pipeline.commit.Outbox;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.IncompleteChanges;
import dev.baton.node.source.TransactionId;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Rows;
import dev.baton.node.util.Heap;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A feed's thread without servers. Tables a and b are replicated, c also has a changelog, k has no
 * key, and x is not captured.
 */
final class StreamFixture implements IncompleteChangeHandler {
  static final Mark START = new Mark(Position.after(""), Version.ZERO, new CatalogId("r"));

  private static final List<String> NAMES = List.of("id", "n");
  private static final MeterRegistry METERS = new SimpleMeterRegistry();

  /** The names of the tables for which a snapshot was requested. */
  final Set<String> requested = new TreeSet<>();

  /** False stands for a live node of format 1. */
  boolean isUpgraded = true;

  private final Catalog catalog;
  private final Position from;
  private final Outbox outbox;
  private final Batcher batcher;
  private final BinlogInterpreter interpreter;

  StreamFixture(Mark from, List<Pending> pending, int maxRecords, boolean ignoreDelete) {
    this(from, pending, maxRecords, ignoreDelete, 1 << 28);
  }

  StreamFixture(Mark from, List<Pending> pending, int maxRecords, boolean ignoreDelete, int heap) {
    BufferSettings limits =
        new BufferSettings(
            maxRecords,
            heap / 10,
            heap / 10,
            Duration.ofDays(1),
            1,
            1,
            1,
            1,
            1 << 20,
            1 << 24,
            4,
            0,
            new Heap(heap));
    Ledger ledger =
        new Ledger(1, 1, "", new Epoch(1), new NodeId("n"), false, from, pending, Map.of());
    this.from = from.position();
    this.catalog =
        new Catalog(
            new CaptureConfig(
                List.of(),
                List.of(),
                List.of("app.[abck]"),
                List.of(),
                List.of(),
                Map.of(),
                ignoreDelete,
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
                Shards.NONE),
            DateRange.CLASSIC,
            Stream.of("a", "b", "c", "k")
                .collect(Collectors.toMap(StreamFixture::id, StreamFixture::live)));
    this.outbox = new Outbox(ledger, limits, () -> {}, METERS.counter("rows"));
    StreamCheckpoint checkpoint =
        new StreamCheckpoint(ledger, catalog, outbox, null, () -> isUpgraded);
    this.batcher = new Batcher(checkpoint, null, GtidSet::parse, limits, new AdjustedValues());
    PreparedTransactions prepares =
        new PreparedTransactions(PreparedTransactions.readable(this.from, new GtidSet()), 1 << 20);
    this.interpreter =
        new BinlogInterpreter(
            checkpoint, batcher, prepares, (changes, transaction) -> {}, this, RowsObserver.NONE);
  }

  /** Reads what a server would send of a binlog, and gives the batches. */
  List<Pending> read(List<List<BinlogEvent>> binlog) throws InterruptedException {
    GtidSet done = GtidSet.parse(from.complete()).minus(GtidSet.parse(from.prepared()));
    for (List<BinlogEvent> transaction : binlog) {
      if (!done.includes(transaction.get(0).gtid())) {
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

  /** The digest of a table's block. Each array is a target's rows, as id, version and flag. */
  static Map<TableId, Digest> block(String table, int[]... targets) {
    List<Rows> parts = new ArrayList<>();
    for (int[] rows : targets) {
      RowBuffer bytes = new RowBuffer(0);
      for (int i = 0; i < rows.length; i += 3) {
        bytes.writeInt(rows[i]);
        bytes.writeInt(-rows[i]);
        bytes.writeLong(rows[i + 1]);
        bytes.writeByte(rows[i + 2]);
      }
      parts.add(new Rows(id(table), layout(table), bytes.array(), bytes.size(), rows.length / 3));
    }
    return Map.of(id(table), Rows.digest(parts));
  }

  @Override
  public Map<TableId, String> affectedTables(
      Statement.Write write,
      BinlogEvent.Query query,
      TransactionId transaction,
      long commitMicros) {
    return Map.of();
  }

  @Override
  public boolean wasInnoDb(TableId table, long commitMicros) {
    return false;
  }

  @Override
  public void requestSnapshot(IncompleteChanges incomplete, TransactionId transaction, Seal seal)
      throws InterruptedException {
    seal.run();
    catalog.tables().keySet().stream()
        .filter(table -> incomplete.why(table).isPresent())
        .forEach(table -> requested.add(table.table()));
  }

  private static TableId id(String name) {
    return new TableId("app", name);
  }

  private static Layout layout(String name) {
    return new Layout(
        id(name), NAMES, List.of("Int32", "Int32"), List.of("id"), "_version", "flag", Marker.NONE);
  }

  private static TableState live(String name) {
    List<Column> columns =
        NAMES.stream().map(it -> new Column(it, "int", false, false, 0, 0, "", List.of())).toList();
    return new TableState.Live(
        new TableDefinition(id(name), columns, name.equals("k") ? List.of() : List.of("id")),
        "",
        layout(name),
        new SnapshotState.None(),
        "ck".contains(name)
            ? new Changelog(layout(name + "__changes"), new SnapshotState.None())
            : null);
  }
}
