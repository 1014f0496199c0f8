package dev.baton.node.server;

import dev.baton.node.config.Settings;
import dev.baton.node.monitor.Meters;
import dev.baton.node.mysql.MySqlSource;
import io.micrometer.core.instrument.MeterRegistry;

/** One source's access to its MySQL, and to its own rows in ClickHouse. */
record SourceConnections(
    Settings settings, MySqlSource source, ClickHouseServices clickHouse, MeterRegistry meters) {
  static SourceConnections of(Settings settings, ClickHouseServers servers, Meters all) {
    MeterRegistry meters = Meters.of(settings.stream().source(), all.all());
    MySqlSource source = new MySqlSource(settings.source(), settings.capture()::captures);
    return new SourceConnections(settings, source, servers.serve(settings, source, meters), meters);
  }
}
