package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.baton.chaos.stack.ReplicatedStack;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The drills that bring servers of their own, on correctness alone. */
@Tag("long")
class ReplicationDrillsIT {
  @Test
  void replicatedClickHouse() {
    ReplicatedStack.obstacle().ifPresent(why -> abort(why));
    requireCorrect(new ReplicatedClickHouse());
  }

  @Test
  void sourcePromoted() {
    assumeFalse("docker".equals(System.getenv("BATON_STACK")), "It needs the native stack");
    requireCorrect(new SourcePromoted());
  }

  private static void requireCorrect(Drill drill) {
    try (Site site = Site.untimed()) {
      Result result = site.run(drill);
      assertThat(result.isCorrect()).as("%s", result.findings()).isTrue();
    }
  }
}
