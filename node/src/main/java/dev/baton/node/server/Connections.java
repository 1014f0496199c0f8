package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.Meters;
import dev.baton.node.util.LogScope;
import dev.baton.node.util.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A node's access to MySQL and ClickHouse, before it has joined its cluster. */
record Connections(List<SourceConnections> sources, ClickHouseServers clickHouse, Meters meters)
    implements AutoCloseable {
  /**
   * Throws a {@link ProblemException} for what only a person can fix; servers that are merely down
   * are waited for. So is a source that refuses Baton, unless all do.
   */
  static Connections open(Configuration configuration) throws InterruptedException {
    Settings settings = configuration.settings();
    Meters meters = Meters.create();
    ClickHouseServers clickHouse = new ClickHouseServers(settings);
    List<SourceConnections> sources = new ArrayList<>();
    for (Settings source : configuration.sources()) {
      LogScope.run(
          source.stream().source(),
          () -> sources.add(SourceConnections.of(source, clickHouse, meters)));
    }
    Connections connections = new Connections(List.copyOf(sources), clickHouse, meters);
    try {
      connections.startSources();
      clickHouse.start();
      settings
          .keeper()
          .ifPresent(keeper -> ElectionMembership.requireAccess(keeper, settings.name()));
      return connections;
    } catch (RuntimeException | InterruptedException e) {
      connections.close();
      throw e;
    }
  }

  @Override
  public void close() {
    sources.forEach(it -> it.source().close());
    clickHouse.close();
  }

  /** All at once, since each may take seconds to find its servers down. */
  private void startSources() {
    List<Problem> refusals =
        sources.stream()
            .map(
                it ->
                    CompletableFuture.supplyAsync(
                        it.source()::start,
                        work ->
                            LogScope.run(
                                it.settings().stream().source(),
                                () -> Threads.start("start", work))))
            .toList()
            .stream()
            .flatMap(it -> it.join().stream())
            .toList();
    if (refusals.size() == sources.size()) {
      throw new ProblemException(refusals.get(0));
    }
  }
}
