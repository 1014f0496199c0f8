package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.util.Parallel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs one DDL plan, each step on all its shards before the next. Another leader may do so too. */
final class PlanRun {
  /** New tables get their names together, as many as this. */
  private static final int MOST_AT_ONCE = 25;

  private final DdlPlan plan;
  private final List<DdlExecutor> shards;
  private final Map<TableId, Problem> refused = new TreeMap<>();

  PlanRun(DdlPlan plan, List<DdlExecutor> shards) {
    this.plan = plan;
    this.shards = shards;
  }

  /** Gives what ClickHouse refused for good, by source table. */
  Map<TableId, Problem> run() throws InterruptedException {
    Parallel.each(shards, shard -> () -> shard.settle(plan));
    List<DdlStep> steps = plan.steps();
    for (int at = 0; at < steps.size(); ) {
      List<DdlStep.Create> fresh = freshTables(at);
      if (fresh.size() < 2
          || Parallel.map(shards, shard -> shard.tryTogether(fresh)).contains(false)) {
        for (DdlStep step : steps.subList(at, at + Math.max(1, fresh.size()))) {
          attempt(step);
        }
      }
      at += Math.max(1, fresh.size());
    }
    Set<TableId> created =
        steps.stream()
            .filter(DdlStep.Create.class::isInstance)
            .map(step -> step.names().get(0))
            .collect(Collectors.toSet());
    shards.forEach(shard -> Ddl.awaitStarted(shard.servers(), created));
    return refused;
  }

  /**
   * No shard puts a rebuilt table in its place before all have built theirs, since one may refuse
   * its rows.
   */
  static void create(List<DdlExecutor> shards, Function<DdlExecutor, DdlStep.Create> step)
      throws InterruptedException {
    Parallel.each(
        Parallel.map(shards, shard -> shard.prepare(step.apply(shard))), place -> place::run);
  }

  private List<DdlStep.Create> freshTables(int from) {
    boolean replicates = shards.stream().anyMatch(shard -> shard.group().replicates());
    return plan.steps().subList(from, plan.steps().size()).stream()
        .takeWhile(
            step ->
                !replicates
                    && step instanceof DdlStep.Create create
                    && !create.view()
                    && !create.replaces().exists()
                    && create.fill().isEmpty())
        .limit(MOST_AT_ONCE)
        .map(DdlStep.Create.class::cast)
        .toList();
  }

  private void attempt(DdlStep step) throws InterruptedException {
    if (!(step instanceof DdlStep.Move) && refused.containsKey(step.sources().get(0))) {
      return;
    }
    try {
      perform(step);
    } catch (ProblemException e) {
      for (TableId source : step.sources()) {
        refused.put(source, Sink.refusal(source, e).orElseThrow(() -> e).about(source));
      }
    }
  }

  private void perform(DdlStep step) throws InterruptedException {
    if (step instanceof DdlStep.Create create) {
      create(shards, shard -> create);
    } else if (step instanceof DdlStep.Reshard reshard) {
      new Resharding(reshard, shards, plan).run();
    } else {
      Parallel.each(shards, shard -> () -> shard.perform(step, plan));
    }
    if (step instanceof DdlStep.Move && plan.shards() > 0) {
      // Until then, the names that it has freed or taken lead nowhere.
      Parallel.each(
          shards,
          shard -> () -> new DistributedTables(shard.group()).follow(step.names(), Map.of()));
    }
  }
}
