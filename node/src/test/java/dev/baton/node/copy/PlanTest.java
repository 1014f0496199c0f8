package dev.baton.node.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.source.GtidSet;
import dev.baton.node.store.CopyLog;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanTest {
  private static final GtidSet SEEN = new GtidSet();

  @Test
  void progressNeverPassesAChunkThatIsUnfinished() {
    Plan plan = new Plan(new CopyLog.Progress(4, List.of("40"), false, ""));

    assertThat(plan.finish(chunk(6, List.of()), SEEN)).isEmpty();
    assertThat(plan.finish(chunk(4, List.of("50")), SEEN))
        .contains(new CopyLog.Progress(5, List.of("50"), false, ""));
    assertThat(plan.finish(chunk(5, List.of("60")), SEEN))
        .contains(new CopyLog.Progress(7, List.of(), true, ""));
  }

  private static Plan.Chunk chunk(long number, List<String> upper) {
    return new Plan.Chunk(number, new KeyRanges.Range(List.of(number + "0"), upper));
  }
}
