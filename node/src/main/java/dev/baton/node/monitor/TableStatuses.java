package dev.baton.node.monitor;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.DeferredPlan;
import dev.baton.node.catalog.TableState;
import dev.baton.node.snapshot.SnapshotProgress;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Each table's state and lag, as the status shows them. */
public final class TableStatuses {
  private final MonitoredNode components;

  /** When this node first saw each table that passes over its changes. */
  private final Map<TableId, Long> haltedNanos = new HashMap<>();

  /** When this node first saw each plan that is deferred. */
  private final Map<DeferredPlan, Long> seenNanos = new HashMap<>();

  public TableStatuses(MonitoredNode components) {
    this.components = components;
  }

  /** Called often, so that each wait is counted from its start. */
  public synchronized void note(Catalog catalog) {
    Backlogs backlogs = catalog.backlogs();
    haltedNanos.keySet().removeIf(id -> !(catalog.tables().get(id) instanceof TableState.Halted));
    catalog
        .problems()
        .forEach(
            it -> haltedNanos.putIfAbsent(Objects.requireNonNull(it.table()), System.nanoTime()));
    seenNanos.keySet().retainAll(new HashSet<>(backlogs.plans()));
    backlogs.plans().forEach(plan -> seenNanos.putIfAbsent(plan, System.nanoTime()));
  }

  /**
   * @param lacking the tables that wait for cascades
   * @param problems why tables are behind
   */
  List<Table> of(
      CommittedState now,
      Set<TableId> lacking,
      Status.State cluster,
      List<Problem> problems,
      Duration streamLag) {
    Map<TableId, SnapshotProgress> snapshots = components.snapshotter().progress();
    Map<TableId, Duration> lags = lags(now);
    SetMultimap<TableId, Code.Severity> severities = HashMultimap.create();
    problems.forEach(it -> severities.put(Objects.requireNonNull(it.table()), it.severity()));
    List<Table> tables = new ArrayList<>();
    for (TableState entry : now.catalog().tables().values()) {
      TableId id = entry.id();
      Table.Builder table =
          Table.newBuilder()
              .setName(id.toString())
              .setTarget(
                  now.catalog()
                      .capture()
                      .shards()
                      .shown(
                          entry instanceof TableState.Live live
                              ? live.layout().target()
                              : now.catalog().capture().target(id))
                      .toString())
              .setLagSeconds(
                  seconds(
                      Comparators.max(
                          streamLag, lags.getOrDefault(now.catalog().queueOf(id), Duration.ZERO))));
      if (entry instanceof TableState.Halted) {
        tables.add(table.setState(Table.State.HALTED).build());
      } else if (entry instanceof TableState.Live live) {
        table.setState(
            within(
                cluster,
                state(
                    live.needsSnapshot(),
                    now.isBehind(id) || lacking.contains(id),
                    severities.get(id))));

        SnapshotProgress progress = components.changelogs().progress(id).orElse(snapshots.get(id));
        if (table.getState() == Table.State.COPYING && progress != null) {
          setProgress(table.getProgressBuilder(), progress, cluster == Status.State.RUNNING);
        }
        tables.add(table.build());
      }
    }
    // A table that is gone from the source is listed until its target has followed.
    lags.forEach(
        (id, lag) -> {
          if (now.catalog().presentNames(id).isEmpty()
              && !(now.catalog().tables().get(id) instanceof TableState.Halted)) {
            tables.add(
                Table.newBuilder()
                    .setName(id.toString())
                    .setState(state(false, true, severities.get(id)))
                    .setLagSeconds(seconds(lag))
                    .build());
          }
        });
    return tables;
  }

  private static double seconds(Duration lag) {
    return lag.toMillis() / 1000.0;
  }

  /** No table streams unless the cluster does. One with work of its own goes on saying so. */
  static Table.State within(Status.State cluster, Table.State own) {
    if (own != Table.State.STREAMING) {
      return own;
    }
    return switch (cluster) {
      case RUNNING -> Table.State.STREAMING;
      case PAUSED -> Table.State.PAUSED;
      case HALTED -> Table.State.HALTED;
      default -> Table.State.WAITING;
    };
  }

  /** A new table that waits for its target to be created is not said to be behind. */
  private static Table.State state(
      boolean needsSnapshot, boolean behind, Set<Code.Severity> problems) {
    if (problems.contains(Code.Severity.TABLE)) {
      return Table.State.HALTED;
    }
    if (behind && (!needsSnapshot || !problems.isEmpty())) {
      return Table.State.CATCHING_UP;
    }
    return needsSnapshot ? Table.State.COPYING : Table.State.STREAMING;
  }

  /** The age of each table's oldest queued work, under its later names too, or of its halt. */
  private synchronized Map<TableId, Duration> lags(CommittedState now) {
    Backlogs backlogs = now.catalog().backlogs();
    note(now.catalog());
    Map<TableId, Duration> lags = new TreeMap<>();
    now.ledger()
        .spooled()
        .forEach((table, it) -> lags.put(table, components.lag().since(it.commitMicros())));
    backlogs
        .spooled()
        .forEach(
            it ->
                lags.merge(
                    it.table(), components.lag().since(it.commitMicros()), Comparators::max));
    for (DeferredPlan plan : backlogs.plans()) {
      Set<TableId> sources = plan.plan().sources();
      Duration waited =
          Duration.ofNanos(System.nanoTime() - Objects.requireNonNull(seenNanos.get(plan)));
      Duration longest =
          sources.stream()
              .map(table -> lags.getOrDefault(table, waited))
              .reduce(waited, Comparators::max);
      sources.forEach(table -> lags.put(table, longest));
    }
    haltedNanos.forEach(
        (table, since) ->
            lags.merge(table, Duration.ofNanos(System.nanoTime() - since), Comparators::max));
    return lags;
  }

  private static void setProgress(
      Table.Progress.Builder shown, SnapshotProgress progress, boolean running) {
    shown
        .setRowsDone(progress.rows())
        .setRowsEstimated(progress.estimate())
        .setRowsPerSecond(Math.rint(progress.rowsPerSecond() * 10) / 10);
    // A snapshot can't end while the stream stands, so there is no telling when it will.
    progress
        .left()
        .filter(left -> running || left.isZero())
        .ifPresent(left -> shown.setSecondsLeft(left.toMillis() / 1000.0));
  }
}
