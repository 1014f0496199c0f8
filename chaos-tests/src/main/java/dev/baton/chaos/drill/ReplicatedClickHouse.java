package dev.baton.chaos.drill;

import static dev.baton.chaos.proxy.Request.containing;

import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.proxy.ClickHouseProxy;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.ReplicatedStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.ReplicatedTargets;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.chaos.workload.Tally;
import dev.baton.v1.Replica;
import java.util.List;

/** The replica in use dies among three that really replicate, with an insert unanswered. */
final class ReplicatedClickHouse implements Drill {
  @Override
  public String name() {
    return "replicated-clickhouse";
  }

  @Override
  public String summary() {
    return "SIGKILL to the one in use of three real ClickHouse 18.16 replicas";
  }

  @Override
  public Result run(Site site) {
    site.close();
    Stack base = site.stack();
    try (ReplicatedStack stack = ReplicatedStack.start(base, site.screen()::aside);
        Cluster cluster = new Cluster(stack, "replicated_clickhouse");
        SteadyWriter writer =
            SteadyWriter.create(stack.mysql(), cluster.name(), 200, site.seed())) {
      ReplicatedTargets targets = ReplicatedTargets.of(stack, writer).createOn(stack.replicas());
      cluster.start();
      writer.start();
      return play(site, cluster, targets);
    } finally {
      site.close();
    }
  }

  private Result play(Site site, Cluster cluster, ReplicatedTargets targets) {
    List<ClickHouse> replicas = targets.stack().replicas();
    ClickHouseProxy active = cluster.activeReplica();
    int index = cluster.links().replicas().indexOf(active);
    ClickHouse victim = replicas.get(index);
    ClickHouse witness = replicas.get((index + 2) % replicas.size());
    try (Logbook log = new Logbook(site.screen(), cluster, () -> targets.seen(witness))) {
      log.awaitFlow();

      // This block is on a quorum, and Baton doesn't know: it must go to another replica again.
      Hold answer =
          cluster
              .links()
              .traps()
              .holdAnswer(
                  containing("insert_deduplicate=1")
                      .and(request -> request.via().equals(active.address())));
      String quorum = answer.await().parameters().get("insert_quorum");
      log.fault("SIGKILL to the replica in use, before it has answered an insert");
      victim.server().kill();
      active.refuse();
      answer.close();
      log.check("2".equals(quorum), "inserts wait for two of the three replicas");
      cluster.await("the replica to show as unhealthy", s -> !s.getReplicas(index).getHealthy());
      log.awaitFlow();

      log.repair("the replica starts again");
      victim.server().start();
      active.pass();
      cluster.await(
          "healthy replicas", s -> s.getReplicasList().stream().allMatch(Replica::getHealthy));
      log.awaitFlow();
      log.check(!cluster.activeReplica().equals(active), "the inserts stayed where they had moved");
      Timeline timeline = log.finish();

      targets.writer().stop();
      cluster.awaitCaughtUp();
      return log.result(this, timeline, audit(log, targets));
    }
  }

  /** The worst of the replicas. */
  private static Rows audit(Logbook log, ReplicatedTargets targets) {
    long lost = 0;
    long duplicated = 0;
    for (ClickHouse replica : targets.stack().replicas()) {
      Tally tally = targets.tally(replica);
      lost = Math.max(lost, tally.lost());
      duplicated = Math.max(duplicated, tally.duplicated());
      if (!tally.isExactlyOnce()) {
        log.check(false, replica.server().address() + " holds " + tally);
      }
    }
    List<String> differences =
        targets.stack().replicas().stream()
            .flatMap(replica -> targets.differences(replica).stream())
            .toList();
    log.check(
        differences.isEmpty(),
        differences.isEmpty()
            ? "each replica equals MySQL in every value"
            : String.join("; ", differences));
    return new Rows(targets.writer().count(), lost, duplicated);
  }
}
