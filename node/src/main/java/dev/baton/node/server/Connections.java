package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.Meters;
import dev.baton.node.mysql.MySqlSource;
import java.util.Optional;

/** A node's access to MySQL and ClickHouse, before it has joined its cluster. */
record Connections(
    Settings settings, MySqlSource source, ClickHouseServices clickHouse, Meters meters)
    implements AutoCloseable {
  /**
   * Throws a {@link ProblemException} for what only a person can fix; servers that are merely down
   * are waited for.
   */
  static Connections open(Settings settings) throws InterruptedException {
    Meters meters = Meters.create();
    MySqlSource source = new MySqlSource(settings.source(), settings.capture()::captures);
    Connections connections =
        new Connections(
            settings, source, new ClickHouseServices(settings, source, meters.all()), meters);
    try {
      source.start();
      connections.clickHouse.start();
      settings
          .keeper()
          .ifPresent(keeper -> ElectionMembership.requireAccess(keeper, settings.name()));
      return connections;
    } catch (RuntimeException | InterruptedException e) {
      connections.close();
      throw e;
    }
  }

  /** Why a node with these could not lead now. */
  Optional<Problem> outage() {
    return source.outage().or(clickHouse::outage);
  }

  @Override
  public void close() {
    source.close();
    clickHouse.close();
  }
}
