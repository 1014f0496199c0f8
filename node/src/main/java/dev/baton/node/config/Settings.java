package dev.baton.node.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A whole configuration as it holds for one source, validated, with every default filled in.
 *
 * @param sources the names of all the file's {@code sources}, sorted; none if it has no such keys
 */
public record Settings(
    StreamName stream,
    List<String> sources,
    NodeSettings node,
    Optional<KeeperSettings> keeper,
    SourceSettings source,
    TargetSettings target,
    StoreSettings ledger,
    StoreSettings history,
    ConnectorSettings connector,
    CaptureConfig capture,
    BufferSettings buffer,
    SnapshotSettings snapshot,
    Optional<Duration> verifyInterval,
    LogSettings log) {
  /** What its ledger row, its election and its history are stored under. */
  public String name() {
    return stream.toString();
  }

  /** With other places for Baton's own tables, and what more is known of the connector. */
  public Settings with(StoreSettings ledger, StoreSettings history, ConnectorSettings connector) {
    return new Settings(
        stream,
        sources,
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
        log);
  }

  public StoreSettings standardLedger() {
    return StoreKeys.LEDGER.standard(target.servers());
  }

  public StoreSettings standardHistory() {
    return StoreKeys.HISTORY.standard(target.servers());
  }
}
