package dev.baton.coordinator.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LivenessTest {
  private static final Member N1 = Readings.node("n1").member();
  private static final Member N2 = Readings.node("n2").member();

  private Duration now = Duration.ofSeconds(100);
  private final Liveness liveness = new Liveness(N1, () -> now);

  @Test
  void aNodeIsDownFromItsSilenceUntilAnHourAfterItWasLastSeen() {
    List<Registration> registered = List.of(registration(N2, 98));
    liveness.read(List.of(N1, N2), registered);
    liveness.setAnswering(N2.id(), true);
    now = now.plusSeconds(2);
    assertThat(nodes()).containsExactly("n1", "n2");

    liveness.setAnswering(N2.id(), false);
    assertThat(nodes()).containsExactly("n1", "n2 down for 2");
    assertThat(liveness.nodes().get(1).able()).isFalse();

    liveness.read(List.of(N1), registered);
    now = Duration.ofSeconds(3699);
    assertThat(nodes()).containsExactly("n1", "n2 down for 3599");
    now = now.plusSeconds(1);
    assertThat(nodes()).containsExactly("n1");
    assertThat(liveness.hasHadFollowers()).isTrue();
  }

  @Test
  void aNodeThatWasNeverHeardWasLastSeenWhenItRenewedItsRegistration() {
    liveness.read(List.of(N1), List.of(registration(N2, -500)));
    assertThat(nodes()).containsExactly("n1", "n2 down for 600");
  }

  @Test
  void aNodeThatReturnsIsDownUntilItAnswers() {
    liveness.read(List.of(N1, N2), List.of(registration(N2, 90)));
    liveness.setAnswering(N2.id(), false);
    liveness.read(List.of(N1, N2), List.of(registration(N2, 100)));
    assertThat(nodes()).containsExactly("n1", "n2 down for 0");
    liveness.setAnswering(N2.id(), true);
    assertThat(nodes()).containsExactly("n1", "n2");
  }

  @Test
  void aNodeThatWasStoppedLeavesNoTraceButThatThereWereFollowers() {
    liveness.read(List.of(N1, N2), List.of(registration(N2, 100)));
    assertThat(liveness.hasHadFollowers()).as("it may be this node's killed predecessor").isFalse();
    liveness.setAnswering(N2.id(), true);
    liveness.setAnswering(N2.id(), false);
    liveness.read(List.of(N1), List.of());
    assertThat(nodes()).containsExactly("n1");
    assertThat(liveness.hasHadFollowers()).isTrue();

    liveness.read(List.of(N1, N2), List.of(registration(N2, 100)));
    assertThat(nodes()).containsExactly("n1", "n2");
  }

  @Test
  void aSilentNodeOfAnEarlierReleaseIsDownWhileItsSessionLasts() {
    liveness.read(List.of(N1, N2), List.of());
    now = now.plusSeconds(3);
    liveness.setAnswering(N2.id(), false);
    liveness.read(List.of(N1, N2), List.of());
    assertThat(nodes()).containsExactly("n1", "n2 down for 3");
  }

  private static Registration registration(Member member, long renewedAt) {
    return new Registration(member.id(), member.address(), "", Duration.ofSeconds(renewedAt));
  }

  private List<String> nodes() {
    return liveness.nodes().stream()
        .map(
            node ->
                node.id() + node.downFor().map(ago -> " down for " + ago.toSeconds()).orElse(""))
        .toList();
  }
}
