package dev.baton.node.api;

import dev.baton.coordinator.election.NodeId;
import dev.baton.v1.History;
import dev.baton.v1.Position;
import dev.baton.v1.ReloadResponse;
import dev.baton.v1.Status;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What the API asks of the node that it runs in. No method blocks. All but the first three and the
 * last are for the leader: their futures fail with {@link Refusal}, or with a {@code
 * ProblemException}.
 */
public interface Operations {
  /** Whether this node holds the epoch. */
  boolean leading();

  /** The cluster as this node knows it, which only on the leader is the whole truth. */
  Status status();

  /** Whether this node is to look dead to its followers. */
  boolean isSimulatingCrash();

  /** Cancel the future to give up. */
  CompletableFuture<Position> caughtUp();

  /** Requests a snapshot of the named tables, or of all if none is named; gives their names. */
  CompletableFuture<List<String>> resync(List<String> tables);

  /** Compares tables with their source. Cancel the future to give up. */
  CompletableFuture<VerifyResponse> verify(VerifyRequest request);

  /** Completes once this node has stepped down, which is before its successor leads. */
  CompletableFuture<Void> stepDown(Optional<NodeId> successor);

  /** Drops the lead without a word, if this node has it in that epoch. */
  CompletableFuture<Void> simulateCrash(long epoch);

  CompletableFuture<Void> useReplica(String url);

  CompletableFuture<Void> setPaused(boolean paused);

  CompletableFuture<History> history();

  CompletableFuture<Void> setPosition(String gtids);

  CompletableFuture<Void> skip(String gtid);

  CompletableFuture<Void> createView(String name, String select);

  /** For any node. */
  CompletableFuture<ReloadResponse> reload(boolean apply);
}
