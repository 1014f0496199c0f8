package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Server;
import dev.baton.chaos.stack.Stack;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A node that can't start says why in one line, and exits with 2. */
@ExtendWith(Servers.class)
class StartUpIT {
  private static final String WRONG_PASSWORD = "wrong-s3cret";

  @Test
  void aWrongSetting(Cluster cluster) {
    cluster.set("database.pasword", WRONG_PASSWORD);

    assertThat(refusal(cluster)).contains("database.pasword", "Did you mean database.password?");
  }

  @Test
  void aWrongMySqlPassword(Cluster cluster) {
    cluster.set("database.password", WRONG_PASSWORD);

    assertThat(refusal(cluster)).contains("ACCESS_DENIED", "MySQL", "database.password");
  }

  @Test
  void aWrongClickHousePassword(Cluster cluster) {
    cluster.set("clickhouse.server.password", WRONG_PASSWORD);

    assertThat(refusal(cluster)).contains("ACCESS_DENIED", "ClickHouse", "password");
  }

  @Test
  void aSourceWithoutTls(Stack stack, Cluster cluster) {
    assumeTrue(stack instanceof NativeStack, "only the native stack has none");
    cluster.set("database.ssl.mode", "required").expectError("TLS_REFUSED");
    assertThat(refusal(cluster)).contains("TLS_REFUSED", "offers no TLS", "database.ssl.mode");
  }

  @Test
  void aSourceWithoutFullRowImages(Stack stack, Cluster cluster) {
    stack.mysql().execute("SET GLOBAL binlog_row_image = MINIMAL");
    try {
      assertThat(refusal(cluster))
          .contains("SOURCE_MISCONFIGURED", "binlog_row_image=MINIMAL", "binlog_row_image=FULL");
    } finally {
      stack.mysql().execute("SET GLOBAL binlog_row_image = FULL");
    }
  }

  @Test
  void twoServersThatDoNotReplicateThoughOneIsSlow(Stack stack, Cluster cluster) {
    assumeTrue(stack instanceof NativeStack, "only the native stack can add a server");
    Server other = ((NativeStack) stack).addClickHouse("unrelated").server();
    try {
      // Longer than any later probe waits.
      Trap slow =
          cluster
              .links()
              .traps()
              .replace("SELECT version()", "SELECT concat(version(), toString(sleep(3)))");
      String first = cluster.links().replicas().get(0).address().url();
      cluster.set("clickhouse.server.urls", first + "," + other.address().url());

      assertThat(refusal(cluster)).contains("CLICKHOUSE_MISCONFIGURED", other.address().url());
      slow.await();
    } finally {
      other.kill();
    }
  }

  @Test
  void waitMayBeCalledBeforeAnyNodeIsUp(Cluster cluster) {
    Node node = cluster.node("n1");
    CompletableFuture<Outcome> waiting = CompletableFuture.supplyAsync(() -> node.baton("wait"));
    node.start();

    assertThat(waiting.join().expect(0).out()).contains("Caught up");
  }

  @Tag("long")
  @Test
  void waitOutlastsALongRestart(Cluster cluster) throws InterruptedException {
    Node node = cluster.start().node("n1");
    cluster.stop();
    CompletableFuture<Outcome> waiting =
        CompletableFuture.supplyAsync(() -> node.baton("wait", "--timeout", "5m"));
    Thread.sleep(25_000);
    node.start();

    assertThat(waiting.join().expect(0).out()).contains("Caught up");
  }

  /** Starts a node, and returns the one line in which it says why it gave up. */
  private static String refusal(Cluster cluster) {
    Node node = cluster.expectError("ACCESS_DENIED|_MISCONFIGURED").node("n1");
    node.start();
    int code = node.awaitExit();
    String output = node.log().text();

    assertThat(code).as(output).isEqualTo(2);
    assertThat(output)
        .doesNotContain(WRONG_PASSWORD, MySql.PASSWORD, ClickHouse.PASSWORD, ".java:");
    List<String> complaints = output.lines().filter(line -> !line.contains(" INFO ")).toList();
    assertThat(complaints).hasSize(1);
    return complaints.get(0);
  }
}
