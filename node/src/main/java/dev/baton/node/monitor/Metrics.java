package dev.baton.node.monitor;

import com.google.common.base.Suppliers;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.role.View;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.v1.Node;
import dev.baton.v1.Replica;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The gauges. Those that describe the cluster are the truth only on the node that leads. */
public final class Metrics {
  /** One scrape reads many gauges. */
  private static final Duration KEPT = Duration.ofMillis(200);

  private final MeterRegistry meters;
  private final MonitoredNode components;
  private final Supplier<Status> status;
  private final Supplier<List<Problem>> problems;

  private Metrics(MeterRegistry meters, MonitoredNode components, StatusReport report) {
    this.meters = meters;
    this.components = components;
    this.status = Suppliers.memoizeWithExpiration(report::status, KEPT);
    this.problems = Suppliers.memoizeWithExpiration(report::ownProblems, KEPT);
  }

  public static void register(MeterRegistry meters, MonitoredNode components, StatusReport report) {
    Metrics metrics = new Metrics(meters, components, report);
    metrics.cluster();
    metrics.replicas();
    metrics.tables();
    metrics.problems();
    metrics.stream();
  }

  /** Gives what stops them listening to the JVM. */
  public static Runnable registerProcess(MeterRegistry meters) {
    new JvmMemoryMetrics().bindTo(meters);
    JvmGcMetrics collections = new JvmGcMetrics();
    collections.bindTo(meters);
    new ProcessorMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    return collections::close;
  }

  private void cluster() {
    gauge("baton.leader", "1 on the leader", () -> view().leading() ? 1 : 0);
    gauge("baton.epoch", "Rises with each change of leader", () -> status.get().getEpoch());
    gauge(
        "baton.nodes",
        "Live nodes",
        () -> count(status.get().getNodesList(), node -> node.getRole() != Node.Role.DOWN));
    gauge(
        "baton.nodes.down",
        "Nodes that have stopped answering in the last hour",
        () -> count(status.get().getNodesList(), node -> node.getRole() == Node.Role.DOWN));
    gauge(
        "baton.nodes.ready",
        "Live nodes that lead or could take over",
        () -> count(status.get().getNodesList(), node -> !node.getUnready()));
    for (Status.State state :
        List.of(
            Status.State.STARTING,
            Status.State.RUNNING,
            Status.State.PAUSED,
            Status.State.WAITING,
            Status.State.HALTED)) {
      gauge(
          "baton.state",
          "On the leader, 1 for the cluster's state",
          () -> !status.get().getLeader().isEmpty() && status.get().getState() == state ? 1 : 0,
          "state",
          state.name());
    }
  }

  private void replicas() {
    gauge("baton.replicas", "Replicas in the configuration", () -> status.get().getReplicasCount());
    gauge(
        "baton.replicas.healthy",
        "Replicas that could take inserts",
        () -> count(status.get().getReplicasList(), Replica::getHealthy));
    gauge(
        "baton.replica.lag.seconds",
        "The greatest lag of any replica",
        () ->
            status.get().getReplicasList().stream()
                .mapToDouble(Replica::getLagSeconds)
                .max()
                .orElse(0));
  }

  private void tables() {
    for (Table.State state :
        List.of(
            Table.State.COPYING,
            Table.State.STREAMING,
            Table.State.CATCHING_UP,
            Table.State.PAUSED,
            Table.State.WAITING,
            Table.State.HALTED)) {
      gauge(
          "baton.tables",
          "Tables by state",
          () -> count(status.get().getTablesList(), table -> table.getState() == state),
          "state",
          state.name());
    }
    gauge(
        "baton.table.lag.seconds",
        "The greatest lag of any table",
        () ->
            status.get().getTablesList().stream()
                .mapToDouble(Table::getLagSeconds)
                .max()
                .orElse(0));
    gauge(
        "baton.copy.rows.left",
        "Rows that the snapshots have yet to read, by MySQL's estimate",
        () ->
            status.get().getTablesList().stream()
                .map(Table::getProgress)
                .mapToLong(snapshot -> snapshot.getRowsEstimated() - snapshot.getRowsDone())
                .sum());
    FunctionCounter.builder(
            "baton.values.adjusted",
            components.pipeline().adjustments(),
            adjustments -> (double) adjustments.total())
        .description("Dates that ClickHouse can't hold")
        .register(meters);
  }

  private void problems() {
    gauge("baton.problems", "Problems that this node sees", () -> problems.get().size());
    for (Code code : Code.values()) {
      for (Code.Severity severity : EnumSet.of(code.severity(), code.severity().ofOneTable())) {
        gauge(
            "baton.problem",
            "Problems that this node sees, by code",
            () ->
                count(
                    problems.get(),
                    problem -> problem.code() == code && problem.severity() == severity),
            "code",
            code.name(),
            "severity",
            severity.name());
      }
    }
  }

  private void stream() {
    gauge(
        "baton.lag.seconds",
        "Age of the oldest change that is not in ClickHouse",
        () -> status.get().getPosition().getLagSeconds());
    gauge(
        "baton.batches.pending",
        "Recorded but not committed",
        () -> view().leading() ? view().ledger().pending().size() : 0);
    gauge("baton.queue.read.bytes", "Read but not encoded", () -> ofFeed(BinlogFeed::readBytes));
    gauge(
        "baton.queue.encoded.bytes",
        "Encoded but not committed",
        () -> ofFeed(BinlogFeed::encodedBytes));
  }

  private View view() {
    return components.coordinator().view();
  }

  private double ofFeed(ToDoubleFunction<BinlogFeed> reading) {
    return components.feed().map(reading::applyAsDouble).orElse(0.0);
  }

  private static <T> long count(List<T> items, Predicate<T> counted) {
    return items.stream().filter(counted).count();
  }

  private void gauge(String name, String description, Supplier<Number> value, String... tags) {
    Gauge.builder(name, value).description(description).tags(tags).register(meters);
  }
}
