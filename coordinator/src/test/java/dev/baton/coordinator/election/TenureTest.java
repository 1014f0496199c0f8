package dev.baton.coordinator.election;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TenureTest {
  private final Handover note = new Handover(Optional.empty(), "asked to");
  private final Tenure tenure = new Tenure();
  private final News news = new News();

  @BeforeEach
  void stand() {
    tenure.stand(news);
  }

  @Test
  void tellsOfChangesOnly() {
    tenure.unseated("a");
    tenure.seated("b");
    tenure.seated("c");
    tenure.unseated("d");
    tenure.unseated("e");

    assertThat(news.heard).containsExactly("elected: b", "deposed: d");
  }

  @Test
  void isSilentBetweenAResignationAndTheNextElection() {
    tenure.seated("first");
    tenure.resign(note);
    tenure.seated("a reading from before the resignation");
    tenure.resigned();
    tenure.unseated("the successor");
    tenure.seated("again");

    assertThat(news.heard).containsExactly("elected: first", "elected: again");
  }

  @Test
  void onlyAHolderResigns() {
    tenure.resign(note);

    assertThat(tenure.resignation()).isEmpty();
  }

  @Test
  void aClosedNodeIsNeverElectedAndKeepsItsFirstReason() {
    tenure.seated("first");
    tenure.resign(note);
    tenure.close(new Handover(Optional.empty(), "shut down"));
    tenure.resigned();
    tenure.seated("late");

    assertThat(news.heard).containsExactly("elected: first");
    assertThat(tenure.resignation()).contains(note);
  }
}
