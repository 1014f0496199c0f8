package dev.baton.node.api;

import dev.baton.node.util.Threads;
import dev.baton.v1.Beat;
import dev.baton.v1.PeerGrpc;
import dev.baton.v1.WatchRequest;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Sends heartbeats to the nodes that watch this one, from a thread of its own, so that a busy node
 * is not taken for dead.
 */
final class PeerService implements AutoCloseable {
  private static final long BEAT_MILLIS = 200;
  private static final int MAX_WATCHERS = 256;

  private final Set<ServerCallStreamObserver<Beat>> watchers = ConcurrentHashMap.newKeySet();
  private final BooleanSupplier dead;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("beat"));

  /** While {@code dead} holds, it hangs up as a node that has crashed does. */
  PeerService(BooleanSupplier dead) {
    this.dead = dead;
    var unused = thread.scheduleWithFixedDelay(this::beat, 0, BEAT_MILLIS, TimeUnit.MILLISECONDS);
  }

  void watch(StreamObserver<Beat> out) {
    if (watchers.size() >= MAX_WATCHERS) {
      out.onError(Status.RESOURCE_EXHAUSTED.withDescription("Too many watchers.").asException());
      return;
    }
    if (dead.getAsBoolean()) {
      out.onError(Status.UNAVAILABLE.asException());
      return;
    }
    ServerCallStreamObserver<Beat> watcher = (ServerCallStreamObserver<Beat>) out;
    watcher.setOnCancelHandler(() -> watchers.remove(watcher));
    watcher.onNext(Beat.getDefaultInstance());
    watchers.add(watcher);
  }

  /** {@code baton.v1.Peer}, which gives each source's watchers to its own service. */
  static PeerGrpc.PeerImplBase of(Routes routes) {
    return new PeerGrpc.PeerImplBase() {
      @Override
      public void watch(WatchRequest request, StreamObserver<Beat> out) {
        try {
          routes.one().peers().watch(out);
        } catch (Refusal notItsSource) {
          out.onError(Status.UNAVAILABLE.asException());
        }
      }
    };
  }

  /** Does not wait for the next beat to tell the watchers how things stand. */
  void beatNow() {
    thread.execute(this::beat);
  }

  private void beat() {
    for (ServerCallStreamObserver<Beat> watcher : List.copyOf(watchers)) {
      if (dead.getAsBoolean()) {
        watchers.remove(watcher);
        watcher.onError(Status.UNAVAILABLE.asException());
      } else if (watcher.isReady()) {
        // Beats that a frozen watcher doesn't take are dropped, not queued.

        watcher.onNext(Beat.getDefaultInstance());
      }
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
