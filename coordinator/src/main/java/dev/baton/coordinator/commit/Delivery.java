package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Call;
import dev.baton.coordinator.io.Route;
import dev.baton.coordinator.ledger.Spooled;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets one block into its target, or else into the spool.
 *
 * <p>A repeated insert waits for the quorum of the first, and is acknowledged also when that quorum
 * fails, and the rows are discarded with their token. So with a quorum, a block that may have been
 * sent before counts only once it is acknowledged twice in a row: the second time, it is either
 * there or is inserted anew.
 *
 * <p>A block that is refused, or whose insert stalls, is offered to the spool. If the spool takes
 * it quickly, the trouble is the table's own. If not, it is the cluster's, and the insert goes on.
 */
final class Delivery {
  /** Told on the loop. */
  interface Listener {
    /** It is in its target; or in the spool, if that is given. */
    void delivered(Optional<Spooled> spooled);

    void fenced();
  }

  private static final Problem FENCED =
      Problem.of(
          Code.INSERT_DELAYED,
          "the replica in use sees another epoch in the ledger than the leader does",
          "Baton keeps trying. Check that all replicas use the same Keeper.");

  /** After a spool that was as slow as the target. */
  private static final long SPOOL_AGAIN_NANOS = Duration.ofSeconds(1).toNanos();

  private final Route route;
  private final Block block;
  private final Ticket ticket;
  private final Listener listener;
  private final long began;
  private @Nullable Call<Verdict> insert;
  private @Nullable Call<Spooled> spooling;
  private long spoolAt;
  private boolean sentBefore;

  /**
   * @param replayed whether a predecessor may have sent it
   * @param behind whether earlier work of its table is queued, which it must not overtake
   */
  Delivery(
      Route route,
      Block block,
      Ticket ticket,
      boolean replayed,
      boolean behind,
      Listener listener) {
    this.route = route;
    this.block = block;
    this.ticket = ticket;
    this.listener = listener;
    this.began = route.loop().nanoTime();
    this.spoolAt = began;
    this.sentBefore = replayed;
    this.insert = behind ? null : newInsert();
  }

  /** Sends what is due. */
  void tick() {
    long now = route.loop().nanoTime();
    if (spooling == null && (insert == null || (now - spoolAt >= 0 && block.isStalled()))) {
      spoolAt = now;
      spooling =
          new Call<>(route, (via, answer) -> block.spool(via, ticket, answer), this::spooled);
    }
    calls().forEach(Call::tick);
  }

  Optional<Problem> problem() {
    return calls().flatMap(call -> call.problem().stream()).findFirst();
  }

  void abandon() {
    calls().forEach(Call::abandon);
    block.cancelUpload();
  }

  private Stream<Call<?>> calls() {
    return Stream.concat(Stream.ofNullable(insert), Stream.ofNullable(spooling));
  }

  private Call<Verdict> newInsert() {
    return new Call<>(route, (via, answer) -> block.send(via, ticket, answer), this::answered);
  }

  private void answered(Verdict verdict) {
    Call<Verdict> call = Objects.requireNonNull(insert);
    if (verdict instanceof Verdict.Fenced) {
      call.again(FENCED);
      listener.fenced();
    } else if (!(verdict instanceof Verdict.Acknowledged acknowledged)) {
      insert = null;
      tick();
    } else if (acknowledged.awaitedQuorum() && (sentBefore || call.repeated())) {
      sentBefore = false;
      insert = newInsert();
      tick();
    } else {
      abandon();
      listener.delivered(Optional.empty());
    }
  }

  private void spooled(Spooled stored) {
    long now = route.loop().nanoTime();
    if (insert != null && 2 * (now - spoolAt) > now - began) {
      spooling = null;
      spoolAt = now + SPOOL_AGAIN_NANOS;
    } else {
      abandon();
      listener.delivered(Optional.of(stored));
    }
  }
}
