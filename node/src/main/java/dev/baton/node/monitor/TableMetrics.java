package dev.baton.node.monitor;

import dev.baton.coordinator.table.TableId;
import dev.baton.v1.Table;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The meters that have a table's name as a label. Only the leader has them. */
public final class TableMetrics {
  private final MeterRegistry meters;
  private final MultiGauge lags;
  private final MultiGauge states;
  private final Map<String, Counter> rows = new ConcurrentHashMap<>();
  private volatile Map<String, Table> tables = Map.of();

  public TableMetrics(MeterRegistry meters) {
    this.meters = meters;
    this.lags =
        MultiGauge.builder("baton.table.behind.seconds")
            .description("Age of the oldest change that a table's target lacks")
            .register(meters);
    this.states =
        MultiGauge.builder("baton.table.state")
            .description("1 for a table's state")
            .register(meters);
  }

  public void addRows(TableId target, long count) {
    rows.computeIfAbsent(
            target.toString(),
            name ->
                Counter.builder("baton.target.rows")
                    .description("Streamed rows that this node committed for a target")
                    .tag("target", name)
                    .register(meters))
        .increment((double) count);
  }

  /** Called often, with the tables as the status has them. The meters of all others go. */
  public void show(List<Table> now) {
    Map<String, Table> byName = new HashMap<>();
    now.forEach(table -> byName.put(table.getName(), table));
    tables = byName;
    lags.register(
        byName.keySet().stream()
            .<MultiGauge.Row<?>>map(
                name -> MultiGauge.Row.of(Tags.of("table", name), () -> lagOf(name)))
            .toList());
    states.register(
        byName.values().stream()
            .<MultiGauge.Row<?>>map(
                it ->
                    MultiGauge.Row.of(
                        Tags.of("table", it.getName(), "state", it.getState().name()), 1))
            .toList());
    Set<String> targets = now.stream().map(Table::getTarget).collect(Collectors.toSet());
    for (String name : List.copyOf(rows.keySet())) {
      if (!now.isEmpty()
          && !targets.contains(name)
          && !targets.contains(name.replaceFirst("__changes$", ""))) {
        Optional.ofNullable(rows.remove(name)).ifPresent(meters::remove);
      }
    }
  }

  private double lagOf(String table) {
    return tables.getOrDefault(table, Table.getDefaultInstance()).getLagSeconds();
  }
}
