package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The drills that bring servers of their own, on correctness alone. */
@Tag("long")
class ReplicationDrillsIT {
  @Test
  void lostReplica() {
    Servers.require(NativeStack.hasReplicas(), Stack.WITHOUT_REPLICAS);
    requireCorrect(new LostReplica());
  }

  @Test
  void sourcePromoted() {
    assumeFalse("docker".equals(System.getenv("BATON_STACK")), "It needs the native stack");
    requireCorrect(new SourcePromoted());
  }

  @Test
  void sourcesAndShards() {
    Servers.require(NativeStack.hasReplicas(), Stack.WITHOUT_REPLICAS);
    requireCorrect(new SourcesAndShards());
  }

  private static void requireCorrect(Drill drill) {
    try (Site site = Site.untimed()) {
      Result result = site.run(drill);
      assertThat(result.isCorrect()).as("%s", result.findings()).isTrue();
    }
  }
}
