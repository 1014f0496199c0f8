package dev.baton.chaos.cases;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.stack.Balancer;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The layouts of replicas, beside the list of URLs that every other test has. */
@ExtendWith(Servers.class)
class LayoutsIT {
  @ParameterizedTest
  @EnumSource(names = {"CLUSTER", "REPLICATED_DATABASE", "NGINX"})
  void eachKindOfWorkEndsAlikeOnAllReplicas(Layout layout, NativeStack stack) {
    run(layout, stack, "replicas-every-kind-of-work");
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = {"HAPROXY", "CLOUD"})
  void soItDoesBehindHaproxy(Layout layout, NativeStack stack) {
    run(layout, stack, "replicas-every-kind-of-work");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "CLUSTER, rules-layout",
    "REPLICATED_DATABASE, rules-layout",
    "NGINX, rules-layout",
    "CLUSTER, rules-merged-tenants",
    "REPLICATED_DATABASE, rules-merged-tenants",
    "NGINX, rules-merged-tenants",
    "CLUSTER, rules-failover",
    "REPLICATED_DATABASE, rules-failover",
    "NGINX, rules-failover"
  })
  void rulesShapeTheTargetsOnAllReplicas(Layout layout, String name, NativeStack stack) {
    run(layout, stack, name);
  }

  /** A replica that starts a table after its first insert leaves that insert's quorum open. */
  @Test
  void newTablesOfAReplicatedDatabaseTakeRowsAtOnce(NativeStack stack) {
    stack.use(Layout.REPLICATED_DATABASE);
    List<String> lines = new ArrayList<>(List.of("-- step: start"));
    for (int i = 0; i < Integer.getInteger("tables", 8); i++) {
      lines.add(
          "CREATE TABLE t%1$d (id INT PRIMARY KEY); INSERT INTO t%1$d VALUES (1);".formatted(i));
    }
    CaseRunner.run(stack, Case.parse("new-tables.sql", lines));
  }

  @Test
  void aRebuildBehindABalancerLosesNothingToAReplicaThatFetchesSlowly(NativeStack stack) {
    use(stack, Layout.HAPROXY);
    stack.mysql().execute("CREATE DATABASE slow", "CREATE TABLE slow.t (id INT PRIMARY KEY)");
    try (Cluster cluster = new Cluster(stack, "slow", 1).start()) {
      ClickHouse slow = stack.replicas().get(2);
      slow.execute("SYSTEM STOP FETCHES slow.t");
      for (int id = 1; id <= 6; id++) {
        stack.mysql().execute("INSERT INTO slow.t VALUES (" + id + ")");
        cluster.awaitCaughtUp();
      }
      stack.mysql().execute("ALTER TABLE slow.t MODIFY id BIGINT");
      cluster.awaitCaughtUp();

      ClickHouse.awaitAlike(stack.replicas(), "slow");
      Checker.of(stack).requireEqual("slow");
    } finally {
      stack.dropDatabase("slow");
    }
  }

  private static void run(Layout layout, NativeStack stack, String name) {
    use(stack, layout);
    CaseRunner.run(stack, Case.named(name));
  }

  private static void use(NativeStack stack, Layout layout) {
    Servers.require(
        Balancer.HAPROXY.isAvailable() && Balancer.NGINX.isAvailable(),
        "haproxy or nginx is not on the PATH.");
    stack.use(layout);
  }
}
