package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Nodes without {@code keeper.connect} elect through the ledger's table. */
@ExtendWith(Servers.class)
@OneServer
class WithoutKeeperIT {
  @Test
  void threeNodesFindEachOtherAndTakeOverFromEachOther(Stack stack) {
    try (Scene scene = new Scene(stack, "keeperless", 3);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 10, 1)) {
      Cluster cluster = scene.cluster.unset("keeper.connect").start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();
      Node first = cluster.leader();
      Scene.switchTo(cluster.followers().get(0));
      writer.awaitMore(20);
      Node killed = cluster.leader();

      killed.kill();

      cluster.await(
          "the killed node to be down",
          status -> Cluster.liveNodes(status).size() == 2 && status.getNodesCount() == 3);
      writer.awaitMore(20);
      cluster.leader().stop();
      cluster.awaitProblem("NO_STANDBY");
      writer.stop();
      scene.requireEqual("orders", "payments");
      views.requireExactlyOnce();
      assertThat(first.log().text())
          .contains("In touch with the election's row keeperless/election");
      assertThat(cluster.links().keepers()).allMatch(keeper -> keeper.connections() == 0);
    }
  }

  @Test
  @Tag("long")
  void aNodeThatComesBackUnderAnotherIdLeadsAndMissesNoStandby(Stack stack) {
    try (Scene scene = new Scene(stack, "renamed", 1)) {
      scene.mysql("CREATE TABLE t (id INT PRIMARY KEY)");
      Node old = scene.cluster.unset("keeper.connect").start().leader();
      old.kill();
      Node renamed =
          scene.cluster.addNode("n2").set("grpc.port", Integer.toString(old.grpc().port()));
      renamed.start();
      scene.mysql("INSERT INTO t VALUES (1)");

      scene.requireEqual("t");
      scene.cluster.await("no problem", status -> status.getProblemsList().isEmpty());
      assertThat(renamed.log().text()).contains("n1 left a challenge unanswered");
    }
  }

  @Test
  @Tag("long")
  void aNodeExitsRatherThanFightOneThatElectsThroughKeeper(Stack stack) {
    try (Scene scene = new Scene(stack, "two_elections", 1);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 10, 1)) {
      Node first = scene.cluster.node("n1").set("keeper.connect", "");
      Cluster cluster = scene.cluster.expectError("EPOCH_TAKEN").start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();
      Await.until("the first node to write", () -> views.seen() > 0);

      cluster.addNode("n2").start();

      assertThat(first.awaitExit()).isEqualTo(1);
      assertThat(first.log().text().lines().filter(line -> line.contains(" ERROR ")))
          .singleElement()
          .asString()
          .contains("EPOCH_TAKEN", "n2", "keeper.connect");
      writer.stop();
      assertThat(scene.requireEqual("orders", "payments").getLeader()).isEqualTo("n2");
      views.requireExactlyOnce();
    }
  }
}
