package dev.baton.node.catalog;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.catalog.SnapshotState.None;
import dev.baton.node.catalog.SnapshotState.Pending;
import dev.baton.node.catalog.SnapshotState.Publishing;
import dev.baton.node.catalog.SnapshotState.Running;
import dev.baton.node.targets.StagingTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's state machine. The table of current rows and the changelog each have a snapshot state.
 *
 * <pre>
 * no entry, Absent, Shadow, Halted ── registered ──▶ Live     (CREATE, a swap, new settings, resync)
 * any ── unregistered ──▶ no entry, Absent                    (DROP, filtered out, not found)
 * any ── Failed ──▶ Halted
 *
 * Live:  any ── Outdated ──▶ Pending ── Started ──▶ Running ── Completed ──▶ None, or Pending again
 *        Running ── Staged ──▶ Publishing ── SliceQueued … ── Completed ──▶ the same  (if staged)
 * </pre>
 *
 * <p>Registering plans the targets, and so is not here. Being behind is no state either: a table in
 * any of these may have work in the {@link Backlogs}, and its snapshots neither start nor end
 * meanwhile.
 */
public final class TableLifecycle {
  /** Which of a table's targets an event concerns. */
  public enum Part {
    ROWS,
    CHANGELOG,
    BOTH
  }

  /** What happens to a table. */
  public sealed interface Event {}

  /** It needs a snapshot, once the stream is past {@code after}. One under way is given up. */
  public record Outdated(String after) implements Event {}

  /** All its older rows lie below {@code start}. */
  public record Started(Version start) implements Event {}

  /** What the target lacks is in this staging table. */
  public record Staged(StagingTable stage) implements Event {}

  /** A DDL plan publishes the next slice of that stage. */
  public record SliceQueued() implements Event {}

  /** It has the source's rows; unless it missed a change, and needs another snapshot after that. */
  public record Completed(Optional<String> againAfter) implements Event {}

  /** Its changes are passed over from now on. */
  public record Failed(Problem problem) implements Event {}

  private TableLifecycle() {}

  /**
   * An event that a state does not expect leaves it as it is. A halted table keeps its first
   * problem.
   */
  public static @Nullable TableState next(@Nullable TableState state, Part part, Event event) {
    if (event instanceof Failed failed && !(state instanceof TableState.Halted)) {
      return new TableState.Halted(
          Objects.requireNonNull(failed.problem().table()),
          failed.problem(),
          state == null ? List.of() : state.unfilled());
    }
    if (!(state instanceof TableState.Live live)) {
      return state;
    }
    TableState.Live moved =
        part != Part.CHANGELOG && live.keyed() ? live.with(next(live.snapshot(), event)) : live;
    if (part != Part.CHANGELOG && event instanceof Completed) {
      moved = moved.with(moved.layout().withUnfilled(List.of()));
    }
    Changelog changelog = live.changelog();
    if (part != Part.ROWS && event instanceof Completed && changelog != null) {
      moved = moved.with(changelog.changedAt(0));
    }
    return part != Part.ROWS && changelog != null
        ? moved.withChangelog(next(live.changelogSnapshot(), event))
        : moved;
  }

  private static SnapshotState next(SnapshotState state, Event event) {
    if (event instanceof Outdated outdated) {
      return new Pending(outdated.after());
    } else if (event instanceof Started started && state instanceof Pending) {
      return new Running(UUID.randomUUID().toString(), started.start());
    } else if (event instanceof Staged staged && state instanceof Running running) {
      return new Publishing(running.id(), staged.stage(), 0);
    } else if (event instanceof SliceQueued && state instanceof Publishing publishing) {
      return new Publishing(publishing.id(), publishing.staged(), publishing.done() + 1);
    } else if (event instanceof Completed completed) {
      return completed.againAfter().<SnapshotState>map(Pending::new).orElse(new None());
    }
    return state;
  }
}
