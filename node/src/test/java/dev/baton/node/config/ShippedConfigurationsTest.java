package dev.baton.node.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShippedConfigurationsTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "BATON_MYSQL_PASSWORD", "source",
          "BATON_CLICKHOUSE_PASSWORD", "target",
          "BATON_TOKEN", "token",
          "NODE", "baton-1");

  @ParameterizedTest
  @ValueSource(strings = {"baton.yaml", "compose/baton.yaml"})
  void readsWithoutAWarning(String file) {
    Host host = new Host(ENVIRONMENT, 1L << 30, () -> Optional.of("db1"));

    Configuration read = Configuration.read(Path.of("../deploy", file), List.of(), host);

    assertThat(read.warnings()).isEmpty();
    assertThat(read.settings().target().servers().urls()).hasSize(3);
    assertThat(read.settings().node().advertisedHost()).isIn("db1", "baton-1");
  }
}
