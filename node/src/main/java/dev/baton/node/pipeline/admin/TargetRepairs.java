package dev.baton.node.pipeline.admin;

import com.google.common.base.Suppliers;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.Erasure;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.CatalogUpdater;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.targets.Layout;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The amendments for targets that hold rows to erase, or were changed behind Baton's back. A table
 * whose entry has changed since is left for the next look.
 */
public final class TargetRepairs {
  private final CatalogUpdater updater;

  TargetRepairs(CatalogUpdater updater) {
    this.updater = updater;
  }

  /**
   * Makes one amendment.
   *
   * @param changed those to be planned anew, and refilled or halted
   * @param altered those of their targets that are no longer what they were
   * @param unclaimed those to be given the cluster's name
   */
  public void apply(
      Collection<TableState.Live> changed,
      Set<TableId> altered,
      Collection<TableState.Live> unclaimed)
      throws InterruptedException {
    CatalogEdit edit = updater.edit();
    TableRegistrar registrar =
        new TableRegistrar(
            edit, Suppliers.memoize(() -> updater.executed(edit.position()).toString()));
    Predicate<TableState.Live> current =
        live -> live.equals(edit.entry(live.id())) && !edit.backlogs().hasPlans(live.queue());
    List<TableState.Live> refilled = changed.stream().filter(current).toList();
    for (TableState.Live live : refilled) {
      updater.discardStuckRows(edit, live.id());
      Changelog log = live.changelog();
      if (log != null
          && altered.contains(log.layout().target())
          && edit.planner().hasViews(log.layout().target())) {
        edit.halt(
            new Problem(
                Code.TARGET_REJECTS,
                live.id(),
                "%s was emptied or replaced, and its views would count a refill again"
                    .formatted(log.layout().target()),
                "Empty the views' tables too, then run \"baton resync %s\".".formatted(live.id())));
      } else {
        registrar.refill(live);
      }
    }
    unclaimed.stream().filter(current).forEach(registrar::claim);
    String why = "its target was replaced, emptied, sorted anew or handed over";
    updater.commit(edit, refilled.isEmpty() ? "targets were given the cluster's name" : why);
    refilled.forEach(live -> updater.record(EventLog.Kind.MENDED, live.id() + ": " + why));
  }

  /** False unless the target is as it was, and in no snapshot, which needs its tombstones. */
  public boolean erase(Erasure erasure, long now) throws InterruptedException {
    CatalogEdit edit = updater.edit();
    List<TableState.Live> tables =
        edit.liveIn(List.of(erasure.queue())).stream()
            .map(table -> (TableState.Live) Objects.requireNonNull(edit.entry(table)))
            .toList();
    TableState.Live holder =
        tables.stream()
            .filter(live -> live.written().contains(erasure.layout()))
            .findFirst()
            .orElse(null);
    if (holder == null
        || edit.backlogs().has(erasure.queue())
        || tables.stream().anyMatch(TableState.Live::needsSnapshot)) {
      return false;
    }
    Layout next = erasure.plan(edit.planner(), now);
    edit.put(holder.withLayouts(layout -> layout.equals(erasure.layout()) ? next : layout));
    updater.commit(edit, "erasure of the deleted rows in " + next.target());
    return true;
  }
}
