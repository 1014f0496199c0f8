package dev.baton.chaos.drill;

import static dev.baton.chaos.proxy.Request.containing;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.Revenue;
import dev.baton.chaos.workload.SteadyWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;

/**
 * Sums over a changelog must equal MySQL's GROUP BY after every kind of copy, though a leader dies
 * at each of a copy's steps, and at random moments between them.
 */
final class Aggregates implements Drill {
  private static final String DATABASE = "aggregates";
  private static final int ROWS = 20_000;
  private static final int RANDOM_KILLS = 3;

  private static final Predicate<Request> STAGING = containing("INSERT INTO `baton`.`", "input(");
  private static final Predicate<Request> SUBTRACTING = containing(", -`_sign` FROM");
  private static final Predicate<Request> PUBLISHING = containing("toInt8(sign(total))");
  private static final Predicate<Request> STREAMING = containing("`orders__changes`", "input(");

  @Override
  public String name() {
    return "aggregates";
  }

  @Override
  public String summary() {
    return "sums over a __changes table, through copies, a TRUNCATE and leaders' deaths";
  }

  @Override
  public boolean isLong() {
    return true;
  }

  @Override
  public Result run(Site site) {
    site.close();
    Stack stack = site.stack();
    try (Cluster cluster =
            new Cluster(stack, DATABASE).set("table.changelog.list", DATABASE + ".orders");
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), DATABASE, ROWS, site.seed())) {
      Play play = new Play(site.screen(), cluster, writer, new Random(site.seed()));
      play.all();
      return new Result(
          this, Optional.empty(), Optional.of(play.rows()), play.checks, Optional.empty());
    } finally {
      site.close();
    }
  }

  private static final class Play {
    final List<Check> checks = new ArrayList<>();
    private final List<Revenue> views = new ArrayList<>();
    private final Screen screen;
    private final Cluster cluster;
    private final SteadyWriter writer;
    private final Random random;
    private int kills;

    Play(Screen screen, Cluster cluster, SteadyWriter writer, Random random) {
      this.screen = screen;
      this.cluster = cluster;
      this.writer = writer;
      this.random = random;
    }

    void all() {
      Stack stack = cluster.stack();
      stack.mysql().execute("GRANT LOCK TABLES ON aggregates.* TO " + MySql.USER);
      views.add(Revenue.attachFirst(stack, DATABASE));
      writer.start();
      killThroughACopy(cluster::launch);
      compare("the first copy");

      cluster.baton("pause").expect(0);
      views.add(Revenue.attachLater(stack, DATABASE, "revenue_later"));
      cluster.baton("resume").expect(0);
      killAt(traps().holdRequest(STREAMING), "an insert is on its way");
      killAt(traps().holdAnswer(STREAMING), "an insert is unanswered");
      killAtRandom();
      compare("updates and deletes");

      // A change that the binlog lacks gives the resync a difference to publish.
      stack
          .mysql()
          .execute(
              "SET sql_log_bin = 0", "UPDATE aggregates.orders SET amount = amount + 1 LIMIT 1000");
      killThroughACopy(() -> cluster.baton("resync", DATABASE + ".orders").expect(0));
      compare("a resync");

      killThroughACopy(() -> stack.mysql().execute("TRUNCATE aggregates.orders"));
      compare("a TRUNCATE");

      stack.mysql().execute("TRUNCATE aggregates.orders");
      killAtRandom();
      compare("another TRUNCATE");
      checks.add(new Check(cluster.baton("verify").exitCode() == 0, "baton verify agrees"));
    }

    /** By how many orders the worst view is off. */
    Rows rows() {
      writer.stop();
      cluster.awaitCaughtUp();
      long due = orders(views.get(0).inMySql());
      var off =
          views.stream().mapToLong(view -> orders(view.inClickHouse()) - due).summaryStatistics();
      return new Rows(writer.count(), Math.max(0, -off.getMin()), Math.max(0, off.getMax()));
    }

    private static long orders(List<List<String>> groups) {
      return groups.stream().mapToLong(group -> Long.parseLong(group.get(1))).sum();
    }

    /** Each successor takes the copy up again, and gets one step further. */
    private void killThroughACopy(Runnable cause) {
      Hold staged = traps().holdAnswer(STAGING);
      Hold subtracted = traps().holdAnswer(SUBTRACTING);
      Hold sent = traps().holdRequest(PUBLISHING);
      cause.run();
      // An empty table stages nothing.
      Await.until("the copy", () -> staged.hits() + subtracted.hits() > 0);
      if (staged.hits() > 0) {
        killAt(staged, "it stages MySQL's rows");
      }
      staged.close();
      killAt(subtracted, "it subtracts the changelog");
      sent.await();
      Hold published = traps().holdAnswer(PUBLISHING);
      killAt(sent, "the difference is on its way");
      killAt(published, "the difference is in, but unanswered");
    }

    private void killAt(Hold hold, String moment) {
      hold.await();
      kill(moment);
      hold.release();
    }

    private void killAtRandom() {
      for (int i = 0; i < RANDOM_KILLS; i++) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(1500)));
        kill("it does whatever it does");
      }
    }

    private void kill(String moment) {
      Node leader = cluster.leader();
      screen.fault("SIGKILL to " + leader + " while " + moment);
      leader.kill();
      kills++;
      leader.start();
    }

    private void compare(String after) {
      cluster.awaitCaughtUp();
      writer.awaitMore(100);
      writer.stop();
      cluster.awaitCaughtUp();
      List<List<String>> due = views.get(0).inMySql();
      List<List<List<String>>> found = views.stream().map(Revenue::inClickHouse).toList();
      boolean equal = !due.isEmpty() && found.stream().allMatch(due::equals);
      checks.add(
          new Check(
              equal,
              "after %s, with %d leaders killed so far: %s"
                  .formatted(
                      after,
                      kills,
                      equal ? "the sums equal MySQL's GROUP BY" : found + " is not " + due)));
      writer.start();
    }

    private Traps traps() {
      return cluster.links().traps();
    }
  }
}
