package dev.baton.node.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.node.config.TargetSettings.Acks;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuorumTest {
  @Test
  void autoIsAMajorityFromThreeReplicasUp() {
    assertThat(forOneToFiveReplicas(Acks.AUTO)).containsExactly(1, 1, 2, 3, 3);
  }

  @Test
  void theOtherLevelsHoldForAnyNumber() {
    assertThat(forOneToFiveReplicas(Acks.ONE)).containsExactly(1, 1, 1, 1, 1);
    assertThat(forOneToFiveReplicas(Acks.QUORUM)).containsExactly(1, 2, 2, 3, 3);
    assertThat(forOneToFiveReplicas(Acks.ALL)).containsExactly(1, 2, 3, 4, 5);
  }

  private static List<Integer> forOneToFiveReplicas(Acks acks) {
    return IntStream.rangeClosed(1, 5).mapToObj(replicas -> Quorum.of(acks, replicas)).toList();
  }
}
