package dev.baton.node.pipeline.backlog;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Backlog;
import dev.baton.node.catalog.Backlogs;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.DeferredPlan;
import dev.baton.node.catalog.Peers;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Starts the queued work that is due, and holds its progress until an amendment records it. A table
 * has one task at a time. Only the feed's thread calls it, but for the methods that say otherwise.
 */
public final class BacklogRunner implements AutoCloseable {
  private static final int MOST_QUICK_PLANS = 25;

  /** After a drain that took no longer, the stream waits for the next, which is then the last. */
  private static final Duration QUICK_DRAIN = Duration.ofMillis(1100);

  /** A task that runs for longer shows as a problem. */
  private static final Duration LONG_TASK = Duration.ofSeconds(1);

  private final PipelineServices services;
  private final Supplier<CommittedState> committed;
  private final SpoolDrain drain;
  private final BacklogRetries retries;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("catch-up"));
  private final Semaphore ended = new Semaphore(0);
  private final Set<BacklogTask> running = ConcurrentHashMap.newKeySet();
  private final List<BacklogTask> unrecorded = new ArrayList<>();

  /** How long each table's last drain took, if it was this feed's and did not fail. */
  private final Map<TableId, Duration> lastDrains = new HashMap<>();

  private final Set<DeferredPlan> ranEarly = ConcurrentHashMap.newKeySet();

  /** The counters of the queued plans that have been seen to wait for earlier work. */
  private final Set<Version> waited = ConcurrentHashMap.newKeySet();

  /** The plans that wait for another source. */
  private volatile Map<DeferredPlan, Wait> waits = Map.of();

  private record Wait(String source, Deadline shown) {}

  public BacklogRunner(PipelineServices services, Supplier<CommittedState> committed) {
    this.services = services;
    this.committed = committed;
    this.retries = new BacklogRetries(services.retryBackoff());
    this.drain = new SpoolDrain(services, committed);
  }

  /** Takes note of the tasks that have ended, and starts those that are due. */
  public void dispatch(Backlogs queue) {
    ended.drainPermits();
    running.stream().filter(task -> task.took().isPresent()).toList().forEach(this::collect);
    retries.retain(queue::has);
    lastDrains.keySet().removeIf(table -> queue.spooled(table).isEmpty());
    Set<TableId> busy = new HashSet<>();
    Iterables.concat(running, unrecorded).forEach(task -> busy.addAll(task.tables));
    List<DeferredPlan> first = queue.firstPlans();
    ranEarly.retainAll(new HashSet<>(first));
    Set<DeferredPlan> ready = Sets.newIdentityHashSet();
    first.stream().filter(plan -> queue.blocking(plan).isEmpty()).forEach(ready::add);
    queue.plans().stream()
        .filter(plan -> !ready.contains(plan))
        .forEach(plan -> waited.add(plan.at()));
    waited.retainAll(queue.plans().stream().map(DeferredPlan::at).collect(Collectors.toSet()));
    List<DeferredPlan> quick = new ArrayList<>();
    waits = waitsAmong(ready);
    for (DeferredPlan plan : first) {
      Set<TableId> tables = plan.plan().sources();
      List<TableId> blocking = queue.blocking(plan);
      if (!Collections.disjoint(tables, busy)
          || !tables.stream().allMatch(retries::isDue)
          || waits.containsKey(plan)) {
        continue;
      }
      if (!blocking.isEmpty()) {
        overtake(plan, blocking, busy);
      } else if (plan.plan().touchesNoRows()
          && tables.stream().noneMatch(retries::has)
          && quick.stream().limit(1).allMatch(it -> it.plan().shards() == plan.plan().shards())) {
        quick.add(plan);
      } else {
        apply(BacklogTask.Kind.PLAN, List.of(plan), busy);
      }
    }
    if (!quick.isEmpty()) {
      apply(
          BacklogTask.Kind.QUICK_PLANS,
          quick.subList(0, Math.min(quick.size(), MOST_QUICK_PLANS)),
          busy);
    }
    if (!queue.spooled().isEmpty() && !committed.get().ledger().paused()) {
      // The oldest first, so that no table waits for those that sort before it.
      queue.spooled().stream()
          .filter(it -> it.hasRange() && !busy.contains(it.table()) && retries.isDue(it.table()))
          .sorted(
              Comparator.comparing((Backlog it) -> retries.has(it.table()))
                  .thenComparingLong(it -> it.written().value()))
          .forEach(backlog -> drain(backlog, first, busy));
    }
  }

  private Map<DeferredPlan, Wait> waitsAmong(Set<DeferredPlan> ready) {
    Peers peers = services.turns().latest();
    Map<DeferredPlan, Wait> now = new HashMap<>();
    for (DeferredPlan plan : ready) {
      peers
          .awaitedBy(plan.plan())
          .ifPresent(
              source ->
                  now.put(
                      plan,
                      new Wait(
                          source,
                          Optional.ofNullable(waits.get(plan))
                              .map(Wait::shown)
                              .orElseGet(() -> Deadline.after(LONG_TASK)))));
    }
    return now;
  }

  /**
   * Goes on dispatching until these tables have nothing under way, or the wait is over.
   *
   * @param over asked again and again
   */
  public void await(Backlogs queue, Set<TableId> tables, BooleanSupplier over)
      throws InterruptedException {
    while (true) {
      dispatch(queue);
      Set<TableId> left = new HashSet<>(tables);
      unrecorded.forEach(task -> left.removeAll(task.tables));
      if (left.isEmpty() || over.getAsBoolean()) {
        return;
      }
      boolean unused = ended.tryAcquire(20, TimeUnit.MILLISECONDS);
    }
  }

  /**
   * The tables that one more short drain brings level with the stream, if that stands still at
   * {@code now} meanwhile. Each is given once for each of its drains.
   */
  public Set<TableId> takeNearlyLevel(Backlogs queue, Version now) {
    dispatch(queue);
    Set<TableId> tables = new HashSet<>();
    for (Backlog backlog : queue.spooled()) {
      TableId table = backlog.table();
      if (backlog.until().equals(now)
          && !queue.hasPlans(table)
          && lastDrains.getOrDefault(table, QUICK_DRAIN).compareTo(QUICK_DRAIN) < 0) {
        lastDrains.put(table, QUICK_DRAIN);
        tables.add(table);
      }
    }
    return tables;
  }

  /** What the next amendment is to record. */
  public List<BacklogResult> progress() {
    return unrecorded.stream().flatMap(task -> task.progress().stream()).toList();
  }

  /** An amendment has recorded this progress, and given up the spooled rows of those tables. */
  public void recorded(List<BacklogResult> progress, Set<TableId> discarded) {
    retries.clear(discarded);
    Set<BacklogResult> done = Sets.newIdentityHashSet();
    done.addAll(progress);
    unrecorded.removeIf(task -> done.containsAll(task.progress()));
  }

  /** Whether the last attempt at a table's work has failed. For any thread. */
  public boolean isFailing(TableId table) {
    return retries.has(table);
  }

  /** Whether that was so since its target refuses it. */
  public boolean isRefused(TableId table) {
    return retries.isRefused(table);
  }

  /** Why tables are behind, under the names that they had then. For any thread. */
  public List<Problem> problems() {
    List<Problem> problems = new ArrayList<>(retries.all());
    waits.forEach(
        (plan, wait) -> {
          if (wait.shown().hasPassed()) {
            plan.plan()
                .sources()
                .forEach(
                    table ->
                        problems.add(
                            new Problem(
                                Code.SCHEMA_CHANGE_WAITING,
                                table,
                                "a schema change of its target waits for the source "
                                    + wait.source(),
                                "The table goes on as soon as that source has written its earlier rows, and made its own earlier changes.")));
          }
        });
    for (BacklogTask task : running) {
      if (System.nanoTime() - task.startedNanos > LONG_TASK.toNanos()) {
        task.tables.stream()
            .filter(table -> !retries.has(table))
            .forEach(table -> task.delay.ifPresent(why -> problems.add(why.about(table))));
      }
    }
    return problems;
  }

  /** The refusals that attempts have met which began no longer ago than this. For any thread. */
  public List<Problem> refusalsWithin(Duration age) {
    return retries.within(age).stream().filter(it -> it.severity() == Code.Severity.TABLE).toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void collect(BacklogTask task) {
    running.remove(task);
    task.tables.forEach(lastDrains::remove);
    task.failure()
        .ifPresent(why -> retries.failed(task.tables, why, task.kind.delayed, task.startedNanos));
    if (!task.progress().isEmpty()) {
      retries.clear(task.tables);
      unrecorded.add(task);
      if (task.kind == BacklogTask.Kind.DRAIN) {
        task.tables.forEach(table -> lastDrains.put(table, task.took().orElseThrow()));
      }
    }
  }

  private void apply(BacklogTask.Kind kind, List<DeferredPlan> plans, Set<TableId> busy) {
    DdlPlan all = DdlPlan.of(plans.stream().map(DeferredPlan::plan).toList());
    start(
        new BacklogTask(
            kind,
            all.sources(),
            Optional.of(all.delay()).filter(why -> kind == BacklogTask.Kind.PLAN),
            () -> {
              Map<TableId, Problem> refused = run(all);
              return plans.stream()
                  .<BacklogResult>map(
                      it ->
                          new BacklogResult.Applied(
                              it,
                              List.copyOf(
                                  Maps.filterKeys(refused, it.plan().sources()::contains).values()),
                              waited.contains(it.at()) || !it.plan().followed().isEmpty()))
                  .toList();
            }),
        busy);
  }

  /**
   * A plain rename does not wait for rows that are refused. It runs again, to no effect, in its
   * turn.
   */
  private void overtake(DeferredPlan plan, List<TableId> blocking, Set<TableId> busy) {
    if (!plan.plan().plainRenames().isEmpty()
        && !ranEarly.contains(plan)
        && blocking.stream().allMatch(retries::isRefused)) {
      start(
          new BacklogTask(
              BacklogTask.Kind.PLAN,
              plan.plan().sources(),
              Optional.empty(),
              () -> {
                ranEarly.add(plan);
                Map<TableId, Problem> unused = run(plan.plan());
                return List.of();
              }),
          busy);
    }
  }

  private Map<TableId, Problem> run(DdlPlan plan) throws InterruptedException {
    return services.ddlService().run(plan, () -> committed.get().ledger());
  }

  private void drain(Backlog backlog, List<DeferredPlan> firstPlans, Set<TableId> busy) {
    TableId table = backlog.table();
    boolean repeat = !backlog.merges() || !lastDrains.containsKey(table);
    start(
        new BacklogTask(
            BacklogTask.Kind.DRAIN,
            Set.of(table),
            Optional.empty(),
            () ->
                List.of(
                    drain.run(
                        backlog,
                        repeat,
                        firstPlans.stream()
                            .filter(it -> it.plan().settle().contains(table))
                            .flatMap(it -> it.plan().plainRenames().stream())
                            .toList()))),
        busy);
  }

  private void start(BacklogTask task, Set<TableId> busy) {
    if (running.stream().filter(other -> other.kind == task.kind).count() < task.kind.mostAtOnce) {
      busy.addAll(task.tables);
      running.add(task);
      threads.execute(
          () -> {
            task.run();
            ended.release();
          });
    }
  }
}
