package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Readings.heldBy;
import static dev.baton.coordinator.election.Readings.node;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.coordinator.problem.Code;
import org.junit.jupiter.api.Test;

class ReadingTest {
  private final Presence n1 = node("n1");
  private final Presence n2 = node("n2");
  private final Presence twin = node("n1", "twin", true, 0);

  @Test
  void listsEachIdOnceAndPrefersTheSeated() {
    Reading reading = heldBy(n1, n2, twin, n1);

    assertThat(reading.members()).containsExactly(n1.member(), n2.member());
    assertThat(reading.duplicates())
        .singleElement()
        .satisfies(
            problem -> {
              assertThat(problem.code()).isEqualTo(Code.DUPLICATE_NODE_ID);
              assertThat(problem.message()).contains("n1-run:1", "twin:1");
            });
  }

  @Test
  void aRestartedNodeDoesNotInheritItsOldSeat() {
    Reading reading = heldBy(n1, twin, n2);

    assertThat(reading.seated()).isEmpty();
    assertThat(reading.duplicates()).isEmpty();
  }
}
