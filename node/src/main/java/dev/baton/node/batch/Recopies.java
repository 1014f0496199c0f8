package dev.baton.node.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.Entry;
import dev.baton.node.schema.Statement;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.Gtid;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.MySqlServer;
import dev.baton.node.source.StoredPrograms;
import dev.baton.node.store.EventLog;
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

/** Owes a copy to the tables whose changes one server's binlog doesn't carry in full. */
final class Recopies implements Mending {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Head head;
  private final Amender amender;
  private final Pacing pacing;
  private final MySqlServer server;

  /** What the server said last. It serves all transactions up to then, so a backlog asks once. */
  private @Nullable StoredPrograms programs;

  private @Nullable Gtid askedIn;
  private final Map<TableId, OptionalLong> innoDbSince = new HashMap<>();

  Recopies(Head head, Amender amender, MySqlServer server) {
    this.head = head;
    this.amender = amender;
    this.pacing = amender.pacing();
    this.server = server;
  }

  @Override
  public Map<TableId, String> reach(
      Statement.Write write, BinlogEvent.Query query, Gtid transaction, long commitMicros) {
    Optional<List<String>> databases = query.usedDatabases();
    List<TableId> candidates =
        head.catalog().live().stream()
            .map(Entry::id)
            .filter(
                table ->
                    databases.isEmpty()
                        || databases.get().stream().anyMatch(table.database()::equalsIgnoreCase))
            .toList();
    return candidates.isEmpty()
        ? Map.of()
        : new StatementReach(programs(transaction), candidates, databases, commitMicros)
            .of(write, Queries.text(query));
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

  /**
   * A successor may meet the same transaction under the amended rules, and then changes nothing.
   */
  @Override
  public void owe(Gaps gaps, Gtid transaction, Seal seal) throws InterruptedException {
    Map<Entry.Live, String> touched = new LinkedHashMap<>();
    for (Entry.Live live : head.catalog().live()) {
      gaps.why(live.id())
          .filter(why -> !GtidSet.parse(live.since()).contains(transaction))
          .ifPresent(why -> touched.put(live, "transaction " + transaction + " " + why));
    }
    touched.forEach((live, why) -> pacing.caused(live.id(), why));
    List<Entry.Live> uncovered = touched.keySet().stream().filter(it -> !isCovered(it)).toList();
    if (uncovered.isEmpty()) {
      return;
    }
    seal.run();
    Draft draft = amender.draft();
    // With this transaction in it, no such copy starts in this very amendment, which lacks it.
    String after =
        server.refresh().executed().plus(GtidSet.parse(transaction.toString())).toString();
    for (Entry.Live live : touched.keySet()) {
      if (pacing.hasJustBegun(live.id())) {
        draft.owe(live.id(), after);
      } else {
        draft.oweNext(live, after);
      }
    }
    Map<String, List<TableId>> byReason = new LinkedHashMap<>();
    for (Entry.Live live : uncovered) {
      byReason.computeIfAbsent(touched.get(live), why -> new ArrayList<>()).add(live.id());
    }
    uncovered.forEach(live -> pacing.owed(live.id()));
    amender.commit(draft, String.join("; ", byReason.keySet()));
    byReason.forEach(
        (why, tables) -> amender.record(EventLog.Kind.RECOPY, names(tables) + ": " + why));
  }

  /** Whether each of its targets has a copy yet to start, which will see what is read now. */
  private boolean isCovered(Entry.Live live) {
    return live.copies().values().stream()
        .allMatch(
            copy ->
                copy instanceof Copy.Owed
                    || copy.underWay().filter(head.catalog().outdated()::contains).isPresent());
  }

  private static String names(List<TableId> tables) {
    int shown = 10;
    return tables.stream().limit(shown).map(TableId::toString).collect(Collectors.joining(", "))
        + (tables.size() > shown ? " and " + (tables.size() - shown) + " more" : "");
  }

  private StoredPrograms programs(Gtid transaction) {
    StoredPrograms known = programs;
    if (known == null || !(transaction.equals(askedIn) || known.executed().contains(transaction))) {
      known = server.ask(TIMEOUT, StoredPrograms::read);
      programs = known;
      askedIn = transaction;
      innoDbSince.clear();
    }
    return known;
  }
}
