package dev.baton.coordinator.election;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Challenges a suspected holder, and takes its seat if it doesn't answer. */
final class Prosecutor {
  private static final Logger LOG = LoggerFactory.getLogger(Prosecutor.class);

  private final Board board;
  private final Doubt doubt;
  private final Patience patience;
  private final Supplier<Duration> clock;
  private @Nullable Trial trial;

  Prosecutor(Board board, Doubt doubt, Patience patience, Supplier<Duration> clock) {
    this.board = board;
    this.doubt = doubt;
    this.patience = patience;
    this.clock = clock;
  }

  /** Forgets the open challenge, which the holder may have had no fair chance to answer. */
  void abandon() {
    if (trial != null) {
      trial.abandon();
    }
  }

  /** Removes the challenges of {@code self} that it no longer pursues. */
  void withdraw(Reading reading, List<Challenge> posted, Run self) throws IOException {
    Optional<Run> holder = reading.seat().map(seat -> seat.value().run());
    if (trial != null && !holder.equals(Optional.of(trial.holder()))) {
      trial = null;
    }
    for (Challenge challenge : posted) {
      boolean pursued =
          trial != null && trial.isOpen() && trial.holder().equals(challenge.holder());
      if (challenge.challenger().equals(self) && !pursued) {
        board.remove(challenge);
      }
    }
  }

  /** Makes the next move against {@code holder}, and returns how soon to look again. */
  Duration pursue(Reading reading, List<Challenge> posted, Claim holder, Presence self)
      throws IOException {
    if (trial == null) {
      trial = new Trial(holder.run(), patience);
    }
    Duration now = clock.get();
    Challenge challenge = new Challenge(holder.run(), self.run());
    // A holder that is no member was replaced by a restart, or will enter again at once.
    Optional<Suspicion> suspicion =
        reading
            .seated()
            .map(member -> doubt.about(member, now))
            .orElse(Optional.of(Suspicion.GONE));

    if (trial.isOpen() && posted.contains(challenge)) {
      if (trial.failed(suspicion, Precedence.forTheAble(reading, self), now)
          && board.oust(
              reading, challenge, new Claim(self.run(), self.id(), Precedence.reason(reading)))) {
        LOG.warn(
            "{} left a challenge unanswered for {} ms", holder.id(), trial.waited().toMillis());
      }
      return Trial.POLL;
    }
    if (trial.isOpen()) {
      if (!trial.answeredLately(now)) {
        LOG.info("{} answered a challenge, and stays leader", holder.id());
      }
      trial.answered(now);
    }
    if (suspicion.isEmpty()) {
      return Reconciler.TICK;
    }
    Duration wait = trial.untilNext(now);
    if (wait.compareTo(Duration.ZERO) > 0) {
      return wait;
    }
    if (board.post(challenge)) {
      doubt.clear();
      trial.posted(suspicion.get(), clock.get());
    }
    return Trial.POLL;
  }
}
