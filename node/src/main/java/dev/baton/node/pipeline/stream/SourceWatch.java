package dev.baton.node.pipeline.stream;

import dev.baton.coordinator.ledger.Position;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.mysql.ServerState;
import dev.baton.node.mysql.binlog.BinlogReader;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares what the servers answer to their probes with what one binlog connection brings. */
final class SourceWatch {
  /** Twice the heartbeat, so that one has followed the answer that is judged. */
  private static final Duration EVERY = Duration.ofSeconds(1);

  private static final Duration CHOOSE_EVERY = Duration.ofSeconds(3);

  private final MySqlSource mysql;
  private final MySqlSource.Choice source;
  private final BinlogReader reader;
  private ServerState answer;

  /** The first answer since which each new transaction gets a GTID. */
  private @Nullable ServerState firstWithGtids;

  private Deadline next = Deadline.after(EVERY);
  private Deadline nextChoice = Deadline.after(CHOOSE_EVERY);

  SourceWatch(MySqlSource mysql, MySqlSource.Choice source, BinlogReader reader) {
    this.mysql = mysql;
    this.source = source;
    this.reader = reader;
    this.answer = source.state();
    this.firstWithGtids = answer.gtids() ? answer : null;
  }

  /**
   * Whether to connect anew, which chooses a server and checks its history. Throws if there is no
   * server to go on with.
   *
   * @param complete all that has been read
   * @param last the last transaction that this connection has brought
   */
  boolean mustReconnect(SourcePosition complete, Optional<TransactionId> last) {
    if (!next.hasPassed()) {
      return false;
    }
    next = Deadline.after(EVERY);
    ServerState judged = answer;
    answer = source.server().last().orElse(judged);
    firstWithGtids = answer.gtids() ? Objects.requireNonNullElse(firstWithGtids, answer) : null;
    boolean silent = reader.wasSilentAt(judged.nanos());
    return historyChanged(judged, complete, last, silent) || hasSuccessor(complete, silent);
  }

  /** Whether the position goes by offsets, though all that follows it has GTIDs. */
  boolean canDropOffsets(SourcePosition complete) {
    return firstWithGtids != null
        && MySqlSource.hasOffsetsAndGtids(complete)
        && complete.includes(firstWithGtids.executed());
  }

  private boolean historyChanged(
      ServerState judged, SourcePosition complete, Optional<TransactionId> last, boolean silent) {
    if (silent) {
      // A connection may outlive a reset of the binlog, and bring nothing more.
      return !complete.includes(judged.executed())
          || !judged.hasLogged(complete)
          || judged.purged().count() != source.state().purged().count();
    }
    // A purged file may still be on its way here, but not after a transaction of a later file.
    return last.filter(it -> !judged.purged().includes(it)).isPresent()
        && !complete.includes(judged.purged());
  }

  /** Among servers of one rank, it moves only from one that has nothing to send. */
  private boolean hasSuccessor(SourcePosition complete, boolean silent) {
    if (!nextChoice.hasPassed()
        || mysql.servers().size() == 1
        || mysql
            .lastBest(mysql.empty())
            .filter(it -> it.server().equals(source.server()))
            .isPresent()) {
      return false;
    }
    nextChoice = Deadline.after(CHOOSE_EVERY);
    MySqlSource.Choice best = mysql.chooseToStream(Position.after(complete.toString()));
    return !best.server().equals(source.server())
        && (best.state().role().rank() > answer.role().rank()
            || (silent && !complete.includes(best.state().executed())));
  }
}
