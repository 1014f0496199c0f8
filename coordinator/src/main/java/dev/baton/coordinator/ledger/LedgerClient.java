package dev.baton.coordinator.ledger;

import dev.baton.coordinator.io.Call;
import dev.baton.coordinator.io.Route;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads and writes the ledger, one request at a time, until the outcome is known. */
public final class LedgerClient {
  /** Reads this far behind in a row are no longer stale: the row was replaced by an older one. */
  private static final int MAX_STALE_READS = 20;

  private final LedgerStore store;
  private final Route route;
  private final Supplier<String> writeIds;
  private @Nullable Call<Ledger> call;

  public LedgerClient(LedgerStore store, Route route, Supplier<String> writeIds) {
    this.store = store;
    this.route = route;
    this.writeIds = writeIds;
  }

  public boolean busy() {
    return call != null;
  }

  public void read(Consumer<Ledger> then) {
    start(
        store::read,
        found -> {
          call = null;
          then.accept(found);
        });
  }

  /**
   * Writes {@code content} over the revision that it was derived from.
   *
   * @param won told the ledger as written
   * @param lost told the ledger as found, if somebody else has written since
   */
  public void write(Ledger content, Consumer<Ledger> won, Consumer<Ledger> lost) {
    Ledger next = content.revised(writeIds.get());
    start(
        (via, answer) -> store.swap(via, next, answer),
        new Consumer<>() {
          private int staleReads;

          @Override
          public void accept(Ledger found) {
            // A write that doesn't show may still land. Only its own revision, or a later one,
            // settles it; until then the very same write is sent again.
            if (found.revision() < next.revision() && ++staleReads <= MAX_STALE_READS) {
              Objects.requireNonNull(call).again(stale(found, next));
              return;
            }
            call = null;
            if (found.writeId().equals(next.writeId())) {
              won.accept(next);
            } else {
              lost.accept(found);
            }
          }
        });
  }

  public void tick() {
    if (call != null) {
      call.tick();
    }
  }

  /** Forgets the request under way. A write may still land. */
  public void abandon() {
    if (call != null) {
      call.abandon();
      call = null;
    }
  }

  public Optional<Problem> problem() {
    return call == null ? Optional.empty() : call.problem();
  }

  private void start(Call.Request<Ledger> request, Consumer<Ledger> then) {
    if (call != null) {
      throw new IllegalStateException("a ledger request is under way");
    }
    call = new Call<>(route, request, then);
    call.tick();
  }

  private static Problem stale(Ledger found, Ledger next) {
    return Problem.of(
        Code.LEDGER_UNREACHABLE,
        "the ledger still reads as revision %d after a write of revision %d"
            .formatted(found.revision(), next.revision()),
        "Baton keeps trying. Check the Keeper that ClickHouse uses.");
  }
}
