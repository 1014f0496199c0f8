package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.commit.Block;
import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.targets.Verdicts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One queue's rows of a batch, with a part for each {@link TargetBuffer}. */
final class EncodedBlock implements Block {
  /** How long other tables wait for an insert whose bytes are all on their way. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** A large block may take longer, at no less than this rate. */
  private static final long BYTES_PER_MILLISECOND = 2 << 10;

  /**
   * A smaller block reaches the server in one go. Holding it back would gain little, and would let
   * a leader that freezes finish an insert long after its fence.
   */
  private static final long UPLOAD_AHEAD_BYTES = 1 << 20;

  /** Below the 30 s that ClickHouse waits for a request's next bytes. */
  private static final Duration LONGEST_AHEAD = Duration.ofSeconds(10);

  /**
   * @param finish whether the inserts get their last bytes, or are cancelled
   */
  private record Attempt(
      Replica via, List<TargetDatabase.Insert> inserts, CompletableFuture<Boolean> finish) {
    boolean isOpenAt(Replica replica) {
      return via.equals(replica) && inserts.stream().noneMatch(it -> it.answer().isDone());
    }
  }

  private final List<Rows> parts;
  private final boolean behind;
  private final long commitMicros;
  private final PipelineServices services;
  private final Digest digest;
  private final long bytes;
  private List<TargetDatabase.Insert> firstAttempt = List.of();
  private @Nullable Attempt ahead;

  /** How often it was sent, to its targets or to the spool. */
  private int attempts;

  EncodedBlock(List<Rows> parts, boolean behind, long commitMicros, PipelineServices services) {
    this.parts = parts;
    this.behind = behind;
    this.commitMicros = commitMicros;
    this.services = services;
    this.digest = Rows.digest(parts);
    this.bytes = parts.stream().mapToLong(Rows::size).sum();
  }

  @Override
  public TableId table() {
    return parts.get(0).source();
  }

  @Override
  public Digest digest() {
    return digest;
  }

  @Override
  public boolean isBehind() {
    return behind;
  }

  @Override
  public boolean isStalled() {
    Duration patience = PATIENCE.plusMillis(bytes / BYTES_PER_MILLISECOND);
    return !firstAttempt.isEmpty()
        && firstAttempt.stream()
            .allMatch(insert -> insert.stalledFor().get().compareTo(patience) > 0)
        && services.allUpgraded().getAsBoolean();
  }

  @Override
  public void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer) {
    Attempt attempt = ahead;
    if (attempt == null || !attempt.isOpenAt(via) || !attempt.finish().complete(true)) {
      cancelUpload();
      attempt = begin(via, ticket, CompletableFuture.completedFuture(true));
    }
    ahead = null;
    List<TargetDatabase.Insert> inserts = attempt.inserts();
    if (firstAttempt.isEmpty()) {
      firstAttempt = inserts;
    }
    CompletableFuture<Void> unused = Verdicts.worst(inserts).thenAccept(answer);
  }

  @Override
  public boolean uploadAhead(Replica via, Ticket ticket) {
    if (bytes < UPLOAD_AHEAD_BYTES) {
      return false;
    }
    ahead =
        begin(
            via,
            ticket,
            new CompletableFuture<Boolean>()
                .completeOnTimeout(false, LONGEST_AHEAD.toNanos(), TimeUnit.NANOSECONDS));
    return true;
  }

  @Override
  public void cancelUpload() {
    if (ahead != null) {
      ahead.finish().complete(false);
      ahead = null;
    }
  }

  @Override
  public void spool(Replica via, Ticket ticket, Consumer<Outcome<Spooled>> answer) {
    attempts++;
    CompletableFuture<Void> unused =
        services.spool().store(via, parts, ticket, commitMicros).thenAccept(answer);
  }

  /**
   * Counts its rows, and gives up its bytes. Not after a second attempt, since the first may still
   * be uploading them.
   */
  void committed(ChunkPool pool) {
    parts.forEach(rows -> services.targetRows().accept(rows.layout().whole(), rows.count()));
    if (attempts == 1) {
      parts.forEach(rows -> pool.recycle(rows.pieces()));
    }
  }

  private Attempt begin(Replica via, Ticket ticket, CompletableFuture<Boolean> finish) {
    attempts++;
    return new Attempt(
        via,
        IntStream.range(0, parts.size())
            .mapToObj(
                part ->
                    services
                        .target()
                        .insertStreamed(
                            via,
                            parts.get(part),
                            new Ticket(
                                parts.get(part).token(ticket.token(), part),
                                ticket.epoch(),
                                ticket.start(),
                                ticket.end()),
                            finish))
            .toList(),
        finish);
  }
}
