package dev.baton.coordinator.commit;

import dev.baton.coordinator.io.Loop;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.LedgerClient;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The commit sequence of one epoch. Runs on the loop. */
public final class Pipeline {
  /** Told on the loop. */
  public interface Listener {
    void written();

    /** Somebody else has written the ledger, so this epoch is over. */
    void overtaken(Ledger found);
  }

  /** An idle leader has no write to fail, so it looks now and then whether it still leads. */
  private static final long CHECK_NANOS = Duration.ofSeconds(1).toNanos();

  /** How long a commit waits for the next batch, to share its write. */
  private static final long SHARE_NANOS = Duration.ofMillis(20).toNanos();

  private final Ports ports;
  private final Limits limits;
  private final Listener listener;
  private final LedgerClient client;
  private final Courier courier;

  private Ledger ledger;
  private Feed feed;
  private Ledger feedFrom;
  private boolean wantPaused;
  private boolean draining;
  private boolean closed;
  private long checkAt;
  private long commitAt;

  /** Starts from a ledger in which this node has just raised the epoch. */
  public Pipeline(String cluster, Ledger claimed, Ports ports, Limits limits, Listener listener) {
    this.ports = ports;
    this.limits = limits;
    this.listener = listener;
    this.client = ports.newLedgerClient();
    this.courier =
        new Courier(cluster, claimed, ports.targetRoute(), limits.inserts(), new Deliveries());
    this.ledger = claimed;
    this.wantPaused = claimed.paused();
    this.checkAt = ports.loop().nanoTime() + CHECK_NANOS;
    this.commitAt = ports.loop().nanoTime();
    this.feedFrom = claimed;
    this.feed = openFeed();
  }

  /** As last confirmed. */
  public Ledger ledger() {
    return ledger;
  }

  public void setPaused(boolean paused) {
    wantPaused = paused;
    advance();
  }

  /** Takes no more steps, and commits what is recorded. */
  public void drain() {
    draining = true;
  }

  /** Whether a successor would have nothing to replay. */
  public boolean drained() {
    return ledger.pending().isEmpty() && !client.busy();
  }

  public Optional<Problem> problem() {
    return client.problem().or(courier::problem);
  }

  /** Requests under way may still land; the fence and the tokens make them harmless. */
  public void close() {
    closed = true;
    client.abandon();
    courier.abandon();
    feed.close();
  }

  /** Does whatever is possible now. Called after each event, and on a timer for the retries. */
  public void advance() {
    if (closed) {
      return;
    }
    client.tick();
    if (!client.busy()) {
      replay();
      if (!awaitsNextBatch()) {
        writeNext();
      }
    }
    courier.tick();
  }

  /** Batches that a predecessor recorded are sent again as they are rebuilt. */
  private void replay() {
    while (courier.size() < ledger.pending().size()
        && feed.peek().orElse(null) instanceof Step.Batch batch) {
      int index = courier.size();
      if (!batch.bounds().equals(ledger.pending().get(index))) {
        throw new IllegalStateException(batch.bounds() + " is not pending in " + ledger);
      }
      feed.take();
      courier.deliver(batch, startOf(index), true);
    }
  }

  /** A batch that was just recorded is soon followed by another, which a write would hold up. */
  private boolean awaitsNextBatch() {
    return ports.loop().nanoTime() - commitAt < 0 && !courier.isDone() && feed.peek().isEmpty();
  }

  /** One write commits the acknowledged prefix and records the next batches. */
  private void writeNext() {
    Ledger next = ledger.withPaused(wantPaused);
    int committed = 0;
    for (; courier.canCollect(); committed++) {
      next = next.commit(courier.collect());
    }
    boolean replayed = courier.size() == next.pending().size();
    List<Step.Batch> recorded = new ArrayList<>();
    for (int taken = 0; !draining && taken < limits.batches(); taken++) {
      Step step = feed.peek().orElse(null);
      if (step instanceof Step.Amendment amendment && courier.size() + recorded.size() == 0) {
        feed.take();
        courier.amended();
        next = next.amend(amendment.end(), amendment.spooled());
        committed++;
        break;
      }
      if (!(step instanceof Step.Batch batch)
          || !replayed
          || wantPaused
          || next.pending().size() >= limits.batches()) {
        break;
      }
      feed.take();
      next = next.record(batch.bounds());
      if (batch.blocks().isEmpty() && next.pending().size() == 1) {
        next = next.commit(Map.of());
        committed++;
      } else {
        recorded.add(batch);
      }
    }
    if (committed > 0 || !next.equals(ledger)) {
      int steps = committed;
      client.write(next, written -> written(written, steps, recorded), listener::overtaken);
    } else if (ports.loop().nanoTime() - checkAt >= 0) {
      client.read(this::checked);
    }
  }

  private void written(Ledger written, int committed, List<Step.Batch> recorded) {
    ledger = written;
    checkAt = ports.loop().nanoTime() + CHECK_NANOS;
    commitAt = ports.loop().nanoTime() + (recorded.isEmpty() ? 0 : SHARE_NANOS);
    // Record before sending: a successor can only repeat a block whose bounds it knows.
    for (Step.Batch batch : recorded) {
      courier.deliver(batch, startOf(courier.size()), false);
    }
    feed.written(written, committed);
    // A pause lets go of the source and of what was read ahead.
    boolean stale =
        written.paused() != feedFrom.paused()
            || (written.paused() && !feedFrom.pending().isEmpty());
    if (stale && written.pending().isEmpty()) {
      feed.close();
      feedFrom = written;
      feed = openFeed();
    }
    listener.written();
    advance();
  }

  private void checked(Ledger found) {
    checkAt = ports.loop().nanoTime() + CHECK_NANOS;
    if (found.revision() > ledger.revision() || found.equals(Ledger.ABSENT)) {
      listener.overtaken(found);
    } else {
      advance();
    }
  }

  private Version startOf(int pending) {
    return (pending == 0 ? ledger.committed() : ledger.pending().get(pending - 1).end()).version();
  }

  private Feed openFeed() {
    Loop loop = ports.loop();
    return ports.feeds().open(ledger, () -> loop.execute(this::advance));
  }

  private final class Deliveries implements Courier.Listener {
    @Override
    public void progressed() {
      advance();
    }

    @Override
    public void fenced() {
      checkAt = ports.loop().nanoTime();
      advance();
    }
  }
}
