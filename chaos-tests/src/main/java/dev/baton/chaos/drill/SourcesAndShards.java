package dev.baton.chaos.drill;

import com.google.common.collect.Iterables;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Server;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Replica;
import java.util.List;
import java.util.function.Predicate;

/**
 * Two sources write to two shards of two replicas, while a process of each kind is killed in turn.
 */
final class SourcesAndShards implements Drill {
  private static final String NAME = "sources_and_shards";
  private static final List<Integer> SHARDS = List.of(1, 2);
  private static final int CHANGES_BETWEEN_FAULTS = 300;

  @Override
  public String name() {
    return "sources-and-shards";
  }

  @Override
  public String summary() {
    return "two sources and two shards, with SIGKILL to each kind of process in turn";
  }

  @Override
  public boolean needsReplicas() {
    return true;
  }

  @Override
  public boolean isLong() {
    return true;
  }

  @Override
  public Result run(Site site) {
    site.close();
    try (NativeStack stack = NativeStack.start(site.screen()::aside, 3, Layout.SHARDS);
        Cluster cluster = new Cluster(stack, NAME)) {
      MySql second = stack.addMySql("second");
      try (SteadyWriter eu = SteadyWriter.create(stack.mysql(), NAME, 200, site.seed());
          SteadyWriter us = SteadyWriter.create(second, NAME, 200, site.seed() + 1)) {
        cluster.addSource("eu", stack.mysql());
        cluster.addSource("us", second);
        cluster.start();
        List<CountingViews> views =
            List.of(CountingViews.attach(stack, eu, "eu"), CountingViews.attach(stack, us, "us"));
        List<SteadyWriter> writers = List.of(eu.start(), us.start());
        try (Logbook log = new Logbook(site.screen(), cluster, () -> seen(views))) {
          new Kills(log, stack, cluster, writers, views).play(second);
          Timeline timeline = log.finish();
          writers.forEach(SteadyWriter::stop);
          cluster.awaitCaughtUp();
          ClickHouse.awaitAlike(stack.replicas(), NAME);
          compare(log, "eu", Checker.of(stack, "eu", stack.mysql()));
          compare(log, "us", Checker.of(stack, "us", second));
          return log.result(
              this, timeline, views.stream().map(log::tally).reduce(Rows::plus).orElseThrow());
        }
      }
    }
  }

  private static void compare(Logbook log, String source, Checker checker) {
    log.compare(checker, NAME, "every replica equals the source " + source + " in every value");
  }

  /** While a shard is down, nothing can be counted. */
  private static long seen(List<CountingViews> views) {
    try {
      return views.stream().mapToLong(CountingViews::seen).sum();
    } catch (Failure shardDown) {
      return 0;
    }
  }

  private record Kills(
      Logbook log,
      NativeStack stack,
      Cluster cluster,
      List<SteadyWriter> writers,
      List<CountingViews> views) {
    void play(MySql second) {
      awaitFlow();
      for (String source : List.of("eu", "us")) {
        Node leader = cluster.leaderOf(source);
        survive(leader + ", which leads " + source, leader::kill, leader::start);
      }
      for (int shard : SHARDS) {
        Server replica = inUse(shard);
        survive("the replica in use of shard " + shard, replica::kill, stack::heal);
      }
      survive("one of three ZooKeepers", stack.keepers().get(0)::kill, stack::heal);
      Node leader = cluster.leaderOf("us");
      Server replica = inUse(2);
      survive(
          leader + " and a replica at once",
          () -> {
            replica.kill();
            leader.kill();
          },
          () -> {
            stack.heal();
            leader.start();
          });

      log.fault("SIGKILL to the MySQL of us");
      second.server().kill();
      awaitFlow(views.get(0));
      recover("eu has gone on, and the MySQL of us starts again", second.server()::start);
      for (int shard : SHARDS) {
        log.fault("SIGKILL to both replicas of shard " + shard);
        stack.replicaSet().of(shard).forEach(it -> it.server().kill());
        writers.forEach(writer -> writer.awaitMore(CHANGES_BETWEEN_FAULTS));
        recover("they start again", stack::heal);
      }
      log.fault("SIGKILL to all nodes");
      cluster.nodes().forEach(Node::kill);
      recover("they start again", cluster::launch);
    }

    /** Both sources must flow while what is killed is away. */
    private void survive(String what, Runnable kill, Runnable start) {
      log.fault("SIGKILL to " + what);
      kill.run();
      awaitFlow();
      recover("both sources flow, and it starts again", start);
    }

    private void recover(String text, Runnable start) {
      log.repair(text);
      start.run();
      cluster.awaitMembers();
      cluster.await(
          "all replicas to be healthy",
          status -> status.getReplicasList().stream().allMatch(Replica::getHealthy));
      awaitFlow();
    }

    private void awaitFlow() {
      views.forEach(Kills::awaitFlow);
    }

    private static void awaitFlow(CountingViews source) {
      long goal = source.seen() + CHANGES_BETWEEN_FAULTS;
      Await.until("new rows in ClickHouse", () -> source.seen() >= goal);
    }

    /** As the leader of the first source has it. */
    private Server inUse(int shard) {
      Predicate<Replica> active = it -> it.getActive() && it.getShard() == shard;
      List<Replica> replicas =
          cluster
              .await(
                  "a replica in use", status -> status.getReplicasList().stream().anyMatch(active))
              .getReplicasList();
      return stack.replicas().get(Iterables.indexOf(replicas, active::test)).server();
    }
  }
}
