package dev.baton.node.server;

import com.google.protobuf.util.Timestamps;
import dev.baton.coordinator.election.CrashSimulator;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.role.View;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.api.Operations;
import dev.baton.node.api.Refusal;
import dev.baton.node.cascade.CascadeWorker;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.monitor.StatusReport;
import dev.baton.node.pipeline.admin.AdminRequest;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.targets.Layout;
import dev.baton.node.util.Poll;
import dev.baton.node.util.Threads;
import dev.baton.v1.History;
import dev.baton.v1.ReloadResponse;
import dev.baton.v1.Status;
import dev.baton.v1.VerifyRequest;
import dev.baton.v1.VerifyResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operators' commands, as the leader carries them out. */
final class NodeOperations implements Operations {
  private static final Logger LOG = LoggerFactory.getLogger(NodeOperations.class);

  private static final int MAX_RUNNING = 64;
  private static final Duration RETRY = Duration.ofMillis(200);

  /** Blocking work, which ends when its caller has given up. */
  private interface Job<T> {
    T run() throws InterruptedException;
  }

  private final NodeComponents components;
  private final StatusReport report;
  private final TargetWatch targets;
  private final CascadeWorker cascades;
  private final CrashSimulator crashes;
  private final Reloads reloads;
  private final StatusPublisher publisher;
  private final ExecutorService threads =
      new java.util.concurrent.ThreadPoolExecutor(
          0,
          MAX_RUNNING,
          30,
          TimeUnit.SECONDS,
          new java.util.concurrent.SynchronousQueue<>(),
          Threads.named("command"));

  NodeOperations(
      NodeComponents components,
      StatusReport report,
      TargetWatch targets,
      CascadeWorker cascades,
      CrashSimulator crashes,
      Reloads reloads,
      StatusPublisher publisher) {
    this.reloads = reloads;
    this.publisher = publisher;
    this.cascades = cascades;
    this.targets = targets;
    this.crashes = crashes;
    this.components = components;
    this.report = report;
  }

  @Override
  public boolean leading() {
    return components.coordinator().view().leading();
  }

  @Override
  public Status status() {
    return report.status();
  }

  @Override
  public CompletableFuture<dev.baton.v1.Position> caughtUp() {
    return start(
        () -> {
          long began = System.nanoTime();
          SourcePosition executed = Poll.forValue(this::sourceExecuted);
          Version counter =
              Poll.forValue(() -> committed().filter(now -> now.includes(executed)))
                  .ledger()
                  .committed()
                  .version();
          while (!looksAtTargets()) {
            Thread.sleep(RETRY.toMillis());
          }
          CommittedState reached =
              Poll.forValue(
                  () ->
                      committed()
                          .filter(
                              now ->
                                  isLevel(now, counter, began) && cascades.hasApplied(executed)));
          if (!reached.catalog().problems().isEmpty()) {
            throw new ProblemException(reached.catalog().problems().get(0));
          }
          publisher.publishIfChanged();
          return report.position();
        });
  }

  @Override
  public CompletableFuture<List<String>> resync(List<String> tables) {
    return start(
        () -> {
          // The views have seen what a target lost, which only this look can tell.
          boolean unused = looksAtTargets();
          Map<Layout, Version> floors = floors(tables);
          return intervene(it -> it.resync(tables, floors));
        });
  }

  /** False if that failed, as it does while ClickHouse can't be reached. */
  private boolean looksAtTargets() throws InterruptedException {
    try {
      targets.round();
      return true;
    } catch (ProblemException e) {
      return false;
    }
  }

  /** Scans the targets of these tables, or of all, so that the stream need not wait for that. */
  private Map<Layout, Version> floors(List<String> tables) {
    List<Layout> layouts =
        components.feeds().committed().stream()
            .flatMap(now -> now.catalog().live().stream())
            .filter(live -> tables.isEmpty() || tables.contains(live.id().toString()))
            .flatMap(live -> live.written().stream())
            .toList();
    try {
      return components.clickHouse().target.floors(layouts);
    } catch (ProblemException e) {
      // The plan asks for each table by itself then, and tells whose problem it is.
      return Map.of();
    }
  }

  @Override
  public CompletableFuture<VerifyResponse> verify(VerifyRequest request) {
    return start(
        () -> {
          try {
            VerifyResponse answer = components.verifier().verify(request);
            storeEvents();
            return answer;
          } catch (CancellationException e) {
            throw notLeader();
          } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Kind.INVALID, String.valueOf(e.getMessage()));
          } catch (RejectedExecutionException e) {
            throw new Refusal(Refusal.Kind.NOT_NOW, String.valueOf(e.getMessage()));
          }
        });
  }

  @Override
  public CompletableFuture<Void> stepDown(Optional<NodeId> successor) {
    return withSuccessor(
        successor,
        () -> components.coordinator().stepDown(successor, "switchover from " + components.self()));
  }

  @Override
  public boolean isSimulatingCrash() {
    return crashes.isSimulatingCrash();
  }

  @Override
  public CompletableFuture<Void> simulateCrash(long epoch) {
    return withSuccessor(
        Optional.empty(),
        () ->
            components
                .coordinator()
                .abandon(new Epoch(epoch), "a drill simulates a crash", crashes::simulateCrash));
  }

  @Override
  public CompletableFuture<Void> useReplica(String url) {
    return perform(
        () -> {
          Ledger unused = ledger();
          Replicas replicas = components.clickHouse().targetServers.replicas();
          Replica replica = new Replica(url);
          if (!replicas.all().contains(replica)) {
            throw new Refusal(
                Refusal.Kind.INVALID,
                "There is no such replica. Choose from " + replicas.all() + ".");
          }
          Problem fault = replicas.fault(replica).orElse(null);
          if (fault != null) {
            throw new ProblemException(fault);
          }
          replicas.prefer(replica);
        });
  }

  /** Gives up the lead only if that node, or any, could take it. */
  private CompletableFuture<Void> withSuccessor(
      Optional<NodeId> successor, Supplier<CompletableFuture<Void>> leave) {
    if (!leading()) {
      return CompletableFuture.failedFuture(notLeader());
    }
    if (components.roster().members().stream()
            .filter(member -> successor.map(member.id()::equals).orElse(true))
            .noneMatch(member -> member.able() && !member.id().equals(components.self()))
        || !components.roster().current()) {
      return CompletableFuture.failedFuture(
          new Refusal(
              Refusal.Kind.NOT_NOW,
              "No such follower reaches Keeper, MySQL and ClickHouse now. See \"baton status\"."));
    }
    return leave.get();
  }

  @Override
  public CompletableFuture<Void> setPaused(boolean paused) {
    return perform(
        () -> {
          boolean was = ledger().paused();
          components.coordinator().setPaused(paused);
          Ledger now =
              Poll.forValue(() -> Optional.of(ledger()).filter(it -> it.paused() == paused));
          if (was != paused) {
            components
                .clickHouse()
                .events
                .add(
                    now.epoch(),
                    paused ? EventLog.Kind.PAUSE : EventLog.Kind.RESUME,
                    "by an operator");
            storeEvents();
          }
          Poll.forValue(
              () -> Optional.of(ledger()).filter(it -> !it.paused() || it.pending().isEmpty()));
        });
  }

  @Override
  public CompletableFuture<History> history() {
    return start(
        () -> {
          History.Builder history = History.newBuilder();
          for (EventLog.Line line : components.clickHouse().events.read()) {
            history
                .addEventsBuilder()
                .setTime(Timestamps.fromMillis(line.time().toEpochMilli()))
                .setEpoch(line.epoch().value())
                .setNode(line.node().value())
                .setKind(line.kind())
                .setDetail(line.detail());
          }
          return history.build();
        });
  }

  @Override
  public CompletableFuture<Void> setPosition(String gtids) {
    return perform(() -> intervene(it -> it.setPosition(gtids)));
  }

  @Override
  public CompletableFuture<Void> skip(String gtid) {
    return perform(() -> intervene(it -> it.skip(gtid)));
  }

  @Override
  public CompletableFuture<Void> createView(String name, String select) {
    return perform(
        () -> {
          ViewRequest request =
              ViewRequest.check(
                  name,
                  select,
                  components.clickHouse().targetServers,
                  Poll.forValue(this::committed).catalog());
          TableState.Live table = request.table();
          Version counter = intervene(it -> it.attach(request.view()));
          CommittedState done =
              Poll.forValue(
                  () ->
                      committed()
                          .filter(
                              now ->
                                  !now.catalog().ddlPlan().hasSteps()
                                      && now.hasWritten(table.queue(), counter)));
          if (done.catalog().tables().get(table.id()) instanceof TableState.Halted halted) {
            throw new ProblemException(halted.problem());
          }
        });
  }

  @Override
  public CompletableFuture<ReloadResponse> reload(boolean apply) {
    return start(() -> reloads.reload(apply));
  }

  /**
   * Whether every table has its rows up to {@code counter}, and none needs a snapshot. Throws once
   * that holds of all but those that are refused.
   *
   * @param since an earlier refusal does not count, since its cause may have been removed just then
   */
  private boolean isLevel(CommittedState now, Version counter, long since) {
    List<Problem> halts =
        components
            .feeds()
            .current()
            .map(feed -> feed.refusalsWithin(Duration.ofNanos(System.nanoTime() - since)))
            .orElse(List.of());
    Set<@Nullable TableId> halted = halts.stream().map(Problem::table).collect(Collectors.toSet());
    if (!halts.isEmpty()
        && now.catalog().live().stream()
            .allMatch(
                live ->
                    halted.contains(live.id())
                        || (!live.needsSnapshot() && now.hasWritten(live.id(), counter)))) {
      throw new ProblemException(halts.get(0));
    }
    return !now.catalog().hasPendingDdlOrSnapshots() && now.hasWritten(counter);
  }

  /** Empty while the source can't be reached: that passes, and the caller has a deadline. */
  private Optional<SourcePosition> sourceExecuted() {
    Optional<CommittedState> committed = committed();
    if (committed.isEmpty()
        || components.source().outage().isPresent()
        || components.feeds().current().filter(BinlogFeed::hasConfirmedSource).isEmpty()) {
      return Optional.empty();
    }
    try {
      Position position = committed.get().ledger().committed().position();
      return Optional.of(components.source().executedSince(position));
    } catch (ProblemException e) {
      if (needsPerson(e.problem())) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Empty while the catalog is not the final one. Throws if the stream needs a person. */
  private Optional<CommittedState> committed() {
    ledger();
    Problem problem = components.feeds().current().flatMap(BinlogFeed::problem).orElse(null);
    if (problem != null && needsPerson(problem)) {
      throw new ProblemException(problem);
    }
    return components
        .feeds()
        .committed()
        .filter(now -> !components.feeds().settingsAreDue(now.catalog()));
  }

  private boolean needsPerson(Problem problem) {
    return components.feeds().current().filter(feed -> feed.needsPerson(problem)).isPresent();
  }

  private Ledger ledger() {
    View view = components.coordinator().view();
    if (!view.leading()) {
      throw notLeader();
    }
    return view.ledger();
  }

  private <T> T intervene(AdminRequest<T> adminRequest) throws InterruptedException {
    CompletableFuture<T> answer =
        components.feeds().current().orElseThrow(this::notLeader).request(adminRequest);
    try {
      T result = answer.get();
      storeEvents();
      return result;
    } catch (CancellationException e) {
      throw notLeader();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ProblemException problem) {
        throw problem;
      }
      throw new Refusal(
          e.getCause() instanceof IllegalArgumentException
              ? Refusal.Kind.INVALID
              : Refusal.Kind.NOT_NOW,
          String.valueOf(Objects.requireNonNull(e.getCause()).getMessage()));
    } finally {
      answer.cancel(false);
    }
  }

  /** Before the answer, so that the history has a command even if its leader dies right after. */
  private void storeEvents() {
    try {
      components.clickHouse().events.flush();
    } catch (ProblemException e) {
      // The command has taken effect, so it must not fail. A background task stores its event.
      LOG.warn("The command is not in the history yet: {}", e.getMessage());
    }
  }

  private CompletableFuture<Void> perform(Threads.Step step) {
    CompletableFuture<Void> answer = new CompletableFuture<>();
    return launch(
        answer,
        () -> {
          step.run();
          answer.complete(null);
        });
  }

  private <T> CompletableFuture<T> start(Job<T> job) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    return launch(answer, () -> answer.complete(job.run()));
  }

  private <T> CompletableFuture<T> launch(CompletableFuture<T> answer, Threads.Step step) {
    try {
      Future<?> running =
          threads.submit(
              () -> {
                try {
                  step.run();
                } catch (InterruptedException | RuntimeException e) {
                  answer.completeExceptionally(e);
                }
              });
      CompletableFuture<T> unused =
          answer.whenComplete((value, failure) -> running.cancel(answer.isCancelled()));
    } catch (RejectedExecutionException e) {
      answer.completeExceptionally(
          new Refusal(Refusal.Kind.NOT_NOW, MAX_RUNNING + " commands are running already."));
    }
    return answer;
  }

  private Refusal notLeader() {
    return new Refusal(Refusal.Kind.NOT_LEADER, components.self() + " does not lead.");
  }
}
