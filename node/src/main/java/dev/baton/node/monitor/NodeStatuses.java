package dev.baton.node.monitor;

import com.google.protobuf.util.Timestamps;
import dev.baton.coordinator.election.KnownNode;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.v1.Node;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Each node's role, as the status shows it, and whether the leader has a standby. */
final class NodeStatuses {
  private NodeStatuses() {}

  static List<Node> of(List<KnownNode> nodes, Optional<NodeId> leader, Instant now) {
    return nodes.stream()
        .map(node -> of(node, leader.equals(Optional.of(node.id())), now))
        .toList();
  }

  private static Node of(KnownNode node, boolean leads, Instant now) {
    Node.Builder shown =
        Node.newBuilder()
            .setId(node.id().value())
            .setAddress(node.address())
            .setPageUrl(node.pageUrl())
            .setUnready(!node.able())
            .setRole(
                node.isDown() ? Node.Role.DOWN : leads ? Node.Role.LEADER : Node.Role.FOLLOWER);
    node.downFor()
        .ifPresent(
            ago -> shown.setLastSeen(Timestamps.fromSeconds(now.minus(ago).getEpochSecond())));
    return shown.build();
  }

  /** For the leader of a cluster that has had followers. */
  static Optional<Problem> noStandby(List<KnownNode> nodes, NodeId leader) {
    List<KnownNode> others = nodes.stream().filter(node -> !node.id().equals(leader)).toList();
    if (!others.stream().allMatch(KnownNode::isDown)) {
      return Optional.empty();
    }
    String message = "no follower is left to take over from " + leader;
    if (others.isEmpty()) {
      return Optional.of(
          Problem.of(
              Code.NO_STANDBY,
              message,
              "Start another node. To run just one from now on, see NO_STANDBY in docs/problems.md."));
    }
    String down = others.stream().map(node -> node.id().value()).collect(Collectors.joining(", "));
    return Optional.of(
        Problem.of(
            Code.NO_STANDBY,
            "%s: %s %s down".formatted(message, down, others.size() == 1 ? "is" : "are"),
            "Start a node. If one runs, check that it reaches Keeper, and that the leader reaches its gRPC address."));
  }
}
