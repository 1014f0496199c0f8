package dev.baton.node.pipeline.stream;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.StoredPrograms;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.QueryClassifier;
import dev.baton.node.mysql.binlog.StatementTargets;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.catalog.SnapshotPacing;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.source.IncompleteChanges;
import dev.baton.node.source.TransactionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Requests a new snapshot of the tables whose changes one server's binlog doesn't carry in full.
 */
final class ResnapshotHandler implements IncompleteChangeHandler {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final StreamCheckpoint checkpoint;
  private final CatalogUpdater updater;
  private final SnapshotPacing pacing;
  private final MySqlServer server;

  /** What the server said last. It serves all transactions up to then, so a backlog asks once. */
  private @Nullable StoredPrograms programs;

  private @Nullable TransactionId askedIn;
  private final Map<TableId, OptionalLong> innoDbSince = new HashMap<>();

  ResnapshotHandler(StreamCheckpoint checkpoint, CatalogUpdater updater, MySqlServer server) {
    this.checkpoint = checkpoint;
    this.updater = updater;
    this.pacing = updater.pacing();
    this.server = server;
  }

  @Override
  public Map<TableId, String> affectedTables(
      Statement.Write write,
      BinlogEvent.Query query,
      TransactionId transaction,
      long commitMicros) {
    Optional<List<String>> databases = query.usedDatabases();
    List<TableId> candidates =
        checkpoint.catalog().live().stream()
            .map(TableState::id)
            .filter(
                table ->
                    databases.isEmpty()
                        || databases.get().stream().anyMatch(table.database()::equalsIgnoreCase))
            .toList();
    return candidates.isEmpty()
        ? Map.of()
        : new StatementTargets(programs(transaction), candidates, databases, commitMicros)
            .of(write, QueryClassifier.text(query));
  }

  @Override
  public boolean wasInnoDb(TableId table, long commitMicros) {
    OptionalLong since =
        innoDbSince.computeIfAbsent(
            table,
            id ->
                server.ask(
                    TIMEOUT, connection -> StoredPrograms.innoDbSinceMicros(connection, id)));
    return since.isPresent() && since.getAsLong() <= commitMicros;
  }

  @Override
  public void forgetEngines() {
    innoDbSince.clear();
  }

  /**
   * A successor may meet the same transaction under the amended catalog, and then changes nothing.
   */
  @Override
  public void requestSnapshot(IncompleteChanges incomplete, TransactionId transaction, Seal seal)
      throws InterruptedException {
    Map<TableState.Live, String> touched = new LinkedHashMap<>();
    for (TableState.Live live : checkpoint.catalog().live()) {
      incomplete
          .why(live.id())
          .filter(why -> !transaction.isIncludedIn(live.since()))
          .ifPresent(why -> touched.put(live, "transaction " + transaction + " " + why));
    }
    touched.forEach((live, why) -> pacing.caused(live.id(), why));
    List<TableState.Live> uncovered =
        touched.keySet().stream().filter(it -> !isCovered(it)).toList();
    if (uncovered.isEmpty()) {
      return;
    }
    seal.run();
    CatalogEdit edit = updater.edit();
    // With this transaction in it, no such snapshot starts in this very amendment, which lacks it.
    String after = server.refresh().executed().with(transaction).toString();
    for (TableState.Live live : touched.keySet()) {
      if (pacing.hasJustBegun(live.id())) {
        edit.requestSnapshot(live.id(), after);
      } else {
        edit.requestNextSnapshot(live, after);
      }
    }
    Map<String, List<TableId>> byReason = new LinkedHashMap<>();
    for (TableState.Live live : uncovered) {
      byReason.computeIfAbsent(touched.get(live), why -> new ArrayList<>()).add(live.id());
    }
    uncovered.forEach(live -> pacing.requested(live.id()));
    updater.commit(edit, String.join("; ", byReason.keySet()));
    byReason.forEach(
        (why, tables) -> updater.record(EventLog.Kind.RECOPY, names(tables) + ": " + why));
  }

  /** Whether each of its targets has a snapshot yet to start, which will see what is read now. */
  private boolean isCovered(TableState.Live live) {
    return live.snapshots().values().stream()
        .allMatch(
            snapshot ->
                snapshot instanceof SnapshotState.Pending
                    || snapshot
                        .underWay()
                        .filter(checkpoint.catalog().outdated()::contains)
                        .isPresent());
  }

  private static String names(List<TableId> tables) {
    int shown = 10;
    return tables.stream().limit(shown).map(TableId::toString).collect(Collectors.joining(", "))
        + (tables.size() > shown ? " and " + (tables.size() - shown) + " more" : "");
  }

  private StoredPrograms programs(TransactionId transaction) {
    StoredPrograms known = programs;
    if (known == null || !(transaction.equals(askedIn) || known.executed().includes(transaction))) {
      known = server.ask(TIMEOUT, connection -> StoredPrograms.read(server, connection));
      programs = known;
      askedIn = transaction;
      innoDbSince.clear();
    }
    return known;
  }
}
