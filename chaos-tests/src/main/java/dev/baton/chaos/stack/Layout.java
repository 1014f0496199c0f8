package dev.baton.chaos.stack;

/** How a stack's ClickHouse is set up, and how nodes are told of it. */
public enum Layout {
  /** Three replicas, each with its URL. */
  URLS,
  /** The same, with {@code clickhouse.cluster}. */
  CLUSTER,
  /** The same as the first, with the targets in {@code Replicated} databases. */
  REPLICATED_DATABASE,
  /**
   * One address, where haproxy hands each request to the next replica; with {@code
   * clickhouse.cluster}.
   */
  HAPROXY,
  /** One address, where nginx does so, and no further setting. */
  NGINX,
  /**
   * As on ClickHouse Cloud: haproxy, and Baton's own tables in a {@code Replicated} database too.
   */
  CLOUD,
  /** Two shards of two replicas, each with its URL, and {@code clickhouse.cluster}. */
  SHARDS,

  /** The embedded server, which does not replicate, behind two addresses. */
  ONE_SERVER;

  /** Whether the databases of the targets have the engine {@code Replicated}. */
  public boolean replicatesDatabases() {
    return this == REPLICATED_DATABASE || this == CLOUD;
  }
}
