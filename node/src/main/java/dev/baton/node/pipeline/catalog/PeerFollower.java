package dev.baton.node.pipeline.catalog;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Peers;
import dev.baton.node.catalog.TableState;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings a {@link CatalogEdit} up to what other sources have planned for the targets that it shares
 * with them. Such a plan runs only once every source has stopped its own rows with a {@link
 * DdlStep.Follow}.
 */
final class PeerFollower {
  private final CatalogEdit edit;
  private final Peers peers;

  /** The tables that took a plan as it is, since it was made under other settings, with those. */
  private final Map<TableId, CaptureConfig> unplanned = new HashMap<>();

  PeerFollower(CatalogEdit edit) {
    this.edit = edit;
    this.peers = edit.peers();
  }

  /** By queue, the plans of others that came after the last of a source's own. */
  static ListMultimap<TableId, Peers.Pending> unfollowed(Peers peers, Backlogs own) {
    ListMultimap<TableId, Peers.Pending> due = LinkedListMultimap.create();
    List<Peers.Pending> pending = peers.pending();
    if (!pending.isEmpty()) {
      Map<TableId, Long> last = new HashMap<>();
      own.plans()
          .forEach(it -> it.plan().sources().forEach(queue -> last.put(queue, it.plan().turn())));
      for (Peers.Pending other : pending) {
        other.plan().reshaped().stream()
            .filter(queue -> last.getOrDefault(queue, 0L) < other.plan().turn())
            .forEach(queue -> due.put(queue, other));
      }
    }
    return due;
  }

  /** Before anything else is planned. */
  void begin() {
    TableRegistrar registrar = new TableRegistrar(edit, () -> edit.position().complete());
    Set<TableId> missed = peers.knowsSelf() ? Set.of() : rejoin();
    ListMultimap<TableId, Peers.Pending> due = unfollowed(peers, edit.backlogs());
    due.asMap()
        .forEach(
            (queue, plans) ->
                edit.planner().expect(queue, plans.stream().map(Peers.Pending::plan).toList()));
    if (peers.shards().change() > edit.capture().shards().change()) {
      ShardFollower.adopt(edit, peers.shards());
    }
    for (TableId queue : Sets.union(missed, due.keySet())) {
      List<Peers.Pending> plans = due.get(queue);
      boolean lost =
          missed.contains(queue) || plans.stream().anyMatch(it -> replacesRows(it.plan(), queue));
      if (lost) {
        edit.discardBlocks(Set.of(queue));
      }
      for (TableId table : edit.liveIn(List.of(queue))) {
        edit.planner().follow(queue);
        CaptureConfig theirs =
            plans.isEmpty() ? edit.capture() : plans.get(plans.size() - 1).catalog().capture();
        if (!(edit.entry(table) instanceof TableState.Live live)) {
          continue;
        }
        if (edit.capture().hasRulesOf(theirs, table)) {
          if (lost) {
            registrar.refill(live);
          } else {
            registrar.renew(live, live.since(), TableRegistrar.SourceRows.SAME, false);
          }
        } else {
          // Planned under the old rules, it would undo the new ones.
          unplanned.put(table, theirs);
          if (lost || live.needsSnapshot()) {
            refill(table);
          }
        }
      }
    }
  }

  /** Last of all. Rows that are written under other rules than their target's need a snapshot. */
  void end() {
    unplanned.forEach(
        (table, theirs) -> {
          if (!edit.capture().hasRulesOf(theirs, table)) {
            refill(table);
          }
        });
  }

  private void refill(TableId table) {
    if (edit.entry(table) instanceof TableState.Live live) {
      edit.put(live.with(live.layout().refilling()));
      edit.requestSnapshot(table, edit.position().complete());
    }
  }

  /** The queues whose targets were changed while this source was out of the configuration. */
  private Set<TableId> rejoin() {
    Set<TableId> missed = new HashSet<>();
    for (TableState.Live live : edit.catalog().live()) {
      for (Layout layout : live.written()) {
        edit.sharedMarker(layout.target())
            .filter(marker -> !marker.equals(layout.marker()))
            .ifPresent(
                marker -> {
                  edit.planner().expect(layout.target(), marker);
                  missed.add(live.queue());
                });
      }
    }
    return missed;
  }

  /** Whether it makes anew, or takes on, a target that this source's rows were in. */
  private boolean replacesRows(DdlPlan plan, TableId queue) {
    return plan.steps().stream()
        .filter(step -> step.sources().contains(queue) && edit.isWritten(step.names().get(0)))
        .anyMatch(
            step ->
                step instanceof DdlStep.Create create
                    ? !create.view() && create.makesEmpty()
                    : step instanceof DdlStep.Alter alter && !alter.to().sameTable(alter.from()));
  }
}
