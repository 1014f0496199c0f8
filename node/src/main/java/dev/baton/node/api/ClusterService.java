package dev.baton.node.api;

import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.api.LeaderForwarder.Request;
import dev.baton.node.api.Routes.Route;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import dev.baton.v1.CreateViewRequest;
import dev.baton.v1.CreateViewResponse;
import dev.baton.v1.GetHistoryRequest;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.History;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.PauseResponse;
import dev.baton.v1.Position;
import dev.baton.v1.ReloadRequest;
import dev.baton.v1.ReloadResponse;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.ResumeResponse;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.ResyncResponse;
import dev.baton.v1.SetPositionRequest;
import dev.baton.v1.SetPositionResponse;
import dev.baton.v1.SimulateCrashRequest;
import dev.baton.v1.SimulateCrashResponse;
import dev.baton.v1.SkipRequest;
import dev.baton.v1.SkipResponse;
import dev.baton.v1.SwitchoverRequest;
import dev.baton.v1.SwitchoverResponse;
import dev.baton.v1.UseReplicaRequest;
import dev.baton.v1.UseReplicaResponse;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import dev.baton.v1.WaitRequest;
import dev.baton.v1.WaitResponse;
import dev.baton.v1.WatchStatusRequest;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code baton.v1.Cluster}: checks each request, relays it, and turns failures into codes. */
final class ClusterService extends ClusterGrpc.ClusterImplBase {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterService.class);

  /** Each open call holds a thread. */
  static final int MAX_CALLS = 64;

  private static final long WATCH_MILLIS = 1000;

  private final Semaphore commands = new Semaphore(MAX_CALLS);
  // Apart, so that status still answers while callers pile up behind a stalled stream.
  private final Semaphore statuses = new Semaphore(MAX_CALLS);
  private final Semaphore watches = new Semaphore(MAX_CALLS);
  private final Routes routes;

  ClusterService(Routes routes) {
    this.routes = routes;
  }

  @Override
  public void getStatus(GetStatusRequest request, StreamObserver<dev.baton.v1.Status> out) {
    serve(out, statuses, routes::status);
  }

  @Override
  public void watchStatus(WatchStatusRequest request, StreamObserver<dev.baton.v1.Status> out) {
    ServerCallStreamObserver<dev.baton.v1.Status> watcher =
        (ServerCallStreamObserver<dev.baton.v1.Status>) out;
    hold(
        out,
        watches,
        () -> {
          out.onNext(routes.status());
          while (true) {
            LeaderForwarder.pause(WATCH_MILLIS);
            // What a slow reader doesn't take is dropped, not queued.
            if (watcher.isReady()) {
              out.onNext(routes.status());
            }
          }
        });
  }

  @Override
  public void wait(WaitRequest request, StreamObserver<WaitResponse> out) {
    onEach(
        out,
        route ->
            ask(route, Operations::caughtUp, ClusterService::reached, stub -> stub.wait(request)),
        all ->
            reached(
                SourceStatuses.position(
                    all.values().stream().map(WaitResponse::getPosition).toList())));
  }

  @Override
  public void resync(ResyncRequest request, StreamObserver<ResyncResponse> out) {
    if (request.getAll() == (request.getTablesCount() > 0)) {
      invalid(out, "Name some tables or ask for all, but not both.");
      return;
    }
    onTables(
        out,
        request.getTablesList(),
        (route, tables) ->
            ask(
                route,
                it -> it.resync(tables),
                found -> ResyncResponse.newBuilder().addAllTables(found).build(),
                stub ->
                    stub.resync(request.toBuilder().clearTables().addAllTables(tables).build())),
        SourceStatuses::resync);
  }

  @Override
  public void verify(VerifyRequest request, StreamObserver<VerifyResponse> out) {
    if (request.getSample() && request.getTablesCount() > 0) {
      invalid(out, "Name some tables or ask for a sample, but not both.");
      return;
    }
    onTables(
        out,
        request.getTablesList(),
        (route, tables) -> {
          VerifyRequest own = request.toBuilder().clearTables().addAllTables(tables).build();
          return ask(route, it -> it.verify(own), answer -> answer, stub -> stub.verify(own));
        },
        SourceStatuses::verify);
  }

  @Override
  public void switchover(SwitchoverRequest request, StreamObserver<SwitchoverResponse> out) {
    onOne(out, route -> new Switchover(route.forwarder(), route.operations(), request).run());
  }

  @Override
  public void pause(PauseRequest request, StreamObserver<PauseResponse> out) {
    PauseResponse done = PauseResponse.getDefaultInstance();
    onEach(
        out,
        route -> ask(route, it -> it.setPaused(true), unused -> done, stub -> stub.pause(request)),
        all -> done);
  }

  @Override
  public void resume(ResumeRequest request, StreamObserver<ResumeResponse> out) {
    ResumeResponse done = ResumeResponse.getDefaultInstance();
    onEach(
        out,
        route ->
            ask(route, it -> it.setPaused(false), unused -> done, stub -> stub.resume(request)),
        all -> done);
  }

  @Override
  public void getHistory(GetHistoryRequest request, StreamObserver<History> out) {
    onEach(
        out,
        route ->
            ask(route, Operations::history, history -> history, stub -> stub.getHistory(request)),
        SourceStatuses::history);
  }

  @Override
  public void setPosition(SetPositionRequest request, StreamObserver<SetPositionResponse> out) {
    if (request.getGtids().isBlank()) {
      invalid(out, "The position is empty. Give the dump's GTIDs, or its FILE:OFFSET.");
      return;
    }
    onOne(
        out,
        route ->
            ask(
                route,
                it -> it.setPosition(request.getGtids()),
                done -> SetPositionResponse.getDefaultInstance(),
                stub -> stub.setPosition(request)));
  }

  @Override
  public void skip(SkipRequest request, StreamObserver<SkipResponse> out) {
    if (request.getGtid().isBlank()) {
      invalid(out, "The GTID is empty. Give it as UUID:NUMBER.");
      return;
    }
    onOne(
        out,
        route ->
            ask(
                route,
                it -> it.skip(request.getGtid()),
                done -> SkipResponse.getDefaultInstance(),
                stub -> stub.skip(request)));
  }

  @Override
  public void useReplica(UseReplicaRequest request, StreamObserver<UseReplicaResponse> out) {
    onOne(
        out,
        route ->
            ask(
                route,
                it -> it.useReplica(request.getUrl()),
                done -> UseReplicaResponse.getDefaultInstance(),
                stub -> stub.useReplica(request)));
  }

  @Override
  public void simulateCrash(
      SimulateCrashRequest request, StreamObserver<SimulateCrashResponse> out) {
    onOne(
        out,
        route ->
            ask(
                route,
                it -> it.simulateCrash(request.getEpoch()).thenRun(route.peers()::beatNow),
                done -> SimulateCrashResponse.getDefaultInstance(),
                stub -> stub.simulateCrash(request)));
  }

  /** The view is for the rows of all sources, and is made by the first that has its changelog. */
  @Override
  public void createView(CreateViewRequest request, StreamObserver<CreateViewResponse> out) {
    serve(
        out,
        commands,
        () -> {
          for (Iterator<Route> left = routes.runningFirst().iterator(); ; ) {
            try {
              return ask(
                  left.next(),
                  it -> it.createView(request.getName(), request.getSelect()),
                  done -> CreateViewResponse.getDefaultInstance(),
                  stub -> stub.createView(request));
            } catch (Refusal | StatusRuntimeException e) {
              if (!left.hasNext() || statusOf(e).getCode() != Status.Code.INVALID_ARGUMENT) {
                throw e;
              }
            }
          }
        });
  }

  @Override
  public void reload(ReloadRequest request, StreamObserver<ReloadResponse> out) {
    serve(out, commands, () -> routes.any().operations().reload(request.getApply()).join());
  }

  private <T> void onOne(StreamObserver<T> out, Function<Route, T> call) {
    serve(out, commands, () -> call.apply(routes.one()));
  }

  private <T> void onEach(
      StreamObserver<T> out, Function<Route, T> call, Function<Map<String, T>, T> merge) {
    serve(out, commands, () -> routes.each(routes.chosen(), call, merge));
  }

  private <T> void onTables(
      StreamObserver<T> out,
      List<String> tables,
      BiFunction<Route, List<String>, T> call,
      Function<Map<String, T>, T> merge) {
    serve(
        out,
        commands,
        () -> {
          Map<Route, List<String>> own = routes.withTables(tables);
          return routes.each(
              List.copyOf(own.keySet()),
              route -> call.apply(route, Objects.requireNonNull(own.get(route))),
              merge);
        });
  }

  /** Has one source's leader answer. */
  private static <R, T> T ask(
      Route route,
      Function<Operations, CompletableFuture<R>> operation,
      Function<R, T> response,
      Function<ClusterFutureStub, Future<T>> remote) {
    return route
        .forwarder()
        .toLeader(new Request<>(() -> map(operation.apply(route.operations()), response), remote));
  }

  private static WaitResponse reached(Position position) {
    return WaitResponse.newBuilder().setPosition(position).build();
  }

  /** As {@code thenApply}, but giving up on the result gives up the operation too. */
  private static <R, T> Future<T> map(CompletableFuture<R> operation, Function<R, T> response) {
    CompletableFuture<T> result = operation.thenApply(response);
    var unused = result.whenComplete((value, failure) -> operation.cancel(false));
    return result;
  }

  private static <T> void serve(StreamObserver<T> out, Semaphore slots, Supplier<T> answer) {
    hold(out, slots, () -> out.onNext(answer.get()));
  }

  private static <T> void hold(StreamObserver<T> out, Semaphore slots, Runnable answer) {
    if (!slots.tryAcquire()) {
      String why = "This node has " + MAX_CALLS + " such calls open. Try again later.";
      out.onError(Status.RESOURCE_EXHAUSTED.withDescription(why).asException());
      return;
    }
    try {
      // With a handler, answering a caller that has left is no error.
      ((ServerCallStreamObserver<T>) out).setOnCancelHandler(() -> {});
      answer.run();
      out.onCompleted();
    } catch (RuntimeException e) {
      out.onError(statusOf(e).asException());
    } finally {
      slots.release();
    }
  }

  private static void invalid(StreamObserver<?> out, String why) {
    out.onError(Status.INVALID_ARGUMENT.withDescription(why).asException());
  }

  static Status statusOf(RuntimeException failure) {
    if (failure instanceof CompletionException
        && failure.getCause() instanceof RuntimeException cause) {
      return statusOf(cause);
    }
    if (failure instanceof StatusRuntimeException passedOn) {
      return passedOn.getStatus();
    }
    if (failure instanceof ProblemException problem) {
      return Status.FAILED_PRECONDITION.withDescription(problem.getMessage());
    }
    if (failure instanceof Refusal refusal) {
      Status status =
          switch (refusal.kind()) {
            case NOT_LEADER -> Status.UNAVAILABLE;
            case INVALID -> Status.INVALID_ARGUMENT;
            case NOT_NOW -> Status.FAILED_PRECONDITION;
          };
      return status.withDescription(refusal.getMessage());
    }
    LOG.error("An API call failed unexpectedly", failure);
    return Status.INTERNAL.withDescription("The call met a bug in Baton. See the nodes' logs.");
  }
}
