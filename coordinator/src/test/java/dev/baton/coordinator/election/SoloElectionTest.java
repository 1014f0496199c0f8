package dev.baton.coordinator.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class SoloElectionTest {
  @Test
  void isElectedOnStandingAndAgainOnResigning() {
    Member self = Readings.node("n1").member();
    SoloElection election = new SoloElection(self);
    News news = new News();
    assertThat(election.seated()).isEmpty();

    election.stand(news);
    election.resign(Optional.empty(), "fenced");
    election.setAble(false);

    assertThat(news.heard).containsExactly("elected: no node was leading", "elected: fenced");
    assertThat(election.seated()).contains(self.withAble(false));
  }
}
