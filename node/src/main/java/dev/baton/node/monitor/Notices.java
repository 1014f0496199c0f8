package dev.baton.node.monitor;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.config.CaptureConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the problems that a node can tell from the cluster's set-up alone. */
final class Notices {
  private Notices() {}

  /** Such nodes reach themselves in the place of the leader, so each of them must say it. */
  static Optional<Problem> sharedAddress(List<Member> members) {
    return members.stream()
        .collect(
            groupingBy(
                Member::address,
                TreeMap::new,
                mapping(member -> member.id().value(), toCollection(TreeSet::new))))
        .entrySet()
        .stream()
        .filter(address -> address.getValue().size() > 1)
        .findFirst()
        .map(
            address ->
                Problem.of(
                    Code.DUPLICATE_ADDRESS,
                    "the nodes %s all advertise %s, so they can't reach each other, and a failover is slow"
                        .formatted(address.getValue(), address.getKey()),
                    "Set bind.address to 0.0.0.0 with an api.token, and advertised.host if the machines don't know each other's names."));
  }

  /** For the leader. */
  static List<Problem> of(MonitoredNode components) {
    List<Problem> notices = new ArrayList<>();
    SharedSettings.disagreement(components.roster().members()).ifPresent(notices::add);
    if (components.roster().hasHadFollowers()) {
      NodeStatuses.noStandby(components.roster().nodes(), components.self())
          .ifPresent(notices::add);
    }
    ServerGroup targets = components.targetServers();
    notices.addAll(components.pipeline().ddlService().problems());
    components
        .committed()
        .flatMap(now -> components.pipeline().shardAdvice(now.catalog()).obstacle())
        .ifPresent(notices::add);
    targets.replicas().all().forEach(address -> notices.addAll(targets.hiddenFaults(address)));
    if (targets.reachableShards().stream().anyMatch(ServerGroup::lacksQuorum)) {
      notices.add(ServerGroup.NO_QUORUM);
    }
    if (components.committed().filter(now -> now.catalog().tables().isEmpty()).isPresent()) {
      notices.add(CaptureConfig.NO_TABLES);
    }
    return notices;
  }
}
