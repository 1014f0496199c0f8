package dev.baton.chaos.cases;

import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Stack;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Runs one case on a cluster of its own. No two may share a stack at the same time. */
public final class CaseRunner {
  private static final String PREFIX = "app";

  private static final Pattern CREATED = Pattern.compile("CREATE DATABASE (" + PREFIX + "\\w+)");

  private final Stack stack;
  private final Cluster cluster;
  private final Set<String> unequal = new HashSet<>();
  private Predicate<String> excluded = table -> false;

  private CaseRunner(Cluster cluster) {
    this.stack = cluster.stack();
    this.cluster = cluster;
  }

  /** Fails, naming the line, unless all that the case asks for holds. */
  public static void run(Stack stack, Case script) {
    String name =
        stack.layout().name().toLowerCase(Locale.ROOT)
            + stack.mysql().server().address().port()
            + "_"
            + script.name().replaceFirst("\\.sql$", "").replaceAll("\\W", "_");
    stack.mysql().execute("CREATE DATABASE " + PREFIX);
    stack.prepareDatabase(PREFIX);
    if (script.items().stream().anyMatch(item -> item.text().contains("numbers.s"))) {
      stack.mysql().createNumbers();
    }
    script.items().stream()
        .flatMap(item -> CREATED.matcher(item.text()).results())
        .forEach(created -> stack.prepareDatabase(created.group(1)));
    try (Cluster cluster =
        new Cluster(stack, name, nodesFor(script)).set("database.include.list", PREFIX + ".*")) {
      CaseRunner runner = new CaseRunner(cluster);
      for (Case.Item item : script.items()) {
        runner.at(script.name() + ":" + item.line(), () -> runner.apply(item));
      }
      runner.at(script.name() + ", at its end", runner::compare);
    } finally {
      stack.heal();
      cleanUp(stack);
    }
  }

  /** Followers take part in nothing but a change of leader, and each takes seconds to start. */
  private static int nodesFor(Case script) {
    boolean handsOver =
        script.items().stream()
            .anyMatch(
                item ->
                    item.kind() == Case.Kind.STEP
                        && item.text().matches(".*(leader|switchover).*"));
    return Integer.getInteger("cases.nodes", handsOver ? 2 : 1);
  }

  private void at(String place, Runnable action) {
    try {
      action.run();
    } catch (Failure e) {
      throw new Failure(place + ": " + e.getMessage() + "\n" + cluster.report());
    }
  }

  private void apply(Case.Item item) {
    String text = item.text();
    switch (item.kind()) {
      case CASE, SOURCES -> {}
      case MYSQL -> stack.mysql().execute("USE " + PREFIX, text);
      case CONFIG -> split(text, text.indexOf('='), "=", this::configure);
      case ENV -> split(text, text.indexOf('='), "=", cluster::env);
      case STEP -> new Steps(cluster).take(text.strip());
      case CLICKHOUSE -> stack.execute(text);
      case VIEW -> split(text, text.indexOf('.'), ".", this::attachView);
      case CHECK -> split(text, text.lastIndexOf(" =>"), " =>", this::check);
      case EVENTUALLY -> split(text, text.lastIndexOf(" => "), " => ", this::eventually);
      case PROBLEM -> cluster.awaitProblem(text.strip());
      case UNEQUAL -> unequal.add(text.strip());
    }
  }

  private static void split(String text, int at, String mark, BiConsumer<String, String> action) {
    if (at < 0) {
      throw new Failure("this directive needs a '" + mark.strip() + "'");
    }
    action.accept(text.substring(0, at), text.substring(at + mark.length()));
  }

  private void configure(String key, String value) {
    cluster.set(key, value);
    if (key.equals("table.exclude.list")) {
      excluded = Pattern.compile(value.replace(',', '|')).asMatchPredicate();
    }
  }

  private void attachView(String database, String table) {
    String target = database + "." + table;
    stack.createOnShards(
        target + "_seen", "(version UInt64) ENGINE = " + Stack.deduplicatingEngine("version"));
    stack.execute(
        "CREATE MATERIALIZED VIEW %s_view TO %s AS SELECT _version AS version FROM %s WHERE version %% 2 = 0"
            .formatted(target, stack.local(target + "_seen"), stack.local(target)));
  }

  private void check(String sql, String afterArrow) {
    String expected = afterArrow.replaceFirst("^ ", "");
    for (ClickHouse replica : catchUp()) {
      String actual = answer(replica, sql);
      if (!actual.equals(expected)) {
        throw new Failure(
            "%s\n  should give: %s\n     but gave: %s\n  on %s"
                .formatted(sql, expected, actual, replica.server().address()));
      }
    }
  }

  private void eventually(String sql, String expected) {
    Await.until(
        sql + " to give " + expected,
        () ->
            cluster.reachableReplicas().stream()
                .allMatch(replica -> answer(replica, sql).equals(expected)));
  }

  /** In one line, as a case spells it. */
  private static String answer(ClickHouse replica, String sql) {
    return replica.value(sql).replace("\n", " / ");
  }

  /** Waits until the replicas that the nodes can reach have all that MySQL has, and gives them. */
  private List<ClickHouse> catchUp() {
    cluster.awaitCaughtUp();
    List<ClickHouse> replicas = cluster.reachableReplicas();
    for (String database : ours(stack.clickhouse().rows("SHOW DATABASES"))) {
      ClickHouse.awaitAlike(replicas, database);
    }
    return replicas;
  }

  private void compare() {
    Checker checker = new Checker(stack.mysql(), catchUp());
    List<Comparison> comparisons = new ArrayList<>();
    for (String database : ours(stack.mysql().rows("SHOW DATABASES"))) {
      checker.tables(database).stream()
          .filter(table -> !excluded.or(unequal::contains).test(database + "." + table))
          .forEach(table -> comparisons.add(checker.compare(database, table)));
    }
    Checker.requireEqual(comparisons);
  }

  private static void cleanUp(Stack stack) {
    // A prepared transaction that a failed case left behind would hold its tables for ever.
    stack.mysql().rollBackPrepared();
    ours(stack.mysql().rows("SHOW DATABASES")).forEach(stack::dropDatabase);
    ours(stack.clickhouse().rows("SHOW DATABASES")).forEach(stack::dropDatabase);
  }

  private static List<String> ours(List<List<String>> databases) {
    return databases.stream()
        .map(row -> row.get(0))
        .filter(name -> name.startsWith(PREFIX))
        .toList();
  }
}
