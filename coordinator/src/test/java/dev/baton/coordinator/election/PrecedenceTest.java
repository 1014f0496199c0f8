package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Precedence.beforeTaking;
import static dev.baton.coordinator.election.Precedence.reason;
import static dev.baton.coordinator.election.Readings.fresh;
import static dev.baton.coordinator.election.Readings.heldBy;
import static dev.baton.coordinator.election.Readings.lostBy;
import static dev.baton.coordinator.election.Readings.node;
import static dev.baton.coordinator.election.Readings.resignedBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrecedenceTest {
  private final Presence n1 = node("n1");
  private final Presence n2 = node("n2");
  private final Presence n3 = node("n3");
  private final Presence unable = node("n4", "n4-run", false, 0);
  private final Handover toN2 = new Handover(Optional.of(n2.id()), "switchover");

  @Test
  void theSuccessorGoesFirstThenTheAbleThenTheUnableThenTheOneWhoResigned() {
    Reading reading = resignedBy(n1, toN2, n1, n2, n3, unable);

    assertThat(Stream.of(n2, n3, unable, n1).map(self -> beforeTaking(reading, self)))
        .startsWith(Duration.ZERO)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void nobodyWaitsForANodeThatIsNotThere() {
    assertThat(beforeTaking(resignedBy(n1, toN2, n1, n3), n3)).isZero();
    assertThat(beforeTaking(resignedBy(n1, toN2, n1), n1)).isZero();
  }

  @Test
  void anUnableNodeDoesNotWaitForTheHolderThatItReplaces() {
    assertThat(Precedence.forTheAble(heldBy(n1, n1, unable), unable)).isZero();
    assertThat(Precedence.forTheAble(heldBy(n1, n1, n2, unable), unable)).isPositive();
  }

  @Test
  void theReasonTellsWhatBecameOfTheLastHolder() {
    assertThat(reason(fresh(n1))).isEqualTo("no node was leading");
    assertThat(reason(resignedBy(n1, toN2, n2))).isEqualTo("switchover");
    assertThat(reason(heldBy(n1, n1, n2))).isEqualTo("n1 stopped answering");
    assertThat(reason(lostBy(n1, n2))).isEqualTo("n1 stopped answering");
    assertThat(reason(heldBy(n1, node("n1", "again", true, 0)))).isEqualTo("n1 restarted");
  }
}
