package dev.baton.node.pipeline.commit;

import dev.baton.coordinator.commit.Block;
import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.targets.Verdicts;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Follows blocks from the outbox until ClickHouse has acknowledged them. */
final class BlockTracker {
  private final Set<Block> unsent = ConcurrentHashMap.newKeySet();
  private final Set<Block> unanswered = ConcurrentHashMap.newKeySet();

  private final Runnable onSend;

  BlockTracker(Runnable onSend) {
    this.onSend = onSend;
  }

  /** The same step, with blocks that report here. */
  Step follow(Step step) {
    if (!(step instanceof Step.Batch batch)) {
      return step;
    }
    List<Block> blocks = batch.blocks().stream().<Block>map(Followed::new).toList();
    unsent.addAll(blocks);
    return new Step.Batch(batch.end(), blocks);
  }

  /** Those of a committed step. */
  void forget(Step step) {
    if (step instanceof Step.Batch batch) {
      batch.blocks().forEach(unsent::remove);
      batch.blocks().forEach(unanswered::remove);
    }
  }

  boolean hasUnsent() {
    return !unsent.isEmpty();
  }

  boolean isInserting() {
    return !unanswered.isEmpty();
  }

  private final class Followed implements Block {
    private final Block block;

    Followed(Block block) {
      this.block = block;
    }

    @Override
    public TableId table() {
      return block.table();
    }

    @Override
    public Digest digest() {
      return block.digest();
    }

    @Override
    public boolean isBehind() {
      return block.isBehind();
    }

    @Override
    public boolean isStalled() {
      return block.isStalled();
    }

    @Override
    public void spool(Replica via, Ticket ticket, Consumer<Outcome<Spooled>> answer) {
      sent();
      block.spool(
          via,
          ticket,
          outcome -> {
            if (outcome instanceof Outcome.Known<Spooled>) {
              unanswered.remove(this);
            }
            answer.accept(outcome);
          });
    }

    @Override
    public boolean uploadAhead(Replica via, Ticket ticket) {
      return block.uploadAhead(via, ticket);
    }

    @Override
    public void cancelUpload() {
      block.cancelUpload();
    }

    private void sent() {
      unsent.remove(this);
      unanswered.add(this);
      onSend.run();
    }

    @Override
    public void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer) {
      sent();
      block.send(
          via,
          ticket,
          outcome -> {
            if (Verdicts.acknowledged(outcome).isPresent()) {
              unanswered.remove(this);
            }
            answer.accept(outcome);
          });
    }
  }
}
