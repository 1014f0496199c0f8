package dev.baton.node.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import dev.baton.node.config.NodeSettings;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.Status;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Gets a request to the leader, be that this node or another. Its methods block the thread of the
 * call that they serve, and end with that call's deadline or cancellation.
 */
final class LeaderForwarder {
  /** One request, in the two ways of making it. */
  record Request<T>(Supplier<Future<T>> local, Function<ClusterFutureStub, Future<T>> remote) {}

  private static final long POLL_MILLIS = 25;

  private final NodeSettings self;
  private final String source;
  private final Operations operations;
  private final Roster roster;
  private final Duration statusPatience;

  LeaderForwarder(NodeSettings self, ServedSource source, Duration statusPatience) {
    this.statusPatience = statusPatience;
    this.self = self;
    this.source = source.name();
    this.operations = source.operations();
    this.roster = source.roster();
  }

  /** The seated node's view if it gives it promptly, or else this node's own. */
  Status status() {
    Optional<Member> seated = operations.leading() ? Optional.empty() : forwardee();
    Status status = seated.flatMap(this::statusOf).orElseGet(operations::status);
    // Scripts rely on the position's fields, and JSON leaves out a message that is not set.
    return status.toBuilder()
        .setPosition(status.getPosition())
        .setServedBy(ForwardedHeader.present() ? "" : self.id().value())
        .build();
  }

  /** The status in the leader's own words, if there is a leader and it answers. */
  Optional<Status> leaderStatus() {
    if (operations.leading()) {
      return Optional.of(operations.status()).filter(status -> ledBy(status, self.id()));
    }
    return forwardee().flatMap(seated -> statusOf(seated).filter(s -> ledBy(s, seated.id())));
  }

  /** Has the leader answer, however often it changes meanwhile. */
  <T> T toLeader(Request<T> request) {
    return retry(() -> attempt(request, anyone -> true));
  }

  /** One try; empty if no {@code wanted} node leads, or if it gave no verdict. */
  <T> Optional<T> attempt(Request<T> request, Predicate<NodeId> wanted) {
    if (operations.leading()) {
      return wanted.test(self.id()) ? await(request.local().get(), () -> true) : Optional.empty();
    }
    return forwardee()
        .filter(seated -> wanted.test(seated.id()))
        .flatMap(seated -> forward(seated, request.remote()));
  }

  /** Repeats until there is a result. Only the node that the client called does so. */
  <T> T retry(Supplier<Optional<T>> attempt) {
    while (true) {
      endIfCancelled();
      Optional<T> result = attempt.get();
      if (result.isPresent()) {
        return result.get();
      }
      if (ForwardedHeader.present()) {
        throw new Refusal(Refusal.Kind.NOT_LEADER, self.id() + " does not lead.");
      }
      pause(POLL_MILLIS);
    }
  }

  /** Sleeps, unless the call has ended or ends meanwhile. */
  static void pause(long millis) {
    try {
      for (long left = millis; left > 0; left -= POLL_MILLIS) {
        Thread.sleep(POLL_MILLIS);
        endIfCancelled();
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private Optional<Member> forwardee() {
    return roster.seated().filter(s -> !ForwardedHeader.present() && !s.id().equals(self.id()));
  }

  private Optional<Status> statusOf(Member seated) {
    try {
      return forward(
          seated,
          stub ->
              stub.withDeadlineAfter(statusPatience.toMillis(), MILLISECONDS)
                  .getStatus(GetStatusRequest.getDefaultInstance()));
    } catch (StatusRuntimeException | Refusal e) {
      return Optional.empty();
    }
  }

  private <T> Optional<T> forward(Member seated, Function<ClusterFutureStub, Future<T>> call) {
    try (Connection link = new Connection(seated.address(), self.credentials(), source)) {
      // A frozen leader neither answers nor hangs up: only the seat tells when to stop waiting.
      return await(
          call.apply(link.cluster().withInterceptors(ForwardedHeader.attach())),
          () -> roster.seated().filter(now -> now.id().equals(seated.id())).isPresent());
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == io.grpc.Status.Code.UNAUTHENTICATED) {
        throw new Refusal(
            Refusal.Kind.NOT_NOW,
            "The leader %s refuses the token of %s. Give all nodes the same api.token."
                .formatted(seated.id(), self.id()));
      }
      throw e;
    }
  }

  private static <T> Optional<T> await(Future<T> answer, BooleanSupplier worthWaiting) {
    try {
      do {
        try {
          return Optional.of(answer.get(POLL_MILLIS, MILLISECONDS));
        } catch (TimeoutException e) {
          endIfCancelled();
        }
      } while (worthWaiting.getAsBoolean());
      return Optional.empty();
    } catch (CancellationException e) {
      return Optional.empty();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (anotherLeaderMayServe(cause)) {
        return Optional.empty();
      }
      throw cause instanceof RuntimeException failure ? failure : new IllegalStateException(cause);
    } catch (InterruptedException e) {
      throw interrupted();
    } finally {
      answer.cancel(false);
    }
  }

  private static boolean anotherLeaderMayServe(Throwable failure) {
    return (failure instanceof Refusal refusal && refusal.kind() == Refusal.Kind.NOT_LEADER)
        || (failure instanceof StatusRuntimeException e && Connection.unanswered(e.getStatus()));
  }

  private static boolean ledBy(Status status, NodeId node) {
    return status.getLeader().equals(node.value());
  }

  private static void endIfCancelled() {
    if (Context.current().isCancelled()) {
      throw Contexts.statusFromCancelled(Context.current()).asRuntimeException();
    }
  }

  private static StatusRuntimeException interrupted() {
    Thread.currentThread().interrupt();
    return io.grpc.Status.UNAVAILABLE.withDescription("The node is stopping.").asRuntimeException();
  }
}
