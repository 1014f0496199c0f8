package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.Event;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.Replica;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.Status;
import dev.baton.v1.WaitRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** An operator's commands, each given to a follower. */
@ExtendWith(Servers.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommandsIT {
  private final Scene scene;
  private final Cluster cluster;

  CommandsIT(Stack stack) {
    scene = new Scene(stack, "commands", 3);
    cluster = scene.cluster.set("table.include.list", "commands.t");
  }

  @BeforeAll
  void create() {
    scene.mysql(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)",
        "CREATE TABLE added (id INT PRIMARY KEY)",
        "INSERT INTO added VALUES (1)");
  }

  @BeforeEach
  void start() {
    cluster.start();
  }

  @AfterAll
  void stop() {
    scene.close();
  }

  @Test
  void everyNodeGivesTheStatusOfTheWholeCluster() {
    insert();
    Status truth = scene.requireEqual("t");
    Node leader = cluster.leader();
    assertThat(truth.getCluster()).isEqualTo("commands");
    assertThat(truth.getLeader() + " " + truth.getEpoch())
        .isEqualTo(scene.ledger("leader || ' ' || toString(epoch)"));
    assertThat(truth.getReplicasList())
        .hasSameSizeAs(scene.stack.addresses())
        .filteredOn(Replica::getActive)
        .hasSize(1);
    assertThat(truth.getNodesList())
        .extracting(node -> node.getId() + " " + node.getRole() + " " + node.getAddress())
        .containsExactlyInAnyOrderElementsOf(
            cluster.nodes().stream()
                .map(
                    node ->
                        node.id() + (node.equals(leader) ? " LEADER " : " FOLLOWER ") + node.grpc())
                .toList());

    for (Node node : cluster.nodes()) {
      // A follower gives its own view when the leader is slow, so one answer proves nothing.
      Await.until(
          node + " to agree over gRPC",
          () ->
              agree(truth, node.call(api -> api.getStatus(GetStatusRequest.getDefaultInstance()))));
      Await.until(
          node + " to agree over HTTP",
          () -> node.status().filter(it -> agree(truth, it)).isPresent());
      assertThat(node.get("/leader").isPresent())
          .as("/leader of %s", node)
          .isEqualTo(node.equals(leader));
      assertThat(node.get("/metrics").orElseThrow()).contains("# TYPE baton_");
    }
    assertThat(leader.get("/metrics").orElseThrow())
        .containsPattern("(?m)^baton_inserts_seconds_count\\S* [1-9]");

    Await.until(
        "the command's JSON to agree",
        () -> agree(truth, parse(follower().baton("status", "--format", "json").expect(0).out())));
    Await.until(
        "the command's text to name the leader",
        () ->
            cluster
                .baton("status")
                .expect(0)
                .out()
                .contains("Cluster commands: RUNNING, leader " + leader.id()));
    Await.until(
        "the commands' class archive",
        Folders.root().resolve("node/target/client.jsa").toFile()::isFile);
  }

  @Test
  void waitReturnsOnlyOnceAllIsInClickHouse() {
    Node follower = follower();
    CompletableFuture<?> patient;
    try (Dam dam = new Dam(scene.traps(), Wire.STREAMED_OR_SPOOLED)) {
      insert();
      dam.await();
      WaitRequest request = WaitRequest.getDefaultInstance();
      patient = CompletableFuture.runAsync(() -> follower.call(api -> api.wait(request)));
      Outcome hasty = follower.baton("wait", "--timeout", "1s").expect(1);
      assertThat(hasty.err()).containsIgnoringCase("timed out");
      assertThat(patient).isNotDone();
    }

    patient.join();
    Checker.requireEqual(List.of(Checker.of(scene.stack).compare(scene.name, "t")));
    assertThat(follower.baton("wait").expect(0).out()).contains("Caught up");
  }

  @Test
  void switchoverHandsTheLeadToTheNamedNodeAndShowsInTheHistory() {
    Node old = cluster.leader();
    Node asked = cluster.followers().get(0);
    Node chosen = cluster.followers().get(1);

    // A successor that is a second late has lost its turn, and the command says so.
    Outcome done =
        Await.value(
            "a switchover in time",
            Await.PATIENCE,
            () ->
                Optional.of(asked.baton("switchover", "--to", chosen.id()))
                    .filter(outcome -> !outcome.err().contains("did not take over")));
    assertThat(done.expect(0).out()).contains(chosen + " leads");

    assertThat(scene.ledger("leader")).isEqualTo(chosen.id());
    insert();
    long epoch = scene.requireEqual("t").getEpoch();
    assertThat(old.baton("history").expect(0).out())
        .containsPattern("(?m) %d +%s +LEADER +.*switchover".formatted(epoch, chosen));

    Outcome refused = asked.baton("switchover", "--to", "nobody");
    assertThat(refused.exitCode()).isNotZero();
    assertThat(refused.err()).contains("nobody");
    assertThat(scene.ledger("epoch")).isEqualTo("" + epoch);
  }

  @Test
  void aPauseOutlivesItsLeader() {
    follower().baton("pause").expect(0);
    Status paused = cluster.await("the pause", status -> status.getState() == Status.State.PAUSED);
    String committed = scene.ledger("position, version, pending");
    try (Trap inserts = scene.traps().watch(Wire.into("t"))) {
      insert();
      cluster.leader().kill();
      cluster.await(
          "a paused successor",
          status ->
              status.getEpoch() > paused.getEpoch() && status.getState() == Status.State.PAUSED);
      // Time enough for a leader that ignored the pause to write.
      cluster.launch().awaitMembers();

      assertThat(inserts.caught()).isEmpty();
      assertThat(scene.ledger("position, version, pending")).isEqualTo(committed);
    }

    follower().baton("resume").expect(0);

    scene.requireEqual("t");
    assertThat(scene.history("PAUSE")).extracting(Event::getEpoch).contains(paused.getEpoch());
    assertThat(scene.history("RESUME")).anyMatch(event -> event.getEpoch() > paused.getEpoch());
  }

  @Test
  void skipPassesOverOneTransactionAndNoOther() {
    pause();
    scene.mysql("INSERT INTO t VALUES (-1)");
    String gtid = scene.transaction("INSERT INTO t VALUES (-2)");
    scene.mysql("INSERT INTO t VALUES (-3)");

    follower().baton("skip", gtid, "--yes").expect(0);

    assertThat(resumeAndTakeNegativeIds()).containsExactly("-3", "-1");
    assertThat(scene.history("SKIP")).extracting(Event::getDetail).containsExactly(gtid);
  }

  @Test
  void positionSetStreamsOnFromWhereADumpEnded() {
    pause();
    scene.mysql("INSERT INTO t VALUES (-1)", "INSERT INTO t VALUES (-2)");
    String dumped = scene.stack.mysql().position();
    scene.mysql("INSERT INTO t VALUES (-3)");

    String before = scene.ledger("position");
    assertThat(follower().baton("position", "set", "--gtids", dumped).exitCode())
        .as("unconfirmed")
        .isNotZero();
    assertThat(scene.ledger("position")).isEqualTo(before);
    follower().baton("position", "set", "--gtids", dumped, "--yes").expect(0);

    assertThat(resumeAndTakeNegativeIds()).containsExactly("-3");
    assertThat(scene.history("POSITION_SET"))
        .singleElement()
        .extracting(Event::getDetail)
        .asString()
        .contains(dumped);
  }

  @Tag("long")
  @Test
  void aRollingChangeOfTheTablesTakesEffectOnceWhoeverLeadsMeanwhile() {
    Node last = cluster.leader();
    List<Node> others = cluster.followers();
    String rules = scene.ledger("rules");
    cluster.set("table.include.list", "commands.t,commands.added");

    for (Node node : others) {
      restart(node);
      cluster.awaitProblem("SETTINGS_DIFFER");
      for (Node leader : List.of(node, last)) {
        Scene.switchTo(leader);
        insert();
        assertThat(scene.state(scene.requireEqual("t"), "added")).isEmpty();
        assertThat(scene.ledger("rules")).as("the rules under %s", leader).isEqualTo(rules);
      }
    }
    restart(last);

    cluster.await(
        "the new settings",
        status ->
            scene.state(status, "added").isPresent()
                && Scene.problem(status, "SETTINGS_DIFFER").isEmpty());
    Scene.switchTo(last);
    scene.mysql("INSERT INTO added VALUES (2)");
    scene.requireEqual("t", "added");
    Await.until("the event", () -> !scene.history("SETTINGS").isEmpty());
    assertThat(scene.history("SETTINGS")).hasSize(1);
  }

  private Node follower() {
    return cluster.followers().get(0);
  }

  private void insert() {
    scene.mysql("INSERT INTO t VALUES ()");
  }

  private void restart(Node node) {
    node.stop();
    cluster.start();
  }

  private void pause() {
    follower().call(api -> api.pause(PauseRequest.getDefaultInstance()));
  }

  /** Those that reached ClickHouse. Deleting them all makes the table equal again. */
  private List<String> resumeAndTakeNegativeIds() {
    follower().call(api -> api.resume(ResumeRequest.getDefaultInstance()));
    cluster.awaitCaughtUp();
    List<String> ids = scene.select("SELECT id FROM $db.t FINAL WHERE id < 0 ORDER BY id");
    scene.mysql("DELETE FROM t WHERE id < 0");
    return ids;
  }

  private static Status parse(String json) {
    Status.Builder status = Status.newBuilder();
    try {
      JsonFormat.parser().merge(json, status);
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(json, e);
    }
    return status.build();
  }

  private static boolean agree(Status truth, Status answer) {
    return answer.getLeader().equals(truth.getLeader())
        && answer.getEpoch() == truth.getEpoch()
        && answer.getState() == truth.getState()
        && answer.getPosition().getGtids().equals(truth.getPosition().getGtids())
        && states(answer).equals(states(truth));
  }

  /** Their lag changes from one answer to the next. */
  private static List<String> states(Status status) {
    return status.getTablesList().stream().map(it -> it.getName() + " " + it.getState()).toList();
  }
}
