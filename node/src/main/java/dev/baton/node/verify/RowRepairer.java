package dev.baton.node.verify;

import com.google.common.collect.Lists;
import dev.baton.coordinator.ledger.Version;
import dev.baton.node.catalog.TableState;
import dev.baton.node.snapshot.RowPacker;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.v1.Verification.Difference.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Repairs rows by writing single keys again, as a snapshot would: at a version that beats every
 * earlier change and loses to every later one.
 */
record RowRepairer(KeyedTable table) {
  /** Again, in case a wrong row has meanwhile been put above the repair. */
  private static final int TRIES = 3;

  /** Gives the differences that remain. */
  List<Difference> repair(List<Difference> differences) throws SQLException, InterruptedException {
    List<Difference> left = differences;
    for (int tries = 0; tries < TRIES && left.stream().anyMatch(RowRepairer::canBeat); tries++) {
      write(left.stream().filter(RowRepairer::canBeat).toList());
      left = KeyRecheck.at(table, keys(left));
    }
    return left;
  }

  static boolean canBeat(Difference difference) {
    return Long.compareUnsigned(difference.version(), TargetDatabase.HIGHEST_USABLE_VERSION) <= 0;
  }

  private void write(List<Difference> differences) throws SQLException, InterruptedException {
    VerifyAttempt attempt = table.attempt();
    TableState.Live entry = attempt.entry;
    long highest = differences.stream().mapToLong(Difference::version).max().orElse(0);
    attempt.stream.amend(repairs -> repairs.raiseAbove(highest, entry.id()));
    Version counter = attempt.counter();
    // Every key, since MySQL may have gained one that was stray. Rows go before tombstones, so that
    // a reader never misses one.
    writeRows(keys(differences), counter);
    // The tombstones lie below the raised counter, so a right row always wins.
    bury(differences, new Version(counter.value() - 2));
  }

  /**
   * Repairs without an amendment, where no wrong row lies above a counter that was committed before
   * the recheck. Of two rows with one version, the later insert wins.
   */
  void writeAt(Version counter, List<Difference> differences)
      throws SQLException, InterruptedException {
    if (moves()
        && differences.stream().anyMatch(it -> it.kind() == Kind.CHANGED)
        && (table.tolerance().keepsAll() || !table.target().keptColumns().isEmpty())) {
      // What only the old row has must not go before the new one is there, and then the tombstone
      // needs a lower version.
      write(differences);
      return;
    }
    bury(differences, counter);
    writeRows(
        keys(differences.stream().filter(it -> it.kind() != Kind.STRAY).toList()),
        table.attempt().counter());
  }

  /** Whether a changed row may lie elsewhere in the target than its old version. */
  private boolean moves() {
    TableState.Live entry = table.attempt().entry;
    return !entry.planned().key().containsAll(entry.layout().identity());
  }

  private void writeRows(List<String> keys, Version counter)
      throws SQLException, InterruptedException {
    VerifyAttempt attempt = table.attempt();
    TableState.Live entry = attempt.entry;
    RowPacker packer =
        new RowPacker(
            entry.queue(),
            entry.layout(),
            attempt.services.maxBytes(),
            attempt.services.throttle(),
            rows -> insert(rows, counter));
    table.source().pack(writeKeeping(keys, counter), packer, counter.forSnapshot());
  }

  /**
   * Writes the rows that hold values which only the target has, as of dropped columns, with those
   * values. Gives the other keys.
   */
  private List<String> writeKeeping(List<String> keys, Version counter)
      throws SQLException, InterruptedException {
    Map<String, String> kept = table.target().keptColumns();
    if (kept.isEmpty()) {
      return keys;
    }
    Layout wider = table.attempt().entry.layout().plus(kept);
    List<String> others = new ArrayList<>();
    for (List<String> some : Lists.partition(keys, SourceRows.KEYS_PER_QUERY)) {
      Map<String, byte[]> values = table.target().values(List.copyOf(kept.keySet()), some);
      table.source().pack(values, wider, counter.forSnapshot(), rows -> insert(rows, counter));
      some.stream().filter(key -> !values.containsKey(key)).forEach(others::add);
    }
    return others;
  }

  /**
   * Removes the wrong rows up to a counter that a right one does not replace. Rows from before
   * Baton are kept elsewhere.
   */
  private void bury(List<Difference> differences, Version below)
      throws SQLException, InterruptedException {
    VerifyAttempt attempt = table.attempt();
    boolean moves = moves();
    List<Difference> due =
        differences.stream()
            .filter(it -> !it.wrongRows().isEmpty() && (moves || it.kind() == Kind.STRAY))
            .toList();
    if (table.tolerance().keepsAll() && !due.isEmpty()) {
      // One that MySQL has deleted meanwhile was not written again, and is to be kept.
      Set<String> written = table.source().lookUp(keys(due), table.now(), false).keySet();
      due = due.stream().filter(it -> written.contains(it.key())).toList();
    }
    int atOnce = Math.max(1, attempt.services.maxBytes() / table.target().tombstoneBytes());
    for (List<Difference> some : Lists.partition(due, Math.min(atOnce, 10_000))) {
      Version history = attempt.entry.layout().history();
      List<String> strays =
          keys(
              some.stream()
                  .filter(
                      it ->
                          it.kind() == Kind.STRAY
                              && history != null
                              && it.version() <= history.value())
                  .toList());
      if (!strays.isEmpty()) {
        attempt
            .services
            .target()
            .keepHistory(attempt.entry.layout(), table.target().having(strays));
      }
      Rows tombstones =
          table
              .target()
              .tombstones(
                  attempt.entry.queue(),
                  some.stream().collect(Collectors.toMap(Difference::key, Difference::wrongRows)),
                  below.forSnapshot());
      if (tombstones.size() > 0) {
        insert(tombstones, below);
      }
    }
  }

  private void insert(Rows rows, Version counter) throws InterruptedException {
    VerifyAttempt attempt = table.attempt();
    attempt.services.target().insertSnapshot(rows, counter, () -> attempt.committed().ledger());
  }

  private static List<String> keys(List<Difference> differences) {
    return differences.stream().map(Difference::key).toList();
  }
}
