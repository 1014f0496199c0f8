package dev.baton.node.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.ServerState;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LagTest {
  private static final String UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  /** The source's clock is far from this process's. */
  private static final long SKEW_SECONDS = 1_000_000;

  private long seconds;
  private final Lag lag = new Lag(GtidSet::parse, () -> seconds * 1_000_000_000);

  @Test
  void anIdleSourceMeansNoLagAndTheNextChangeStartsFromZero() {
    look(5);
    seconds = 3600;
    look(5);
    assertThat(at(5)).isZero();
    seconds++;
    look(6);
    seconds += 7;
    assertThat(at(5)).isEqualTo(7);
    assertThat(at(6)).isZero();
  }

  @Test
  void aLateNodeLearnsTheAgeFromTheBinlog() {
    seconds = 600;
    look(9);
    assertThat(at(5)).isZero();
    assertThat(lag.lacksNext(upTo(5))).isTrue();
    lag.next(upTo(5), sourceMicros(100));
    seconds += 50;
    assertThat(at(5)).isEqualTo(550);
    assertThat(lag.lacksNext(upTo(5))).isFalse();
    assertThat(at(9)).isZero();
  }

  @Test
  void betweenTwoBatchesOfABacklogTheLagHoldsButNotForLong() {
    seconds = 600;
    look(9);
    assertThat(lag.of(upTo(5), sourceMicros(100))).hasSeconds(500);
    assertThat(at(6)).isEqualTo(500);
    seconds += 3;
    assertThat(at(7)).isEqualTo(3);
  }

  @Test
  void itGrowsWhileTheSourceIsOutOfSight() {
    seconds = 10;
    look(5);
    seconds = 40;
    lag.sample(Optional.empty(), true);
    assertThat(at(5)).isEqualTo(30);
    look(5);
    assertThat(at(5)).isZero();
  }

  private void look(int executed) {
    lag.sample(
        Optional.of(
            new ServerState(
                UUID,
                GtidSet.parse(upTo(executed)),
                new GtidSet(),
                new GtidSet(),
                true,
                ServerState.Role.PRIMARY,
                false,
                false,
                sourceMicros(seconds),
                seconds * 1_000_000_000)),
        false);
  }

  private long at(int committed) {
    return lag.of(upTo(committed), 0).toSeconds();
  }

  private static long sourceMicros(long seconds) {
    return (SKEW_SECONDS + seconds) * 1_000_000;
  }

  private static String upTo(int last) {
    return UUID + ":1-" + last;
  }
}
