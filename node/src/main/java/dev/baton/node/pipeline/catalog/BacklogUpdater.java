package dev.baton.node.pipeline.catalog;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.DeferredPlan;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableLifecycle.Outdated;
import dev.baton.node.catalog.TableState;
import dev.baton.node.catalog.TokenWindow;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Keep;
import dev.baton.node.pipeline.backlog.BacklogResult;
import dev.baton.node.pipeline.backlog.BacklogRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works the progress of the tables that are behind into a {@link CatalogEdit}, and gives up the
 * backlogs that can't be drained.
 */
final class BacklogUpdater {
  private static final Logger LOG = LoggerFactory.getLogger(BacklogUpdater.class);

  /** The most that one table keeps in the spool. */
  static final long MOST_BYTES = 10L << 30;

  static final String WINDOW_PASSED =
      "other sources may have filled the targets' deduplication windows";

  /** The ledger's row lists no more tables for long. */
  private static final int MOST_IN_LEDGER = 200;

  private final CatalogEdit edit;
  private final BacklogRunner runner;
  private final List<BacklogResult> progress;
  private final Map<TableId, String> givenUp = new TreeMap<>();
  private final Set<TableId> stale = new TreeSet<>();

  BacklogUpdater(CatalogEdit edit, BacklogRunner runner, TokenWindow window) {
    this.edit = edit;
    this.runner = runner;
    this.progress = runner.progress();
    List<DeferredPlan> applied = new ArrayList<>();
    for (BacklogResult step : progress) {
      if (step instanceof BacklogResult.Applied done) {
        applied.add(done.plan());
        done.refusals().forEach(problem -> refused(problem, done.waited()));
      } else if (step instanceof BacklogResult.Drained done) {
        current(done.backlog())
            .ifPresent(
                it ->
                    edit.changeBacklogs(
                        all ->
                            all.with(
                                it.drained(
                                    done.end(), done.blocks(), done.bytes(), done.nextMicros()))));
      } else if (step instanceof BacklogResult.Lost lost && current(lost.backlog()).isPresent()) {
        giveUp(lost.backlog().table(), "the spool has lost them");
      }
    }
    edit.changeBacklogs(all -> all.without(applied));
    for (Backlog backlog : edit.backlogs().spooled()) {
      if (backlog.bytes() > MOST_BYTES) {
        giveUp(backlog.table(), "they exceed %d GiB".formatted(MOST_BYTES >> 30));
      } else if (window.hasPassed(backlog)) {
        giveUp(backlog.table(), WINDOW_PASSED);
      } else if (isOrphaned(backlog, this::presentNames, edit.capture(), runner)) {
        giveUp(backlog.table(), "its target refused them, and it is no longer replicated");
      }
    }
  }

  /** Whether an amendment has anything to record. */
  static boolean isDue(Catalog catalog, Ledger ledger, BacklogRunner runner, TokenWindow window) {
    Backlogs backlogs = catalog.backlogs();
    return !runner.progress().isEmpty()
        || ledger.spooled().size() > MOST_IN_LEDGER
        || ledger.spooled().entrySet().stream()
            .anyMatch(
                more ->
                    backlogs
                        .spooled(more.getKey())
                        .filter(it -> it.bytes() + more.getValue().bytes() <= MOST_BYTES)
                        .isEmpty())
        || backlogs.spooled().stream()
            .anyMatch(
                it ->
                    it.bytes() > MOST_BYTES
                        || window.hasPassed(it)
                        || isOrphaned(it, catalog::presentNames, catalog.capture(), runner));
  }

  /**
   * The tables that are halted by a plan that may no longer fit their targets, and so deserve a new
   * one.
   */
  Set<TableId> takeStale() {
    Set<TableId> halted =
        ImmutableSet.copyOf(
            Sets.filter(stale, table -> edit.entry(table) instanceof TableState.Halted));
    stale.clear();
    return halted;
  }

  /** Once the edit is committed. Gives the tables whose spooled rows were given up, and why. */
  Map<TableId, String> committed() {
    runner.recorded(progress, edit.discarded());
    return givenUp;
  }

  /**
   * Its rows are refused, and its table is no longer captured, or has been dropped and is not to be
   * kept.
   */
  private static boolean isOrphaned(
      Backlog backlog,
      Function<TableId, List<TableId>> presentNames,
      CaptureConfig capture,
      BacklogRunner runner) {
    return runner.isRefused(backlog.table())
        && !(capture.keeps(backlog.table(), Keep.DROPS) && capture.captures(backlog.table()))
        && presentNames.apply(backlog.table()).isEmpty();
  }

  private List<TableId> presentNames(TableId queue) {
    return edit.liveIn(edit.backlogs().joinedWith(queue));
  }

  private Optional<Backlog> current(Backlog drained) {
    return edit.backlogs().spooled(drained.table()).filter(drained::hasRangeOf);
  }

  /**
   * The rows may belong to a table that has had other names since, so all of those get a snapshot.
   */
  void giveUp(TableId table, String why) {
    edit.discardBlocks(Set.of(table));
    presentNames(table).forEach(name -> edit.requestSnapshot(name, edit.position().complete()));
    givenUp.put(table, why);
  }

  /** The later work of a table rests on the step that was refused, so it is given up too. */
  private void refused(Problem problem, boolean waited) {
    TableId table = Objects.requireNonNull(problem.table());
    if (problem.code() == Code.COPY_FAILING) {
      LOG.warn("{}", problem);
      for (TableId name : edit.liveIn(List.of(table))) {
        if (edit.entry(name) instanceof TableState.Live live) {
          live.snapshots().values().stream()
              .filter(SnapshotState.Publishing.class::isInstance)
              .forEach(lost -> edit.on(name, lost, new Outdated(edit.position().complete())));
        }
      }
      return;
    }
    Set<TableId> joined = edit.backlogs().joinedWith(table);
    List<TableId> present = presentNames(table);
    problem.aboutEach(present).forEach(edit::halt);
    if (waited) {
      Stream.concat(joined.stream(), present.stream())
          .filter(name -> edit.entry(name) instanceof TableState.Halted)
          .forEach(stale::add);
    }
    joined.stream()
        .filter(name -> waited && edit.backlogs().spooled(name).isPresent())
        .forEach(name -> givenUp.put(name, "a schema change before them was refused"));
    edit.discardBlocks(joined);
    edit.changeBacklogs(all -> all.withoutPlansOf(joined));
  }
}
