package dev.baton.node.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.baton.coordinator.election.NodeId;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpreadingTest {
  private static final List<NodeId> NODES =
      IntStream.rangeClosed(1, 5).mapToObj(n -> new NodeId("n" + n)).toList();

  @Test
  void fromAnyStartTheLeadersEndEvenAndNoSourceMovesTwice() {
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 500; round++) {
      List<NodeId> nodes = NODES.subList(0, random.nextInt(1, 6));
      Map<String, NodeId> leaders = new TreeMap<>();
      IntStream.range(0, random.nextInt(1, 20))
          .forEach(
              n ->
                  leaders.put(
                      "s" + n, nodes.get(random.nextInt(1 + random.nextInt(nodes.size())))));
      Map<String, Set<NodeId>> able = Maps.toMap(leaders.keySet(), unused -> Set.copyOf(nodes));
      Set<String> moved = new HashSet<>();
      for (var move = Spreading.next(leaders, able);
          move.isPresent();
          move = Spreading.next(leaders, able)) {
        assertThat(moved.add(move.get().source())).as("%s in round %d", move, round).isTrue();
        leaders.put(move.get().source(), move.get().to());
      }
      List<Integer> led =
          nodes.stream().map(node -> Collections.frequency(leaders.values(), node)).toList();
      assertThat(Collections.max(led) - Collections.min(led)).as("round %d", round).isLessThan(2);
    }
  }

  @Test
  void aSourceMovesOnlyToANodeThatReachesIt() {
    NodeId busy = NODES.get(0);
    NodeId idle = NODES.get(1);
    Map<String, NodeId> leaders = Map.of("eu", busy, "us", busy);
    assertThat(Spreading.next(leaders, Map.of("eu", Set.of(busy), "us", Set.of(busy, idle))))
        .contains(new Spreading.Move("us", busy, idle));
    assertThat(Spreading.next(leaders, Map.of("eu", Set.of(busy), "us", Set.of(busy)))).isEmpty();
  }
}
