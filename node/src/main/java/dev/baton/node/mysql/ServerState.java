package dev.baton.node.mysql;

import dev.baton.node.source.SourcePosition;

/**
 * What a MySQL server said at one moment.
 *
 * @param uuid or what else tells it from the others
 * @param executed on MariaDB, and without GTIDs, the last of these may not show in the tables yet
 * @param committing the transactions that its binlog may show before it has executed them
 * @param gtids whether each new transaction gets a GTID
 * @param foldsCase whether table names are the same in any letter case
 * @param clockMicros its own clock, which only the lag is measured by
 * @param nanos this process's clock at that moment
 */
public record ServerState(
    String uuid,
    SourcePosition executed,
    SourcePosition purged,
    SourcePosition committing,
    boolean gtids,
    Role role,
    boolean readOnly,
    boolean foldsCase,
    long clockMicros,
    long nanos) {

  /** Where a server's transactions come from. */
  public enum Role {
    /** It is set up to replicate, and gets nothing now. */
    STRANDED(0),
    /** It takes no writes, and doesn't show where its transactions come from. */
    READ_ONLY(1),
    /** It takes writes, and its replication is stopped: for good, or only for a while. */
    DETACHED(2),
    /** It replicates. */
    REPLICA(2),
    /** It takes writes and replicates nothing, so what it lacks it will never get. */
    PRIMARY(3);

    private final int rank;

    Role(int rank) {
      this.rank = rank;
    }

    /** The higher, the surer it is that new transactions will reach the server. */
    public int rank() {
      return rank;
    }
  }

  /** Whether it takes writes, and gets none from another server. */
  boolean primary() {
    return role == Role.PRIMARY || role == Role.DETACHED;
  }

  /** Whether it has these, or will as soon as its commits under way are done. */
  public boolean hasLogged(SourcePosition transactions) {
    return committing.includes(transactions.minus(executed));
  }
}
