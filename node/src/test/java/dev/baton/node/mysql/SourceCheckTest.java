package dev.baton.node.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SourceCheckTest {
  @Test
  void aReplicaIsAskedForItsSettingsUnderTheNamesOfItsRelease() {
    assertThat(
            SourceCheck.wrong(
                Map.of(
                    "log_slave_updates",
                    "OFF",
                    "slave_parallel_workers",
                    "4",
                    "slave_preserve_commit_order",
                    "OFF"),
                true))
        .isEqualTo(Map.of("log_slave_updates", "ON", "slave_preserve_commit_order", "ON"));
    assertThat(
            SourceCheck.wrong(
                Map.of("log_slave_updates", "OFF", "log_replica_updates", "OFF"), true))
        .isEqualTo(Map.of("log_replica_updates", "ON"));
  }

  @Test
  void oneApplierKeepsTheOrderByItself() {
    assertThat(
            SourceCheck.wrong(
                Map.of("slave_parallel_workers", "0", "slave_preserve_commit_order", "OFF"), true))
        .isEmpty();
  }

  @Test
  void gtidsAreNotNeededButRowsAre() {
    assertThat(SourceCheck.wrong(Map.of("gtid_mode", "OFF", "binlog_format", "MIXED"), false))
        .isEqualTo(Map.of("binlog_format", "ROW"));
  }
}
