package dev.baton.chaos.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.TcpProxy;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.SteadyWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The status page in a real browser, served by a follower that asks for a token. */
@ExtendWith(Servers.class)
@OneServer
class StatusPageIT {
  private static final String TOKEN = "open-sesame";
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  /** Adds tables to the node's answers: real ones would take a minute to create. */
  private static final String MANY_TABLES =
      """
      const real = window.fetch;
      window.fetch = async (...call) => {
        const body = await (await real(...call)).json();
        for (let i = body.tables?.length; i < 2000; i++) {
          body.tables.push({name: 'many.t' + i, state: i === 1999 ? 'HALTED' : 'STREAMING'});
        }
        return Response.json(body);
      };
      """;

  @Test
  void showsAClusterThroughAFailover(Stack stack, Cluster cluster) throws IOException {
    String db = cluster.name();
    stack
        .mysql()
        .execute(
            "USE " + db,
            "CREATE TABLE `%s` (id INT PRIMARY KEY, _row_exists INT)".formatted(MARKUP));
    Node leader = cluster.node("n1");
    Node follower = cluster.node("n2");
    // So slow that the copy of the writer's tables outlasts the test.
    cluster.set("api.token", TOKEN).set("snapshot.max.rows.per.second", "20");
    try (Browser browser = new Browser();
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), db, 3000, 1)) {
      leader.start();
      Await.until("a leader", () -> leader.get("/leader").isPresent());
      follower.start();
      Await.until("a follower", () -> follower.get("/readiness").isPresent());
      writer.start(Duration.ofMillis(200));

      browser.open("http://anyone:%s@%s/".formatted(TOKEN, follower.http()));
      browser.awaitText("header", db + " RUNNING");
      browser.awaitText(
          "#nodes",
          "n1 LEADER " + leader.grpc() + " n2 serves this page FOLLOWER " + follower.grpc());
      browser.awaitText("#updated", "Served by n2, with the status of n1");
      browser.awaitText("#replicas", "ACTIVE");
      browser.awaitText("#replicas", "STANDBY");
      Await.until("a bottleneck", () -> browser.text("#figures").matches(".*Bottleneck \\w.*"));
      browser.awaitText("#tables", " of ~");
      browser.awaitText("#problems", "TABLE_UNSUPPORTED " + db + "." + MARKUP);
      browser.awaitText("#problems", "Fix: Rename it in MySQL");
      assertThat(browser.text("#tables")).contains(MARKUP);
      assertThat(browser.count("main img")).isZero();
      Await.until(
          "the rows' line to rise", () -> height(browser, "#rows-chart .line.series-0") > 0);
      assertThat(browser.complaints())
          .as("but for a slow leader")
          .allMatch(line -> line.contains("/history"));
      assertThat(loadedFrom(browser)).isEqualTo(follower.http().toString());

      leader.kill();
      browser.awaitText("#figures", "Leader n2 epoch 2");
      browser.awaitText("#history", "2 LEADER n2: ");
      browser.awaitText("#nodes", "DOWN " + leader.grpc());
      browser.awaitText("#problems", "NO_STANDBY");
      assertThat(browser.count("#lag-chart .mark")).isOne();
      browser.screenshot(1280, cluster.configFile().resolveSibling("page.png"));

      browser.run(MANY_TABLES);
      browser.awaitText("#figures", "Tables 2,000 2 halted");
      assertThat(browser.text("#tables tbody")).contains("many.t1999 HALTED");
      assertThat(browser.count("#tables tbody tr")).isEqualTo(12);
      browser.click("#tables button");
      assertThat(browser.count("#tables tbody tr")).isEqualTo(2000);
      assertThat(browser.text(":focus")).isEqualTo("Show fewer");
      browser.type("#filter", "T123");
      assertThat(browser.count("#tables tbody tr")).isEqualTo(11);

      follower.kill();
      browser.awaitText("#offline", "n2 gives no status");
    }
  }

  @Tag("long")
  @Test
  void showsAllSourcesOrOne(Stack stack) throws IOException {
    assumeTrue(stack instanceof NativeStack);
    MySql second = ((NativeStack) stack).addMySql("paged");
    try (Cluster cluster = new Cluster(stack, "paged", 1);
        Browser browser = new Browser()) {
      for (MySql each : List.of(stack.mysql(), second)) {
        each.execute("CREATE DATABASE paged", "CREATE TABLE paged.items (id INT PRIMARY KEY)");
      }
      cluster.addSource("eu", stack.mysql());
      TcpProxy us = cluster.addSource("us", second).link();
      cluster.start();
      us.refuse();
      browser.open(cluster.node("n1").http().url());
      browser.awaitText("#problems", "SOURCE_UNREACHABLE us");
      browser.awaitText("#sources tbody tr", "WAITING n1, epoch 1");
      browser.awaitText("#figures", "Sources with a leader 2 of 2");
      browser.awaitText("#history", "us 1 LEADER");
      assertThat(browser.text("#tables")).contains("eu:paged.items", "us:paged.items");
      browser.screenshot(1280, cluster.configFile().resolveSibling("page.png"));
      browser.click("#sources a[href$=eu]");
      browser.awaitText("#figures", "Leader n1 epoch 1");
      assertThat(browser.text("#sources")).contains("RUNNING").doesNotContain("WAITING");
      assertThat(browser.complaints()).isEmpty();
    } finally {
      second.server().kill();
      stack.dropDatabase("paged");
    }
  }

  private static double height(Browser browser, String selector) {
    return browser
        .run("return document.querySelector(arguments[0])?.getBBox().height ?? 0", selector)
        .getAsDouble();
  }

  private static String loadedFrom(Browser browser) {
    return browser
        .run(
            "const all = performance.getEntriesByType('resource');"
                + " return [...new Set(all.map(it => new URL(it.name).host))].join()")
        .getAsString();
  }
}
