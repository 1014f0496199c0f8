package dev.baton.chaos.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The alert rules, the dashboard and the docs, against promtool and a real node's metrics. */
@ExtendWith(Servers.class)
class MonitoringFilesIT {
  private static final Path ALERTS = Folders.root().resolve("deploy/prometheus/alerts.yml");
  private static final Path DASHBOARD = Folders.root().resolve("deploy/grafana/baton.json");

  @Test
  void promtoolAcceptsTheRulesTheirTestsAndTheDashboardsQueries() throws IOException {
    Path folder = Folders.logs("promtool");
    List<Map<String, String>> rules =
        dashboardQueries().stream().map(query -> Map.of("record", "panel", "expr", query)).toList();
    Path queries =
        Folders.write(
            folder.resolve("queries.yml"),
            new Gson().toJson(Map.of("groups", List.of(Map.of("name", "all", "rules", rules)))));
    for (List<String> call :
        List.of(
            List.of("check", "rules", ALERTS.toString()),
            List.of("test", "rules", ALERTS.resolveSibling("alerts_test.yml").toString()),
            List.of("check", "rules", "--lint=none", queries.toString()))) {
      List<String> command =
          Stream.concat(Stream.of(Tools.find("promtool")), call.stream()).toList();
      Child.start("promtool", command, folder.resolve("log")).awaitSuccess(Await.PATIENCE);
    }
  }

  @Test
  void allThatTheyNameIsServedAndAllThatIsServedIsDocumented(Stack stack) throws IOException {
    String served;
    stack.mysql().execute("CREATE DATABASE metrics", "CREATE TABLE metrics.t (id INT PRIMARY KEY)");
    try (Cluster cluster = new Cluster(stack, "metrics", 1)) {
      cluster.start();
      stack.mysql().execute("INSERT INTO metrics.t VALUES (1)");
      cluster.awaitCaughtUp();
      served =
          Await.value(
              "the table's metrics",
              Await.PATIENCE,
              () ->
                  cluster
                      .leader()
                      .get("/metrics")
                      .filter(
                          it ->
                              it.contains("baton_table_state{")
                                  && it.contains("baton_target_rows_total{")));
    } finally {
      stack.dropDatabase("metrics");
    }
    List<String> names = matches("(?m)^(\\w+)[ {]", served);
    String used = Files.readString(ALERTS) + String.join("\n", dashboardQueries());
    assertThat(matches("\\b((?:baton|jvm|process)_\\w+)", used)).isNotEmpty().isSubsetOf(names);
    for (String selector : matches("(?<!job|source)=~?\"([^\"]+)\"", used)) {
      assertThat(Pattern.compile("\\|").splitAsStream(selector))
          .isSubsetOf(matches("=\"([^\"]+)\"", served));
    }
    assertThat(
            matches(
                "`(baton_\\w+)", Files.readString(Folders.root().resolve("docs/monitoring.md"))))
        .containsExactlyInAnyOrderElementsOf(matches("(?m)^# TYPE (baton_\\w+)(?<!_max) ", served));
  }

  private static List<String> dashboardQueries() throws IOException {
    List<String> queries = new ArrayList<>();
    JsonElement dashboard = JsonParser.parseString(Files.readString(DASHBOARD));
    for (JsonElement panel : dashboard.getAsJsonObject().getAsJsonArray("panels")) {
      for (JsonElement target : panel.getAsJsonObject().getAsJsonArray("targets")) {
        String query = target.getAsJsonObject().get("expr").getAsString();
        queries.add(query.replace("$__rate_interval", "1m"));
      }
    }
    assertThat(queries).isNotEmpty();
    return queries;
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(it -> it.group(1))
        .distinct()
        .toList();
  }
}
