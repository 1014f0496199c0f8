package dev.baton.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.ReplicaSet;
import dev.baton.chaos.stack.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Has each file of {@code deploy/} read by its own tool, where that is installed. */
@ExtendWith(Servers.class)
class DeployIT {
  private static final Path DEPLOY = Folders.root().resolve("deploy");
  private static final Path COMPOSE = DEPLOY.resolve("compose/compose.yaml");
  private static final String CHART = DEPLOY.resolve("helm").toString();
  private static final String EXAMPLE = CHART + "/example.yaml";

  @Test
  void composeReadsItsFile() {
    assertThat(tool("docker-compose", "-f", COMPOSE.toString(), "config", "--services").lines())
        .hasSize(12);
  }

  /** Docker would mount an empty folder in the place of a missing file. */
  @Test
  void whatComposeMountsExists() throws Exception {
    List<Path> mounted =
        Pattern.compile("- (\\.[^:]+):/")
            .matcher(Files.readString(COMPOSE))
            .results()
            .map(mount -> COMPOSE.resolveSibling(mount.group(1)))
            .toList();

    assertThat(mounted).isNotEmpty().allSatisfy(file -> assertThat(file).isRegularFile());
    for (Path file : mounted) {
      if (file.toString().endsWith(".xml")) {
        var xml = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
        assertThat(xml.getDocumentElement().getTagName()).isEqualTo("clickhouse");
      }
    }
  }

  @Test
  void prometheusReadsItsFilesAsTheyAreMounted() throws IOException {
    Path folder = Folders.temporary();
    Files.copy(DEPLOY.resolve("prometheus/alerts.yml"), folder.resolve("alerts.yml"));
    Path config = Files.copy(DEPLOY.resolve("compose/prometheus.yml"), folder.resolve("p.yml"));

    assertThat(tool("promtool", "check", "config", config.toString())).contains("rules found");
  }

  @Test
  void systemdReadsTheUnit() throws IOException {
    String unit =
        Files.readString(DEPLOY.resolve("baton.service"))
            .replace("/opt/baton/bin/baton", '"' + Folders.root().toString() + "/bin/baton\"");
    Path file = Folders.write(Folders.temporary().resolve("baton.service"), unit);

    // It only warns of a key that it doesn't know.
    assertThat(tool("systemd-analyze", "verify", file.toString())).doesNotContain("baton.service");
  }

  @Test
  void helmLintsAndRendersTheChart() {
    assertThat(tool("helm", "lint", "--strict", CHART, "-f", EXAMPLE))
        .contains("0 chart(s) failed");
    assertThat(render())
        .contains(
            "kind: StatefulSet",
            "kind: PodDisruptionBudget",
            "example.com/baton:0.1.0",
            "scheme: HTTP}")
        .doesNotContain("ServiceMonitor", "api.tls");
    assertThat(render("--set", "tls.secret=pem,serviceMonitor.enabled=true,mountedSecrets={ca}"))
        .contains(
            "kind: ServiceMonitor",
            "serverName: shop.default.svc",
            "api.tls.key: /etc/baton-tls/tls.key",
            "/etc/baton-secrets/ca")
        .doesNotContain("scheme: HTTP}");
    for (String slip : List.of("replica=3", "config.node\\.id=one")) {
      assertThat(
              Program.run("helm", "template", CHART, "-f", EXAMPLE, "--set", slip).expect(1).err())
          .containsPattern("replica'|sets node.id itself");
    }
  }

  /** With this test's servers for theirs. ShippedConfigurationsTest reads those addresses. */
  @Test
  void checkPassesEachConfiguration(Stack stack, Cluster cluster) {
    stack.mysql().execute("CREATE TABLE " + cluster.name() + ".t (id INT PRIMARY KEY)");
    Map<String, String> environment =
        Map.of(
            "BATON_SKIP_BUILD", "1",
            "BATON_TOKEN", "token",
            "NODE", "localhost",
            "POD_NAME", "baton-0",
            "POD_IP", "127.0.0.1");
    String rendered = render("--show-only", "templates/config.yaml");
    Path charted =
        Folders.write(
            Folders.temporary().resolve("baton.yaml"),
            rendered.substring(rendered.indexOf("|\n") + 2));
    for (Path file :
        List.of(DEPLOY.resolve("baton.yaml"), DEPLOY.resolve("compose/baton.yaml"), charted)) {
      List<String> command = new ArrayList<>();
      command.add(Folders.root().resolve("baton").toString());
      command.addAll(List.of("check", "--config", file.toString()));
      for (String setting :
          List.of(
              "bind.address=127.0.0.1",
              "database.hostname=" + stack.mysql().server().address(),
              "database.password=" + MySql.PASSWORD,
              "database.include.list=" + cluster.name(),
              "clickhouse.server.urls=" + stack.clickhouse().server().address().url(),
              "clickhouse.server.password=" + ClickHouse.PASSWORD,
              "clickhouse.cluster=",
              "keeper.connect=" + stack.keepers().get(0).address())) {
        command.addAll(List.of("--set", setting));
      }
      Program.run(command, environment).expect(0);
    }
  }

  /** The nodes of every other test have these grants too, but on all databases. */
  @Tag("long")
  @Test
  void theScriptMakesAUserWhoCanDoEveryKindOfWork(NativeStack stack) throws IOException {
    List<String> script =
        Files.readAllLines(DEPLOY.resolve("clickhouse.sql")).stream()
            .filter(line -> line.endsWith(";"))
            .map(line -> line.replaceAll("(USER|TO) baton\\b", "$1 scripted"))
            .toList();
    script.forEach(stack::onEveryReplica);
    MySql mysql = stack.mysql();
    mysql.execute(
        "CREATE DATABASE shop",
        "USE shop",
        "CREATE TABLE a (id INT PRIMARY KEY) SELECT 1 AS id",
        "CREATE TABLE gone LIKE a",
        "CREATE TABLE keyless SELECT 1 AS n");
    try (Cluster cluster = new Cluster(stack, "shop", 1)) {
      cluster
          .set("clickhouse.server.user", "scripted")
          .set("clickhouse.server.password", "change-me")
          .set("clickhouse.cluster", ReplicaSet.CLUSTER);
      assertThat(cluster.baton("check").expect(0).out()).doesNotContain("GRANT");
      cluster.start();

      mysql.execute(
          "USE shop",
          "RENAME TABLE a TO b",
          "ALTER TABLE b MODIFY id BIGINT",
          "DROP TABLE gone",
          "TRUNCATE keyless",
          "ALTER TABLE keyless ADD m INT",
          "INSERT INTO keyless VALUES (2, 2)");
      cluster.awaitCaughtUp();
      cluster.baton("resync", "shop.keyless").expect(0);
      cluster.awaitCaughtUp();
      stack.replicaSet().wipe(stack.replicas().get(2));
      stack.heal();
      script.forEach(stack.replicas().get(2)::execute);

      ClickHouse.awaitAlike(stack.replicas(), "shop");
      Checker.of(stack).requireEqual("shop");
      cluster.baton("verify").expect(0);
    } finally {
      stack.renew(Layout.URLS);
    }
  }

  @Test
  void theGrantsCoverEverySystemTableThatBatonNames() throws IOException {
    Set<String> tables = new TreeSet<>();
    try (Stream<Path> files = Files.walk(Folders.root().resolve("node/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Pattern.compile("\\bsystem\\.([a-z_]+)")
            .matcher(Files.readString(file))
            .results()
            .forEach(name -> tables.add(name.group(1)));
      }
    }
    // Baton asks whether the first exists, does without the second, and only points to the third.
    tables.removeAll(Set.of("zookeeper", "server_settings", "distributed_ddl_queue"));
    // Every user may read these.
    tables.removeAll(Set.of("columns", "databases", "one", "settings", "tables"));

    assertThat(Files.readString(DEPLOY.resolve("clickhouse.sql")))
        .contains(tables.stream().map("GRANT SELECT ON system.%s TO"::formatted).toList());
  }

  private static String render(String... options) {
    return tool(
        Stream.concat(
                Stream.of("helm", "template", "shop", CHART, "-f", EXAMPLE), Stream.of(options))
            .toArray(String[]::new));
  }

  /** All that a tool prints as it succeeds. The test is skipped without the tool. */
  private static String tool(String... command) {
    boolean installed = Program.run("sh", "-c", "command -v " + command[0]).exitCode() == 0;
    assumeTrue(installed, command[0] + " is not installed");
    Outcome outcome = Program.run(command).expect(0);
    return outcome.out() + outcome.err();
  }
}
