package dev.baton.node.server;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.store.StatusTable;
import dev.baton.node.config.StreamName;
import dev.baton.node.monitor.SharedSettings;
import dev.baton.node.monitor.StatusReport;
import dev.baton.node.util.Deadline;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the status in ClickHouse up to date while this node leads. */
final class StatusPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(StatusPublisher.class);

  private final StatusReport report;
  private final NodeComponents components;
  private final StatusTable table;
  private final ReentrantLock writing = new ReentrantLock();
  private List<Object> written = List.of();
  private Deadline renewal = Deadline.now();
  private boolean hasForgotten;

  StatusPublisher(StatusReport report, NodeComponents components, StatusTable table) {
    this.report = report;
    this.components = components;
    this.table = table;
  }

  /** None unless it leads. */
  List<Table> tables() {
    return status().map(Status::getTablesList).orElse(List.of());
  }

  void round() throws InterruptedException {
    writing.lockInterruptibly();
    try {
      Status status = status().orElse(null);
      if (status != null && (renewal.hasPassed() || !gist(status).equals(written))) {
        table.write(status);
        written = gist(status);
        renewal = Deadline.after(StatusTable.RENEWAL);
        forgetRemovedSources();
      }
    } finally {
      writing.unlock();
    }
  }

  /** Before a command's answer, so that SQL then says what the command did. */
  void publishIfChanged() throws InterruptedException {
    try {
      round();
    } catch (ProblemException e) {
      LOG.debug("The status is written later: {}", e.getMessage());
    }
  }

  /** Only once no node writes their rows any more. */
  private void forgetRemovedSources() {
    if (!hasForgotten && SharedSettings.agreeOnSources(components.roster())) {
      String cluster = components.settings().stream().cluster();
      List<String> sources = components.settings().sources();
      table.keepOnly(
          cluster,
          (sources.isEmpty() ? List.of("") : sources)
              .stream().map(it -> new StreamName(cluster, it)).toList());
      hasForgotten = true;
    }
  }

  private Optional<Status> status() {
    return components
        .feeds()
        .committed()
        .map(leading -> report.status())
        .filter(it -> !it.getLeader().isEmpty());
  }

  /** What is worth a write of its own. Lags count in whole seconds. */
  private static List<Object> gist(Status status) {
    return List.of(
        status.getEpoch(),
        status.getState(),
        status.getSource(),
        (long) status.getPosition().getLagSeconds(),
        status.getProblemsList().stream().map(it -> it.getCode()).toList(),
        status.getTablesList().stream()
            .map(it -> List.of(it.getName(), it.getState(), (long) it.getLagSeconds()))
            .toList());
  }
}
