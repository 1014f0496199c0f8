package dev.baton.coordinator.election;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides when one holder is challenged, and when it has failed. Does no I/O. */
final class Trial {
  /** How often an open challenge is looked at. */
  static final Duration POLL = Duration.ofMillis(50);

  /** Time between two looks beyond this was a pause here or in Keeper, not the holder's. */
  private static final Duration LONGEST_LOOK = POLL.multipliedBy(2);

  private static final Duration SPACING = Duration.ofMillis(400);
  private static final Duration ANSWER_COUNTS_FOR = Duration.ofSeconds(15);

  private final Run holder;
  private final Patience patience;
  private @Nullable Suspicion open;
  private @Nullable Duration answeredAt;
  private Duration lookedAt = Duration.ZERO;
  private Duration waited = Duration.ZERO;

  Trial(Run holder, Patience patience) {
    this.holder = holder;
    this.patience = patience;
  }

  Run holder() {
    return holder;
  }

  boolean isOpen() {
    return open != null;
  }

  /** How long until the next challenge may be posted; zero or less if it may now. */
  Duration untilNext(Duration now) {
    return answeredAt == null ? Duration.ZERO : answeredAt.plus(SPACING).minus(now);
  }

  boolean answeredLately(Duration now) {
    return answeredAt != null && now.minus(answeredAt).compareTo(ANSWER_COUNTS_FOR) < 0;
  }

  void posted(Suspicion why, Duration now) {
    open = why;
    lookedAt = now;
    waited = Duration.ZERO;
  }

  void answered(Duration now) {
    open = null;
    answeredAt = now;
  }

  /** Drops the open challenge without a verdict. */
  void abandon() {
    open = null;
  }

  /**
   * Notes that Keeper shows the challenge unanswered, and returns whether the holder has failed.
   *
   * @param latest what the follower suspects by now
   * @param extra added to the deadline, to let another challenger go first
   */
  boolean failed(Optional<Suspicion> latest, Duration extra, Duration now) {
    if (open == null) {
      return false;
    }
    if (latest.equals(Optional.of(Suspicion.GONE))) {
      open = Suspicion.GONE;
    }
    Duration look = now.minus(lookedAt);
    waited = waited.plus(look.compareTo(LONGEST_LOOK) < 0 ? look : LONGEST_LOOK);
    lookedAt = now;
    Duration deadline = patience.deadline(open, answeredLately(now.minus(waited)));
    return waited.compareTo(deadline.plus(extra)) >= 0;
  }

  Duration waited() {
    return waited;
  }
}
