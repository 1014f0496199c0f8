package dev.baton.node.server;

import dev.baton.node.clickhouse.store.TurnRow;
import dev.baton.node.monitor.SharedSettings;
import java.time.Duration;
import java.util.List;

/**
 * Keeps a node's view of the sources' turns up to date, and has them forget a source that no node
 * has any more.
 */
record TurnWatch(TurnRow turns, List<NodeComponents> sources) {
  private static final Duration WHILE_BUSY = Duration.ofMillis(40);
  private static final Duration WHILE_IDLE = Duration.ofMillis(200);

  Duration pause() {
    return turns.isBusy() ? WHILE_BUSY : WHILE_IDLE;
  }

  void round() {
    if (sources.stream().anyMatch(it -> it.coordinator().view().leading())) {
      turns.refresh();
      if (sources.stream().allMatch(it -> SharedSettings.agreeOnSources(it.roster()))) {
        turns.keepOnly(sources.get(0).settings().sources());
      }
    }
  }
}
