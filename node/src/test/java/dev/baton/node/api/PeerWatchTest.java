package dev.baton.node.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.node.api.FakeCluster.FakeNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PeerWatchTest {
  private final FakeCluster cluster = new FakeCluster();
  private final List<String> suspicions = new CopyOnWriteArrayList<>();
  private final PeerWatch watch =
      PeerWatch.start(
          FakeCluster.settings("me", 0, 0, "token"),
          "",
          cluster,
          (leader, why) -> suspicions.add(leader.id() + " " + why));

  @AfterEach
  void stop() throws IOException {
    watch.close();
    cluster.close();
  }

  @Test
  void aLeaderIsGoneForJustAsLongAsItsPortIsClosed() {
    FakeNode n1 = cluster.start("n1", "token");
    int port = n1.server.grpcPort();
    cluster.elect(n1.member);
    awaitCalm(Duration.ofSeconds(2));
    assertThat(suspicions).doesNotContain("n1 GONE");

    n1.server.close();
    await().until(() -> Collections.frequency(suspicions, "n1 GONE") >= 2);

    ApiServer back =
        ApiServer.start(FakeCluster.settings("n1", port, 0, "token"), n1.served(), n1.metrics);
    try (back) {
      awaitCalm(Duration.ofSeconds(1));
    }
  }

  @Test
  void followsTheSeatButNeverSuspectsItself() throws IOException {
    cluster.elect(cluster.dead("n1"));
    await().until(() -> suspicions.contains("n1 GONE"));
    cluster.elect(cluster.frozen("n2"));
    await().until(() -> Collections.frequency(suspicions, "n2 SILENT") >= 2);
    cluster.elect(cluster.dead("me"));
    awaitCalm(Duration.ofSeconds(1));
    assertThat(suspicions).containsOnly("n1 GONE", "n2 SILENT");
  }

  @Test
  void everyMemberIsWatchedButOnlyTheLeaderIsSuspected() throws IOException {
    FakeNode live = cluster.start("live", "token");
    int port = live.server.grpcPort();
    FakeNode unused = cluster.start("refusing", "another token");
    cluster.join(cluster.dead("dead"));
    cluster.join(cluster.frozen("frozen"));
    cluster.join(cluster.dead("me"));
    awaitAnswering(Map.of("live", true, "refusing", true, "dead", false, "frozen", false));

    live.server.close();
    awaitAnswering(Map.of("live", false, "refusing", true, "dead", false, "frozen", false));
    ApiServer back =
        ApiServer.start(
            FakeCluster.settings("live", port, 0, "token"), live.served(), live.metrics);
    try (back) {
      awaitAnswering(Map.of("live", true, "refusing", true, "dead", false, "frozen", false));
    }
    assertThat(suspicions).isEmpty();
  }

  private void awaitAnswering(Map<String, Boolean> expected) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(cluster.answering).isEqualTo(expected));
  }

  /** Waits for a stretch of that length without a new suspicion. */
  private void awaitCalm(Duration stretch) {
    int[] seen = {suspicions.size()};
    await()
        .atMost(Duration.ofSeconds(30))
        .during(stretch)
        .until(
            () -> {
              int before = seen[0];
              seen[0] = suspicions.size();
              return seen[0] == before;
            });
  }
}
