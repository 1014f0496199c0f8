package dev.baton.node.server;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.role.View;
import dev.baton.node.monitor.MonitoredNode;
import dev.baton.node.monitor.ProblemLog;
import dev.baton.node.monitor.StatusReport;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples this node's lag and rates, logs changes of its status, and has it step down if it can't
 * lead.
 */
final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);

  /** Longer than it takes all nodes to notice an outage that they share, or its end. */
  private static final Duration HAND_OVER = Duration.ofSeconds(3);

  private final NodeComponents components;
  private final MonitoredNode monitored;
  private final Standby standby;
  private final StatusReport report;
  private final ProblemLog problemLog =
      new ProblemLog(problem -> LOG.warn("{}", problem), key -> LOG.info("Over: {}", key));
  private @Nullable Replica replica;
  private Deadline handOver = Deadline.after(HAND_OVER);

  Supervisor(
      NodeComponents components, MonitoredNode monitored, Standby standby, StatusReport report) {
    this.monitored = monitored;
    this.standby = standby;
    this.components = components;
    this.report = report;
  }

  /** Never blocks. */
  void round() {
    MySqlSource source = components.source();
    monitored
        .lag()
        .sample(
            source.lastBest(source.empty()).map(MySqlSource.Choice::state),
            source.outage().isPresent());
    monitored.rates().sample();
    Optional<String> whyIneligible = whyIneligible();
    components.roster().setAble(whyIneligible.isEmpty());
    stepDownIfIneligible(whyIneligible);
    log();
  }

  /** Why this node could not lead. */
  private Optional<String> whyIneligible() {
    if (standby.isFormatTooNew()) {
      return Optional.of("is too old for the ledger");
    }
    if (!components.clickHouse().servers.isReached()) {
      return Optional.of("lost ClickHouse");
    }
    return components.source().outage().map(why -> "lost MySQL");
  }

  private void stepDownIfIneligible(Optional<String> whyIneligible) {
    View.Standing standing = components.coordinator().view().standing();
    boolean seated = standing == View.Standing.LEADER || standing == View.Standing.CANDIDATE;
    Optional<NodeId> better =
        components.roster().members().stream()
            .filter(Member::able)
            .map(Member::id)
            .filter(id -> !id.equals(components.self()))
            .findFirst();
    if (whyIneligible.isEmpty() || !seated || better.isEmpty() || !components.roster().current()) {
      handOver = Deadline.after(HAND_OVER);
    } else if (handOver.hasPassed()) {
      handOver = Deadline.after(HAND_OVER);
      CompletableFuture<Void> unused =
          components.coordinator().stepDown(better, components.self() + " " + whyIneligible.get());
    }
  }

  private void log() {
    List<Problem> problems = report.ownProblems();
    boolean leading = components.coordinator().view().leading();
    problemLog.update(problems, leading);
    Replicas replicas = components.clickHouse().targetServers.replicas();
    Replica active = replicas.active().orElse(replica);
    if (leading
        && replica != null
        && !replica.equals(active)
        && StatusReport.stopping(problems).isEmpty()) {
      LOG.info(
          "Inserts move to {}{}",
          active,
          replicas.fault(replica).map(why -> ": " + why.message()).orElse(""));
    }
    replica = active;
  }
}
