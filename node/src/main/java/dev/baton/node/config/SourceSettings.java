package dev.baton.node.config;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.tls.Tls;
import java.util.List;

/**
 * The MySQL servers of one GTID replica set.
 *
 * @param sendBufferBytes 0 leaves the size to the kernel, as for {@code receiveBufferBytes}
 * @param resyncsWhenNeeded true for {@code snapshot.mode: when_needed}
 * @param hashSalt what precedes the values that are hashed
 */
public record SourceSettings(
    List<Address> servers,
    String user,
    Secret password,
    Tls tls,
    int sendBufferBytes,
    int receiveBufferBytes,
    boolean resyncsWhenNeeded,
    Secret hashSalt) {
  /** Whether Baton gets past a problem by itself, with a snapshot of all tables. */
  public boolean resyncsAfter(Problem problem) {
    return resyncsWhenNeeded
        && (problem.code() == Code.BINLOG_PURGED
            || problem.code() == Code.SOURCE_LACKS_TRANSACTIONS);
  }
}
