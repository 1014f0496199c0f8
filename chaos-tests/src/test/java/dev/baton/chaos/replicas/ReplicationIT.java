package dev.baton.chaos.replicas;

import static dev.baton.chaos.proxy.Request.containing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.TcpProxy;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Progress;
import dev.baton.chaos.stack.ReplicatedStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.ReplicatedTargets;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.Problem;
import dev.baton.v1.Replica;
import dev.baton.v1.Status;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One node before three ClickHouse servers that really replicate. */
@ExtendWith(Servers.class)
class ReplicationIT {
  private static final AtomicInteger tests = new AtomicInteger();
  @AutoClose private static ReplicatedStack stack;

  private Cluster cluster;
  private SteadyWriter writer;
  private ReplicatedTargets targets;

  @BeforeAll
  static void startServers(Stack base) {
    ReplicatedStack.obstacle().ifPresent(why -> abort(why));
    stack = ReplicatedStack.start(base, Progress.STDERR);
  }

  @BeforeEach
  void prepare() {
    cluster = new Cluster(stack, "replication" + tests.incrementAndGet(), 1);
    writer = SteadyWriter.create(stack.mysql(), cluster.name(), 50, 1);
    targets = ReplicatedTargets.of(stack, writer);
  }

  @AfterEach
  void cleanUp() {
    try {
      writer.close();
      cluster.close();
    } finally {
      stack.heal();
      stack.dropDatabase(cluster.name());
    }
  }

  @Test
  void aReplicaThatWasDownGetsTheTablesThatItLacks() {
    ClickHouse late = stack.replicas().get(2);
    late.server().kill();
    targets.createOn(stack.replicas().subList(0, 2));
    assertThat(cluster.baton("check").expect(1).out())
        .containsOnlyOnce("ERROR CLICKHOUSE_UNREACHABLE")
        .contains("1 error,");
    cluster.start();
    writer.write(20);
    cluster.awaitCaughtUp();

    late.server().start();

    String tables = "SELECT count() FROM system.replicas WHERE database = '" + cluster.name() + "'";
    Await.until("the tables on the third replica", () -> late.number(tables) == 2);
    Await.until("their rows", () -> targets.seen(late) >= writer.count());
    targets.requireExactlyOnce();

    // What it can't be given shows in the status, until somebody mends it.
    late.execute("DETACH TABLE " + cluster.name() + ".orders");
    assertThat(problems(cluster.awaitProblem("REPLICA_LACKS_TABLE"), "REPLICA_LACKS_TABLE"))
        .singleElement()
        .asString()
        .contains(cluster.name() + ".orders");
    late.execute("ATTACH TABLE " + cluster.name() + ".orders");
    cluster.await("the problem to go", s -> problems(s, "REPLICA_LACKS_TABLE").isEmpty());
  }

  @Test
  void aReplicaThatTurnsReadOnlyIsLeft() {
    targets.createOn(stack.replicas());
    cluster.start();
    writer.start().awaitMore(200);
    int first = cluster.links().replicas().indexOf(cluster.activeReplica());
    List<TcpProxy> links = stack.keeperLinks(stack.replicas().get(first));

    links.forEach(TcpProxy::refuse);

    Replica shown =
        cluster
            .await("the reason", s -> s.getReplicas(first).getReason().contains("read-only"))
            .getReplicas(first);
    assertThat(shown.getHealthy()).isFalse();
    assertThat(shown.getActive()).isFalse();
    writer.awaitMore(200);
    cluster.awaitCaughtUp();

    links.forEach(TcpProxy::pass);

    Status healed = cluster.await("its return", s -> s.getReplicas(first).getHealthy());
    assertThat(healed.getReplicas(first).getActive()).isFalse();
    writer.stop();
    cluster.awaitCaughtUp();
    targets.requireExactlyOnce();
  }

  /** Also shows that a repeat can be seen at all on these servers. */
  @Test
  void anInsertWhoseAnswerIsLostRepeatsOnlyWithoutDeduplication() {
    targets.createOn(stack.replicas());
    cluster.start();
    Traps traps = cluster.links().traps();
    Predicate<Request> streamed = containing("insert_deduplicate=1");

    Trap first = traps.dropAnswers(streamed, 1);
    writer.write(3);
    cluster.awaitCaughtUp();
    assertThat(first.hits()).isOne();
    targets.requireExactlyOnce();

    traps.dropAnswers(streamed, 1);
    traps.rewrite(streamed, settings -> settings.put("insert_deduplicate", "0"));
    writer.write(3);
    cluster.awaitCaughtUp();
    assertThat(targets.tally(stack.clickhouse()).duplicated()).isPositive();
  }

  @Test
  void theseServersAreVerifiedAndRepairedToo() {
    targets.createOn(stack.replicas());
    String table = cluster.name() + ".kinds";
    stack
        .mysql()
        .execute(
            "CREATE TABLE "
                + table
                + " (k VARCHAR(9) PRIMARY KEY, d DECIMAL(20,4), f FLOAT, g DOUBLE NOT NULL, u BIGINT UNSIGNED, t TEXT, j JSON)",
            "INSERT INTO "
                + table
                + " VALUES ('a', -0.5, 0.1, -1e300, 18446744073709551615, 'é', '[1]'), ('B', 100, NULL, 0, 0, '', NULL), ('', 0, 2, 5e-324, NULL, NULL, '{}')");
    stack.onEveryReplica(
        "CREATE TABLE %s (k String, d Nullable(Decimal(20,4)), f Nullable(Float32), g Float64, u Nullable(UInt64), t Nullable(String), j Nullable(String), _version UInt64, is_deleted UInt8) ENGINE = ReplicatedReplacingMergeTree(%s, _version) ORDER BY k"
            .formatted(table, stack.replicaArguments(cluster.name(), "kinds")));
    cluster.start();
    ClickHouse first = stack.clickhouse();
    first.execute("INSERT INTO " + table + " (k, g, _version) VALUES ('B', 1, 1001), ('b', 1, 1)");
    assertThat(cluster.baton("verify", "--repair").expect(0).out())
        .contains(
            "orders: EQUAL, 50 rows", "kinds: REPAIRED, 3 rows; 1 changed, 0 missing, 1 stray");
    assertThat(
            first.rows(
                "SELECT k, g FROM " + table + " FINAL WHERE is_deleted = 0 AND lower(k) = 'b'"))
        .containsExactly(List.of("B", "0"));
  }

  @Test
  void acksDecidesTheQuorum() {
    targets.createOn(stack.replicas());

    // One address, as of a load balancer, says nothing about how many replicas there are.
    cluster.set("clickhouse.server.urls", cluster.links().replicas().get(0).address().url());
    assertThat(problemsWhileInsertingWithQuorum("2")).doesNotContain("NO_QUORUM");

    cluster.set("acks", "all");
    assertThat(problemsWhileInsertingWithQuorum("3")).doesNotContain("NO_QUORUM");

    cluster.set("acks", "1");
    assertThat(problemsWhileInsertingWithQuorum("0")).contains("NO_QUORUM");
    targets.requireExactlyOnce();
  }

  @Test
  void replicasOfDifferentShardsAreRefused() {
    ClickHouse other = stack.addShard("2");
    cluster.set(
        "clickhouse.server.urls",
        stack.clickhouse().server().address().url() + "," + other.server().address().url());

    assertThat(refusal()).contains("belong to different shards", "clickhouse.server.urls");
    other.server().kill();
  }

  @Test
  void aClusterOfSeveralShardsIsRefused() {
    cluster.set("clickhouse.cluster", "two_shards");

    assertThat(refusal()).contains("two_shards has 2 shards", "clickhouse.cluster");
  }

  @Test
  void targetsThatWouldLoseOrRepeatRowsAreRefused() {
    for (ClickHouse replica : stack.replicas()) {
      replica.execute("CREATE DATABASE " + cluster.name());
      targets.create(replica, "orders", "orders-of-{replica}");
      targets.create(replica, "payments", "payments");
    }
    String payments = cluster.name() + ".payments";
    stack.clickhouse().execute("ALTER TABLE " + payments + " ADD COLUMN at DateTime DEFAULT now()");

    cluster.set("clickhouse.cluster", "one_shard").expectError("TARGET_UNSUITABLE").launch();

    Status status =
        cluster.await("both problems", s -> problems(s, "TARGET_UNSUITABLE").size() == 2);
    assertThat(problems(status, "TARGET_UNSUITABLE"))
        .anyMatch(message -> message.contains("orders") && message.contains("different paths"))
        .anyMatch(message -> message.contains(payments) && message.contains("column at"));
  }

  private List<String> problemsWhileInsertingWithQuorum(String quorum) {
    try (Trap inserts = cluster.links().traps().watch(containing("insert_deduplicate="))) {
      // A backlog, so that even the first insert of a new leader is seen.
      if (writer.count() > 0) {
        writer.write(5);
      }
      cluster.start();
      writer.write(5);
      Status status = cluster.awaitCaughtUp();
      cluster.stop();
      assertThat(inserts.caught())
          .extracting(insert -> insert.parameters().get("insert_quorum"))
          .containsOnly(quorum);
      return status.getProblemsList().stream().map(Problem::getCode).toList();
    }
  }

  private static List<String> problems(Status status, String code) {
    return status.getProblemsList().stream()
        .filter(problem -> problem.getCode().equals(code))
        .map(Problem::getMessage)
        .toList();
  }

  /** What a node prints as it refuses to start. */
  private String refusal() {
    Node node = cluster.expectError("CLICKHOUSE_MISCONFIGURED").node("n1");
    node.start();
    assertThat(node.awaitExit()).isEqualTo(2);
    return node.log().text();
  }
}
