package dev.baton.node.config;

import com.google.common.collect.Sets;
import dev.baton.node.util.Heap;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A node's configuration, as read.
 *
 * @param sources the settings of each source, sorted by name; one in a file without {@code sources}
 * @param warnings whole sentences, for the log
 * @param digests of the values, by key
 */
public record Configuration(
    List<Settings> sources, List<String> warnings, Map<String, String> digests) {
  /** These say which node of which cluster it is, or how a command gets to it. */
  private static final Pattern FIXED =
      Pattern.compile(
          "name|node\\.id|.*\\.table\\.name|(grpc|http)\\.port|bind\\.address|advertised\\.host|keeper\\.connect|api\\.token");

  /** Those of the first source, which for all but MySQL and what is captured are every source's. */
  public Settings settings() {
    return sources.get(0);
  }

  /**
   * With one source alone; with all if the name is empty.
   *
   * @throws ConfigurationException if there is no such source
   */
  public Configuration only(String source) {
    List<Settings> chosen =
        sources.stream()
            .filter(it -> source.isEmpty() || it.stream().source().equals(source))
            .toList();
    if (chosen.isEmpty()) {
      throw new ConfigurationException(
          settings().sources().isEmpty()
              ? "The file has no sources. Leave --source out."
              : "The file has no such source. Choose from %s."
                  .formatted(String.join(", ", settings().sources())));
    }
    return new Configuration(chosen, warnings, digests);
  }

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
    return sources + " " + warnings;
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
    List<String> names = values.sources();
    SnapshotSettings snapshot = BufferKeys.snapshot(values);
    BufferSettings buffer =
        BufferKeys.buffer(values, snapshot, Heap.shareOf(host.heapBytes(), names.size()));
    LogSettings log =
        new LogSettings(
            values.choice(Key.LOG_LEVEL, "trace", "debug", "info", "warn", "error"),
            values.choice(Key.LOG_FORMAT, "text", "json").equals("json"));
    Optional<Duration> verifyInterval = VerifyKeys.interval(values);
    List<Settings> sources = new ArrayList<>();
    for (String source : names.isEmpty() ? List.of("") : names) {
      Values own = values.of(source);
      Settings settings =
          new Settings(
              new StreamName(name, source),
              names,
              node,
              keeper,
              ServerKeys.source(own),
              target,
              ledger,
              history,
              connector,
              CaptureKeys.capture(own),
              buffer,
              snapshot,
              verifyInterval,
              log);
      sources.stream()
          .filter(other -> readSameRows(other, settings))
          .findFirst()
          .ifPresent(
              other ->
                  values
                      .findings()
                      .warn(
                          "The sources %s and %s read the same tables of one server, so each row arrives twice. Check their database.hostname."
                              .formatted(other.stream().source(), source)));
      sources.add(settings);
    }
    values.findings().throwIfAny();
    return new Configuration(List.copyOf(sources), values.findings().warnings(), values.digests());
  }

  private static boolean readSameRows(Settings one, Settings other) {
    return !Collections.disjoint(one.source().servers(), other.source().servers())
        && one.capture().equals(other.capture());
  }
}
