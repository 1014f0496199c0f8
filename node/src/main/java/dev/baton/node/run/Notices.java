package dev.baton.node.run;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.clickhouse.ServerGroup;
import java.util.ArrayList;
import java.util.List;

/** What a leader can tell is amiss from the cluster's set-up alone. */
final class Notices {
  private Notices() {}

  static List<Problem> of(Parts parts) {
    List<Problem> notices = new ArrayList<>();
    SharedSettings.disagreement(parts.roster().members()).ifPresent(notices::add);
    ServerGroup targets = parts.clickHouse().targetServers;
    notices.addAll(targets.lackingTables());
    if (targets.lacksQuorum()) {
      notices.add(
          Problem.of(
              Code.NO_QUORUM,
              "replicated targets are written without a quorum, so the latest rows are lost with the replica that took them",
              "Use three replicas and acks: auto. Otherwise Baton repairs the tables after such a loss, but their views stay short."));
    }
    if (parts.feeds().committed().filter(now -> now.catalog().tables().isEmpty()).isPresent()) {
      notices.add(
          Problem.of(
              Code.NO_TABLES,
              "no table of the source is chosen",
              "Check database.include.list and table.include.list, and that Baton's user has SELECT on the tables."));
    }
    return notices;
  }
}
