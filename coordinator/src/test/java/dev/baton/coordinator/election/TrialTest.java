package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Suspicion.GONE;
import static dev.baton.coordinator.election.Suspicion.SILENT;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TrialTest {
  private final Trial trial =
      new Trial(new Run("holder"), new Patience(ofSeconds(10), Duration.ZERO));
  private Duration now = ofSeconds(100);

  @Test
  void aBrokenStreamGetsLessTimeThanASilentOne() {
    trial.posted(GONE, now);
    assertThat(timeToFail(GONE)).isEqualTo(ofMillis(200));
    trial.posted(SILENT, now);
    assertThat(timeToFail(SILENT)).isEqualTo(ofSeconds(1));
  }

  @Test
  void aSilentStreamThatBreaksShortensTheOpenChallenge() {
    trial.posted(SILENT, now);
    assertThat(timeToFail(GONE)).isEqualTo(ofMillis(200));
  }

  @Test
  void theChallengersOwnPauseDoesNotCount() {
    trial.posted(GONE, now);
    now = now.plusSeconds(30);

    assertThat(trial.failed(Optional.of(GONE), ZERO, now)).isFalse();
    assertThat(timeToFail(GONE)).isEqualTo(ofMillis(100));
  }

  @Test
  void aHolderThatAnsweredGetsMoreTimeYetIsFoundDeadWithinTwoSeconds() {
    trial.posted(GONE, now);
    trial.answered(now);
    Duration spacing = trial.untilNext(now);
    now = now.plus(spacing);
    trial.posted(GONE, now);

    assertThat(spacing).isEqualTo(ofMillis(400));
    assertThat(timeToFail(GONE)).isEqualTo(ofSeconds(1));
  }

  @Test
  void anOldAnswerIsForgotten() {
    trial.answered(now);
    now = now.plusSeconds(15);
    trial.posted(GONE, now);

    assertThat(timeToFail(GONE)).isEqualTo(ofMillis(200));
  }

  @Test
  void anAbandonedChallengeNeverFails() {
    trial.posted(GONE, now);
    trial.abandon();

    assertThat(timeToFail(GONE)).isEqualTo(ofSeconds(60));
  }

  /** Looks on schedule, for a minute at most. */
  private Duration timeToFail(Suspicion latest) {
    Duration start = now;
    do {
      now = now.plus(Trial.POLL);
    } while (!trial.failed(Optional.of(latest), ZERO, now) && now.minus(start).toSeconds() < 60);
    return now.minus(start);
  }
}
