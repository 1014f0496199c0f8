package dev.baton.node.api;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.api.LeaderForwarder.Request;
import dev.baton.node.util.Threads;
import dev.baton.v1.GetHistoryRequest;
import dev.baton.v1.History;
import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;

/** {@code /history}. It needs a leader and ClickHouse, and must not starve the health checks. */
final class HttpHistory {
  private static final long PATIENCE_SECONDS = 3;
  private static final ScheduledExecutorService DEADLINES =
      new ScheduledThreadPoolExecutor(0, Threads.named("deadline"));

  private final Semaphore slots = new Semaphore(2);
  private final Routes routes;

  HttpHistory(Routes routes) {
    this.routes = routes;
  }

  Reply get() {
    List<Routes.Route> chosen = routes.chosen();
    if (!slots.tryAcquire()) {
      return Reply.text(503, "Others are waiting for the history. Try again later.");
    }
    try (Context.CancellableContext limited =
        Context.current().withDeadlineAfter(PATIENCE_SECONDS, SECONDS, DEADLINES)) {
      Context before = limited.attach();
      try {
        return routes
            .each(
                chosen,
                HttpHistory::read,
                all ->
                    all.containsValue(Optional.empty())
                        ? Optional.empty()
                        : Optional.of(
                            SourceStatuses.history(
                                Maps.transformValues(all, Optional::orElseThrow))))
            .map(Reply::json)
            .orElseGet(() -> Reply.text(503, "No leader answers."));
      } finally {
        limited.detach(before);
      }
    } catch (ProblemException | Refusal | StatusRuntimeException e) {
      return Reply.text(503, "The leader can't read the history now. See /cluster.");
    } finally {
      slots.release();
    }
  }

  private static Optional<History> read(Routes.Route route) {
    return route
        .forwarder()
        .attempt(
            new Request<>(
                route.operations()::history,
                stub -> stub.getHistory(GetHistoryRequest.getDefaultInstance())),
            anyone -> true);
  }
}
