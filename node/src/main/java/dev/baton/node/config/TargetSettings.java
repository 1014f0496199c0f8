package dev.baton.node.config;

import java.time.Duration;
import java.util.Optional;

/**
 * The ClickHouse replicas, and how to insert into them.
 *
 * @param sendBufferBytes 0 leaves the size to the kernel, as for {@code receiveBufferBytes}
 */
public record TargetSettings(
    Servers servers,
    Optional<String> cluster,
    Acks acks,
    Compression compression,
    int parallelInserts,
    Duration requestTimeout,
    Duration retryBackoff,
    int sendBufferBytes,
    int receiveBufferBytes) {
  /** How many replicas hold a block before it counts as written. */
  public enum Acks {
    AUTO,
    ONE,
    QUORUM,
    ALL
  }

  /** Of uploads. */
  public enum Compression {
    /** LZ4 for the blocks that it shrinks enough to be worth its time. */
    AUTO,
    LZ4,
    ZSTD,
    GZIP,
    NONE
  }
}
