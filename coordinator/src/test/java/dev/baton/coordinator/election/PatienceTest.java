package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Suspicion.GONE;
import static dev.baton.coordinator.election.Suspicion.SILENT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PatienceTest {
  private final Patience patience = new Patience(ofSeconds(10), Duration.ZERO);

  @Test
  void doublesFromTheSecondMissUpToTheSessionTimeout() {
    see(0, 0);
    see(1, 1);
    assertThat(patience.deadline(GONE, false)).isEqualTo(ofMillis(200));
    see(2, 2);
    assertThat(patience.deadline(GONE, false)).isEqualTo(ofMillis(400));
    see(3, 3);
    assertThat(patience.deadline(SILENT, false)).isEqualTo(ofSeconds(4));
    see(500, 4);
    assertThat(patience.deadline(GONE, false)).isEqualTo(ofSeconds(10));
  }

  @Test
  void fallsBackAfterAStableMinute() {
    see(0, 0);
    see(3, 10);
    see(3, 69);
    assertThat(patience.factor()).isEqualTo(4);
    see(3, 70);
    assertThat(patience.factor()).isEqualTo(1);
  }

  @Test
  void missesFromBeforeThisNodeJoinedDoNotCount() {
    see(7, 0);
    see(8, 1);
    assertThat(patience.factor()).isEqualTo(1);
  }

  private void see(int misses, int second) {
    patience.observe(List.of(Readings.node("n1", "run", true, misses)), ofSeconds(second));
  }
}
