package dev.baton.node.pipeline.backlog;

import com.google.common.collect.Lists;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.clickhouse.store.Spool;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Inserts the next blocks of a backlog's range into their targets. Which blocks it takes, and under
 * which tokens, follows from the backlog alone, so a successor makes the same inserts.
 */
final class SpoolDrain {
  /** These bounds decide the tokens, so they are the same on every node and in every release. */
  private static final long MOST_MERGED_BYTES = 16 << 20;

  private static final int MOST_MERGED_BLOCKS = 10_000;

  /** As many as may be pending, which every deduplication window holds. */
  private static final int MOST_SINGLE_BLOCKS = 16;

  private final PipelineServices services;
  private final Supplier<CommittedState> committed;
  private final int mostKibibytes;
  private final Semaphore kibibytes;

  SpoolDrain(PipelineServices services, Supplier<CommittedState> committed) {
    this.services = services;
    this.committed = committed;
    this.mostKibibytes = (int) (services.limits().heap().batch() >> 10);
    this.kibibytes = new Semaphore(mostKibibytes, true);
  }

  /**
   * @param repeat whether these inserts may have been sent before
   * @param renames the changes of name that may have overtaken the blocks
   */
  BacklogResult run(Backlog backlog, boolean repeat, List<DdlStep.NameChange> renames)
      throws InterruptedException {
    // An attempt that was given up may still be running, and would only slow the next.
    if (repeat && services.target().hasRunningInsertBelow(backlog.table(), backlog.until())) {
      throw new ProblemException(
          Code.INSERT_DELAYED,
          "an earlier insert is still running in ClickHouse",
          "The table goes on as soon as that is over. See system.processes, and the target's views and merges.");
    }
    Spool.Reader spool = services.spool().open(backlog).orElse(null);
    if (spool == null) {
      return new BacklogResult.Lost(backlog);
    }
    List<Spool.Entry> oldest = spool.list(MOST_MERGED_BLOCKS + 1);
    List<Spool.Entry> blocks = next(backlog, oldest);
    for (List<Spool.Entry> together :
        Lists.partition(blocks, backlog.merges() ? MOST_MERGED_BLOCKS : 1)) {
      insert(spool, backlog, together, repeat, renames);
    }
    Optional<Spool.Entry> following = oldest.stream().skip(blocks.size()).findFirst();
    boolean more = following.filter(block -> !backlog.until().isBefore(block.end())).isPresent();
    return new BacklogResult.Drained(
        backlog,
        more ? blocks.get(blocks.size() - 1).end() : backlog.until(),
        blocks.size(),
        bytes(blocks),
        following.map(Spool.Entry::commitMicros).orElse(0L));
  }

  /** The blocks of one task, which are the first of {@code oldest}. */
  static List<Spool.Entry> next(Backlog backlog, List<Spool.Entry> oldest) {
    List<Spool.Entry> blocks = new ArrayList<>();
    long bytes = 0;
    for (Spool.Entry block : oldest) {
      bytes += block.bytes();
      boolean fits =
          backlog.merges()
              ? blocks.size() < MOST_MERGED_BLOCKS
                  && bytes <= MOST_MERGED_BYTES
                  && block.layouts().equals(oldest.get(0).layouts())
              : blocks.size() < MOST_SINGLE_BLOCKS;
      if (backlog.until().isBefore(block.end()) || !(fits || blocks.isEmpty())) {
        break;
      }
      blocks.add(block);
    }
    return blocks;
  }

  private void insert(
      Spool.Reader spool,
      Backlog backlog,
      List<Spool.Entry> blocks,
      boolean repeat,
      List<DdlStep.NameChange> renames)
      throws InterruptedException {
    Spool.Entry first = blocks.get(0);
    String ofBlock =
        first.token() + (backlog.merges() ? "/" + blocks.get(blocks.size() - 1).end() : "");
    TargetDatabase target = services.target();
    Supplier<Ledger> ledger = () -> ledgerWhileWanted(backlog);
    int share = (int) Math.min(mostKibibytes, bytes(blocks) >> 10);
    kibibytes.acquire(share);
    try {
      int place = 0;
      for (Rows part : spool.read(blocks)) {
        String token = part.token(ofBlock, place++);
        Rows rows =
            new Rows(part.source(), target.locate(part, renames), part.pieces(), part.count());
        // Under a quorum, a repeat counts only once it is acknowledged twice in a row.
        if (target.insertSpooled(rows, first.start(), token, ledger) && repeat) {
          target.insertSpooled(rows, first.start(), token, ledger);
        }
      }
    } finally {
      kibibytes.release(share);
    }
  }

  /** Throws once these blocks are no longer to be inserted. */
  private Ledger ledgerWhileWanted(Backlog backlog) {
    CommittedState now = committed.get();
    if (now.ledger().paused()
        || now.catalog()
            .backlogs()
            .spooled(backlog.table())
            .filter(backlog::hasRangeOf)
            .isEmpty()) {
      throw new CancellationException();
    }
    return now.ledger();
  }

  private static long bytes(List<Spool.Entry> blocks) {
    return blocks.stream().mapToLong(Spool.Entry::bytes).sum();
  }
}
