package dev.baton.chaos.drill;

import com.google.common.base.Stopwatch;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.proxy.ClickHouseProxy;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.ReplicatedStack;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.ReplicatedTargets;
import dev.baton.chaos.workload.SteadyWriter;
import java.time.Duration;
import java.util.List;

/** A replica dies for good with rows that it alone had acknowledged, and the leader dies too. */
final class LostReplica implements Drill {
  private static final int UNREPLICATED_TRANSACTIONS = 30;

  @Override
  public String name() {
    return "lost-replica";
  }

  @Override
  public String summary() {
    return "with acks: 1, a real replica is lost with rows that no other has, and then the leader";
  }

  @Override
  public Result run(Site site) {
    site.close();
    try (ReplicatedStack stack = ReplicatedStack.start(site.stack(), site.screen()::aside);
        Cluster cluster = new Cluster(stack, "lost_replica").set("acks", "1");
        SteadyWriter writer =
            SteadyWriter.create(stack.mysql(), cluster.name(), 500, site.seed())) {
      ReplicatedTargets targets = ReplicatedTargets.of(stack, writer).createOn(stack.replicas());
      cluster.start();
      return play(site, cluster, targets);
    } finally {
      site.close();
    }
  }

  private Result play(Site site, Cluster cluster, ReplicatedTargets targets) {
    SteadyWriter writer = targets.writer();
    ClickHouseProxy active = cluster.activeReplica();
    List<ClickHouse> replicas = targets.stack().replicas();
    ClickHouse victim = replicas.get(cluster.links().replicas().indexOf(active));
    List<ClickHouse> survivors = replicas.stream().filter(it -> !it.equals(victim)).toList();
    ClickHouse witness = survivors.get(0);
    Await.until("the copy on all replicas", () -> wrongRows(targets, survivors) == 0);
    try (Logbook log = new Logbook(site.screen(), cluster, () -> targets.seen(witness))) {
      log.fault("the other replicas stop fetching, while the one in use acknowledges inserts");
      survivors.forEach(replica -> replica.execute("SYSTEM STOP FETCHES"));
      writer.write(UNREPLICATED_TRANSACTIONS);
      cluster.awaitCaughtUp();
      long lost = wrongRows(targets, survivors);
      if (lost == 0) {
        throw new Failure("The fault never fired: expected rows that only one replica has");
      }
      Node leader = cluster.leader();
      log.fault("SIGKILL to that replica, for good, and to " + leader);
      victim.server().kill();
      active.refuse();
      leader.kill();
      Stopwatch clock = Stopwatch.createStarted();
      survivors.forEach(replica -> replica.execute("SYSTEM START FETCHES"));
      writer.start(Duration.ofMillis(200));
      Await.until(
          "a repair of both tables",
          () ->
              cluster
                      .leader()
                      .log()
                      .text()
                      .lines()
                      .filter(line -> line.contains("a replica was lost"))
                      .count()
                  >= SteadyWriter.TABLES.size());
      log.repair("the new leader has repaired both tables");
      log.check(
          true,
          "%s rows were wrong on the survivors, and were repaired unasked within %s"
              .formatted(Screen.count(lost), Result.seconds(clock.elapsed())));
      log.awaitFlow();
      Timeline timeline = log.finish();
      writer.stop();
      cluster.awaitCaughtUp();
      // The other survivor fetches slowly for as long as it keeps asking for the lost parts too.
      ClickHouse inUse = replicas.get(cluster.links().replicas().indexOf(cluster.activeReplica()));
      long left = targets.wrongRows(inUse);
      log.check(left == 0, left + " rows differ from MySQL's on the replica now in use");
      log.check(cluster.baton("verify").exitCode() == 0, "baton verify agrees");
      Rows rows = new Rows(writer.count(), left, targets.repeated(inUse));
      return log.result(this, timeline, rows);
    }
  }

  private static long wrongRows(ReplicatedTargets targets, List<ClickHouse> replicas) {
    return replicas.stream().mapToLong(targets::wrongRows).max().orElseThrow();
  }
}
