package dev.baton.node.run;

import dev.baton.node.batch.BinlogFeed;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The gauges. Those that describe the cluster are the truth only on the node that leads. */
final class Metrics {
  private Metrics() {}

  static void register(MeterRegistry meters, Parts parts, StatusReport report) {
    Supplier<Status> status =
        com.google.common.base.Suppliers.memoizeWithExpiration(
            report::status, Duration.ofMillis(200));
    gauge(
        meters,
        "baton.leader",
        "1 on the leader",
        () -> parts.coordinator().view().leading() ? 1 : 0);
    gauge(meters, "baton.epoch", "Rises with each change of leader", () -> status.get().getEpoch());
    gauge(
        meters,
        "baton.lag.seconds",
        "Age of the oldest change that is not in ClickHouse",
        () -> status.get().getPosition().getLagSeconds());
    gauge(
        meters,
        "baton.problems",
        "Problems that this node sees",
        () -> report.ownProblems().size());
    gauge(meters, "baton.nodes", "Live nodes", () -> status.get().getNodesCount());
    gauge(
        meters,
        "baton.replicas.healthy",
        "Replicas that could take inserts",
        () ->
            status.get().getReplicasList().stream()
                .filter(dev.baton.v1.Replica::getHealthy)
                .count());
    gauge(
        meters,
        "baton.batches.pending",
        "Recorded but not committed",
        () ->
            parts.coordinator().view().leading()
                ? parts.coordinator().view().ledger().pending().size()
                : 0);
    gauge(
        meters,
        "baton.queue.read.bytes",
        "Read but not encoded",
        () -> ofFeed(parts, BinlogFeed::readBytes));
    gauge(
        meters,
        "baton.queue.encoded.bytes",
        "Encoded but not committed",
        () -> ofFeed(parts, BinlogFeed::encodedBytes));
    for (Status.State state :
        List.of(
            Status.State.STARTING,
            Status.State.RUNNING,
            Status.State.PAUSED,
            Status.State.WAITING,
            Status.State.HALTED)) {
      gauge(
          meters,
          "baton.state",
          "On the leader, 1 for the cluster's state",
          () -> !status.get().getLeader().isEmpty() && status.get().getState() == state ? 1 : 0,
          "state",
          state.name());
    }
    for (Table.State state :
        List.of(Table.State.COPYING, Table.State.STREAMING, Table.State.HALTED)) {
      gauge(
          meters,
          "baton.tables",
          "Tables by state",
          () ->
              status.get().getTablesList().stream()
                  .filter(table -> table.getState() == state)
                  .count(),
          "state",
          state.name());
    }
    FunctionCounter.builder(
            "baton.values.adjusted",
            parts.adjustments(),
            adjustments -> (double) adjustments.total())
        .description("Dates that ClickHouse can't hold")
        .register(meters);
    new JvmMemoryMetrics().bindTo(meters);
    new ProcessorMetrics().bindTo(meters);
  }

  private static double ofFeed(Parts parts, ToDoubleFunction<BinlogFeed> reading) {
    return parts.feeds().current().map(reading::applyAsDouble).orElse(0.0);
  }

  private static void gauge(
      MeterRegistry meters,
      String name,
      String description,
      Supplier<Number> value,
      String... tags) {
    Gauge.builder(name, value).description(description).tags(tags).register(meters);
  }
}
