package dev.baton.node.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A node's configuration, as read.
 *
 * @param warnings whole sentences, for the log
 */
public record Configuration(Settings settings, List<String> warnings) {
  /**
   * Reads a YAML or {@code .properties} file.
   *
   * @param overrides each as {@code KEY=VALUE}; a later one wins
   * @throws ConfigurationException with every mistake
   */
  public static Configuration read(Path file, List<String> overrides) {
    return read(file, overrides, Host.current());
  }

  static Configuration read(Path file, List<String> overrides, Host host) {
    Values values = new Values(file, overrides, host);
    String name = NodeKeys.clusterName(values);
    NodeSettings node = NodeKeys.node(values, host);
    Optional<KeeperSettings> keeper = NodeKeys.keeper(values);
    SourceSettings source = ServerKeys.source(values);
    TargetSettings target = ServerKeys.target(values);
    StoreSettings ledger =
        ServerKeys.store(
            values,
            target.servers(),
            Key.LEDGER_URLS,
            Key.LEDGER_USER,
            Key.LEDGER_PASSWORD,
            Key.LEDGER_TABLE);
    StoreSettings history =
        ServerKeys.store(
            values,
            target.servers(),
            Key.HISTORY_URLS,
            Key.HISTORY_USER,
            Key.HISTORY_PASSWORD,
            Key.HISTORY_TABLE);
    if (ledger.table().equals(history.table())) {
      values.reject(Key.HISTORY_TABLE, "is the ledger's table too. Give each its own.");
    }
    Selection selection = SelectionKeys.selection(values);
    CopySettings copy = BufferKeys.copy(values);
    BufferSettings buffer = BufferKeys.buffer(values, copy, host.heapBytes());
    LogSettings log =
        new LogSettings(
            values.choice(Key.LOG_LEVEL, "trace", "debug", "info", "warn", "error"),
            values.choice(Key.LOG_FORMAT, "text", "json").equals("json"));
    Optional<Duration> verifyInterval = VerifyKeys.interval(values);
    values.findings().throwIfAny();
    return new Configuration(
        new Settings(
            name,
            node,
            keeper,
            source,
            target,
            ledger,
            history,
            selection,
            buffer,
            copy,
            verifyInterval,
            log),
        values.findings().warnings());
  }
}
