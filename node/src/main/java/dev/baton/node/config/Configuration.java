package dev.baton.node.config;

import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A node's configuration, as read.
 *
 * @param warnings whole sentences, for the log
 * @param digests of the values, by key
 */
public record Configuration(Settings settings, List<String> warnings, Map<String, String> digests) {
  /** These say which node of which cluster it is, or how a command gets to it. */
  private static final Pattern FIXED =
      Pattern.compile(
          "name|node\\.id|.*\\.table\\.name|(grpc|http)\\.port|bind\\.address|advertised\\.host|keeper\\.connect|api\\.token");

  /** The keys that another reading of the file gives other values. */
  public List<String> changesIn(Configuration next) {
    return Sets.union(digests.keySet(), next.digests.keySet()).stream()
        .filter(key -> !Objects.equals(digests.get(key), next.digests.get(key)))
        .sorted()
        .toList();
  }

  /** Whether only a new process can take up a change of this key. */
  public static boolean needsRestart(String key) {
    return FIXED.matcher(key).matches();
  }

  /** Without the digests, from which a password could be guessed. */
  @Override
  public String toString() {
    return settings + " " + warnings;
  }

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
    Servers replicas = target.servers();
    StoreSettings ledger =
        ConnectorKeys.ownsOffsets(values)
            ? StoreKeys.LEDGER.passedOver(values, replicas, "Baton only reads")
            : StoreKeys.LEDGER.read(values, replicas);
    StoreSettings history =
        ConnectorKeys.ownsHistory(values)
            ? StoreKeys.HISTORY.passedOver(values, replicas, "Baton leaves alone")
            : StoreKeys.HISTORY.read(values, replicas);
    ConnectorSettings connector =
        ConnectorKeys.read(
            values, StoreKeys.LEDGER.servers(values, replicas), StoreKeys.LEDGER.database(values));
    if (ledger.table().equals(history.table())) {
      values.reject(Key.HISTORY_TABLE, "is the ledger's table too. Give each its own.");
    }
    CaptureConfig capture = CaptureKeys.capture(values);
    SnapshotSettings snapshot = BufferKeys.snapshot(values);
    BufferSettings buffer = BufferKeys.buffer(values, snapshot, host.heapBytes());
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
            connector,
            capture,
            buffer,
            snapshot,
            verifyInterval,
            log),
        values.findings().warnings(),
        values.digests());
  }
}
