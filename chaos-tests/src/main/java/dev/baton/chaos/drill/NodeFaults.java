package dev.baton.chaos.drill;

import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Wire;
import dev.baton.v1.Status;
import dev.baton.v1.SwitchoverRequest;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;

/** Nodes that are stopped, killed, frozen or doubled. */
final class NodeFaults {
  private NodeFaults() {}

  static void switchover(Scene scene) {
    scene.depose(
        leader -> {
          scene.fault("a switchover, away from " + leader);
          askForSwitchover(leader);
        });
  }

  /** Over gRPC, since the command's own JVM would compete with the nodes for the processors. */
  private static void askForSwitchover(Node node) {
    try {
      node.call(api -> api.switchover(SwitchoverRequest.getDefaultInstance()));
    } catch (StatusRuntimeException e) {
      throw new Failure(node + " refused the switchover", e);
    }
  }

  static void stopLeader(Scene scene) {
    scene.depose(leader -> stop(scene, leader));
  }

  /** Takes the leader whenever it is still due, which makes for the most handovers. */
  static void rollingRestart(Scene scene) {
    List<Node> due = new ArrayList<>(scene.rig().nodes());
    while (!due.isEmpty()) {
      Node leader = scene.leader();
      Node next = due.contains(leader) ? leader : due.get(0);
      due.remove(next);
      stop(scene, next);
      scene.awaitFlow();
      scene.repair(next + " starts again");
      scene.settle();
    }
  }

  static void killLeader(Scene scene) {
    scene.depose(leader -> kill(scene, leader));
  }

  static void freezeLeader(Scene scene) {
    Node frozen = scene.leader();
    Hold insert = frozen.links().traps().holdRequest(Wire.STREAMED);
    scene.depose(
        leader -> {
          insert.await();
          scene.fault("SIGSTOP to " + leader + ", with an insert on its way");
          leader.freeze();
        });
    scene.repair(frozen + " wakes and its insert arrives, after its successor has written");
    insert.release();
    frozen.thaw();
  }

  static void killAll(Scene scene) {
    scene.depose(
        leader -> {
          scene.fault("SIGKILL to all nodes");
          // The leader goes last, so that no other has time to take over.
          scene.rig().nodes().stream().filter(node -> !node.equals(leader)).forEach(Node::kill);
          leader.kill();
          scene.repair("all start again");
          scene.rig().nodes().forEach(Node::start);
        });
  }

  static void restartAtOnce(Scene scene) {
    scene.depose(
        leader -> {
          kill(scene, leader);
          scene.repair(leader + " starts again at once, while its old session lives");
          leader.start();
        });
    scene.settle();
    scene.await("no report of a duplicate", status -> !reportsDuplicate(status));
  }

  static void duplicateId(Scene scene) {
    Node twin = scene.rig().cluster().addNode(scene.leader().id());
    scene.fault("a second node starts as " + twin);
    twin.start();
    scene.rig().monitor().watch(twin);
    scene.await("the problem DUPLICATE_NODE_ID", NodeFaults::reportsDuplicate);
    scene.awaitFlow();
    scene.repair("the second " + twin + " stops");
    twin.stop();
    scene.rig().monitor().forget(twin);
    scene.await("DUPLICATE_NODE_ID to clear", status -> !reportsDuplicate(status));
    scene.check(true, "status reported DUPLICATE_NODE_ID until the second node had gone");
  }

  static void kill(Scene scene, Node node) {
    scene.fault("SIGKILL to " + node);
    node.kill();
  }

  private static void stop(Scene scene, Node node) {
    scene.fault("SIGTERM to " + node);
    node.stop();
  }

  private static boolean reportsDuplicate(Status status) {
    return Scene.problems(status).contains("DUPLICATE_NODE_ID");
  }
}
