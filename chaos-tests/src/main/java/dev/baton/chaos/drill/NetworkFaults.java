package dev.baton.chaos.drill;

import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Proxy;
import dev.baton.chaos.proxy.TcpProxy;
import java.time.Duration;

/** Links of the leader that break, while it and all servers live. */
final class NetworkFaults {
  private NetworkFaults() {}

  static void isolateLeader(Scene scene) {
    scene.depose(
        leader -> {
          scene.fault("every link to and from " + leader + " falls silent");
          scene.rig().gate(leader).freeze();
          leader.links().all().forEach(Proxy::freeze);
        });
    scene.repair("the links deliver what they held");
  }

  static void isolateFollowers(Scene scene) {
    Node leader = scene.leader();
    TcpProxy gate = scene.rig().gate(leader);
    int dialled = gate.connections();
    scene.fault("the followers' links to " + leader + " fall silent");
    gate.freeze();
    Await.until("a follower to notice, and dial again", () -> gate.connections() > dialled);
    scene.hold(Duration.ofSeconds(2));
    scene.fault("the links are cut, and new ones refused");
    gate.refuse();
    scene.hold(Duration.ofSeconds(4));
    scene.awaitFlow();
    scene.repair("the links are back");
  }

  static void leaderLosesMySql(Scene scene) {
    scene.depose(
        leader -> {
          scene.fault(leader + " alone can't reach MySQL");
          leader.links().mysql().refuse();
        });
    scene.repair("the link is back");
  }

  static void leaderLosesClickHouse(Scene scene) {
    scene.depose(
        leader -> {
          scene.fault(leader + " alone can't reach any replica");
          leader.links().replicas().forEach(Proxy::refuse);
        });
    scene.repair("the links are back");
  }
}
