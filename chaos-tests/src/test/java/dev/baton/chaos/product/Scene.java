package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Event;
import dev.baton.v1.GetHistoryRequest;
import dev.baton.v1.Problem;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.Status;
import dev.baton.v1.SwitchoverRequest;
import dev.baton.v1.Table;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster with a database of its name on both sides, and the steps that most tests take. */
final class Scene implements AutoCloseable {
  final Stack stack;
  final Cluster cluster;
  final String name;

  /** The nodes are stopped. No two scenes may have one name, since the ledger outlives them. */
  Scene(Stack stack, String name, int nodes) {
    this.stack = stack;
    this.name = name;
    stack.mysql().execute("CREATE DATABASE " + name);
    stack.prepareDatabase(name);
    cluster = new Cluster(stack, name, nodes).set("buffer.flush.time.ms", "20");
  }

  /** Runs statements in the scene's database, all in one session. */
  void mysql(String... statements) {
    stack.mysql().execute("USE " + name, String.join(";\n", statements));
  }

  /** Commits one transaction, and returns its GTID, or the offset at which it begins. */
  String transaction(String... statements) {
    String before = stack.mysql().position();
    mysql(statements);
    if (stack.mysql().isMariaDb()) {
      return stack.mysql().position();
    }
    return before.startsWith("binlog.")
        ? before
        : stack.mysql().value("SELECT GTID_SUBTRACT(@@global.gtid_executed, ?)", before);
  }

  /**
   * Runs a statement so that it holds on each replica. {@code $db} stands for the scene's database.
   */
  void clickhouse(String sql) {
    stack.execute(sql.replace("$db", name));
  }

  /** ClickHouse's answer, a line for each row, with a space between values. */
  List<String> select(String sql) {
    String query = sql.replace("$db", name);
    stack.clickhouse().syncFor(query);
    return stack.clickhouse().rows(query).stream().map(row -> String.join(" ", row)).toList();
  }

  /** The value of an expression over the ledger's row. */
  String ledger(String expression) {
    return stack
        .clickhouse()
        .value("SELECT %s FROM baton.state WHERE name = '%s'".formatted(expression, name));
  }

  void editLedger(String assignments) {
    stack
        .clickhouse()
        .execute(
            "ALTER TABLE baton.state UPDATE %s WHERE name = '%s'".formatted(assignments, name));
  }

  Traps traps() {
    return cluster.links().traps();
  }

  /**
   * Catches up, and fails unless these tables stream and equal their source. One whose cause was
   * just removed is halted until its next attempt.
   */
  Status requireEqual(String... tables) {
    cluster.awaitCaughtUp();
    Status status =
        cluster.await(
            List.of(tables) + " to stream",
            now ->
                Stream.of(tables)
                    .allMatch(
                        table -> state(now, table).equals(Optional.of(Table.State.STREAMING))));
    for (String table : tables) {
      Checker.requireEqual(List.of(Checker.of(stack).compare(name, table)));
    }
    return status;
  }

  /** The same, once the replicas have the same tables. */
  void requireEqualEverywhere(String... tables) {
    cluster.awaitCaughtUp();
    ClickHouse.awaitAlike(stack.replicas(), name);
    requireEqual(tables);
  }

  /** Waits until the status shows the replica of this index as healthy, or as not. */
  Status awaitHealth(int replica, boolean healthy) {
    return cluster.await(
        "replica " + replica + (healthy ? " to be healthy" : " to be unhealthy"),
        status -> status.getReplicas(replica).getHealthy() == healthy);
  }

  /** Starts a node, and gives what it prints as it refuses to run. */
  String refusal() {
    Node node = cluster.expectError("CLICKHOUSE_MISCONFIGURED").node("n1");
    node.start();
    assertThat(node.awaitExit()).isEqualTo(2);
    return node.log().text();
  }

  /** Waits until a table is halted with this code, and returns the problem. */
  Problem awaitHalted(String table, String code) {
    return awaitOnlyProblem(table, Table.State.HALTED, code);
  }

  /** Notices pass, as while a test's view has reached only some replicas, so it waits. */
  Problem awaitOnlyProblem(String table, Table.State state, String code) {
    Status status =
        cluster.await(
            "%s to be %s with only %s".formatted(table, state, code),
            now ->
                state(now, table).equals(Optional.of(state))
                    && now.getState() != Status.State.STARTING
                    && problemsOf(now, table).stream()
                        .map(Problem::getCode)
                        .toList()
                        .equals(List.of(code)));
    return problemsOf(status, table).get(0);
  }

  void awaitNoProblemOf(String table) {
    cluster.await("no problem of " + table, now -> problemsOf(now, table).isEmpty());
  }

  /** Waits until the whole stream is halted with this code, and returns the problem. */
  Problem awaitHalted(String code) {
    Status status = cluster.awaitProblem(code);
    assertThat(status.getState()).isEqualTo(Status.State.HALTED);
    return problem(status, code).orElseThrow();
  }

  /** Has the tables copied again, and fails unless that mends them and ends their problems. */
  void resync(String... tables) {
    List<String> names = Stream.of(tables).map(table -> name + "." + table).toList();
    ResyncRequest request = ResyncRequest.newBuilder().addAllTables(names).build();
    assertThat(cluster.leader().call(api -> api.resync(request)).getTablesList()).isEqualTo(names);
    // A replica that has just failed an insert gets a new target only after its next probe.
    requireEqualEverywhere(tables);
    Stream.of(tables).forEach(this::awaitNoProblemOf);
  }

  /** Asks again if the successor was too slow for its turn, which lasts a second. */
  static void switchTo(Node successor) {
    SwitchoverRequest request = SwitchoverRequest.newBuilder().setTo(successor.id()).build();
    Await.until(
        successor + " to take over",
        () -> {
          try {
            return successor
                .call(api -> api.switchover(request))
                .getLeader()
                .equals(successor.id());
          } catch (StatusRuntimeException e) {
            if (e.getStatus().getCode() == io.grpc.Status.Code.FAILED_PRECONDITION) {
              return false;
            }
            throw e;
          }
        });
  }

  List<Event> history(String kind) {
    return cluster
        .leader()
        .call(api -> api.getHistory(GetHistoryRequest.getDefaultInstance()))
        .getEventsList()
        .stream()
        .filter(event -> event.getKind().equals(kind))
        .toList();
  }

  Optional<Table.State> state(Status status, String table) {
    return status.getTablesList().stream()
        .filter(each -> each.getName().equals(name + "." + table))
        .map(Table::getState)
        .findFirst();
  }

  List<Problem> problemsOf(Status status, String table) {
    return status.getProblemsList().stream()
        .filter(problem -> problem.getTable().equals(name + "." + table))
        .toList();
  }

  static Optional<Problem> problem(Status status, String code) {
    return status.getProblemsList().stream().filter(it -> it.getCode().equals(code)).findFirst();
  }

  @Override
  public void close() {
    try {
      cluster.close();
    } finally {
      stack.dropDatabase(name);
    }
  }
}
