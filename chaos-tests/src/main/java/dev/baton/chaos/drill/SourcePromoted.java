package dev.baton.chaos.drill;

import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySqlReplica;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;

/** MySQL's primary dies, and a second real MySQL that has all its transactions takes its place. */
final class SourcePromoted implements Drill {
  @Override
  public String name() {
    return "source-promoted";
  }

  @Override
  public String summary() {
    return "SIGKILL to MySQL, whose replica is promoted";
  }

  @Override
  public Result run(Site site) {
    site.close();
    if (!(site.stack() instanceof NativeStack stack)) {
      throw new Failure("A second MySQL needs the native stack. Set BATON_STACK=native.");
    }
    try (MySqlReplica replica = MySqlReplica.start(stack);
        Cluster cluster = new Cluster(stack, "source_promoted");
        SteadyWriter writer =
            SteadyWriter.create(stack.mysql(), cluster.name(), 200, site.seed())) {
      cluster.set(
          "database.hostname",
          cluster.links().mysql().address() + "," + replica.mysql().server().address());
      replica.awaitCaughtUp();
      cluster.start();
      CountingViews views = CountingViews.attach(stack, writer);
      writer.start();
      try (Logbook log = new Logbook(site.screen(), cluster, views::seen)) {
        play(log, cluster, replica, writer);
        Timeline timeline = log.finish();

        writer.stop();
        cluster.awaitCaughtUp(replica.mysql());
        log.compare(
            new Checker(replica.mysql(), stack.replicas()),
            cluster.name(),
            "ClickHouse equals the new primary in every value");
        return log.result(this, timeline, log.tally(views));
      }
    } finally {
      site.close();
    }
  }

  private static void play(
      Logbook log, Cluster cluster, MySqlReplica replica, SteadyWriter writer) {
    log.awaitFlow();
    // So that the old primary's last transactions can be had only from the new one's binlog.
    cluster.links().mysql().freeze();
    writer.awaitMore(50);
    log.fault("SIGKILL to MySQL's primary, whose last transactions Baton has not read");
    replica.killPrimaryLosingNothing();
    cluster.links().mysql().refuse();
    log.repair("the replica is promoted, and the writer moves to it");
    replica.promote();
    writer.moveTo(replica.mysql());
    writer.awaitMore(50);
    log.awaitFlow();
  }
}
