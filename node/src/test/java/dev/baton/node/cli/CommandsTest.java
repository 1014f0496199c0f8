package dev.baton.node.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.node.api.FakeCluster;
import dev.baton.node.api.FakeCluster.FakeNode;
import dev.baton.node.api.Refusal;
import dev.baton.node.cli.NodeFinder.Candidates;
import dev.baton.node.config.Credentials;
import dev.baton.v1.Node;
import dev.baton.v1.Problem;
import dev.baton.v1.Replica;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import dev.baton.v1.WaitRequest;
import dev.baton.v1.WaitResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class CommandsTest {
  private record Result(int code, String out, String err) {}

  private final FakeCluster cluster = new FakeCluster();
  private final FakeNode n1 = cluster.start("n1");
  private final FakeNode n2 = cluster.start("n2");
  private final Map<String, String> environment = new HashMap<>();
  private String typed = "";
  private boolean interactive;
  @TempDir Path folder;

  @BeforeEach
  void elect() {
    cluster.elect(n1.member);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void statusIsAlignedAndHarmless() {
    cluster.details =
        Status.newBuilder()
            .addReplicas(Replica.newBuilder().setUrl("http://a:1").setHealthy(true).setActive(true))
            .addReplicas(Replica.newBuilder().setUrl("http://b:1").setReason("read-only"))
            .addTables(Table.newBuilder().setName("shop.注文").setState(Table.State.COPYING))
            .addTables(Table.newBuilder().setName("a.\033[2J\n\u009b").setState(Table.State.HALTED))
            .addProblems(Problem.newBuilder().setCode("X").setMessage("bad\rgood").setFix("Mend."))
            .build();
    assertThat(via("status").out().replaceAll(":\\d{4,5}", ":PORT"))
        .isEqualTo(
            """
            Cluster shop: RUNNING, leader n1, epoch 1, lag 0.0 s
            Position n1

            NODE  ROLE      ADDRESS
            n1    LEADER    127.0.0.1:PORT
            n2    FOLLOWER  127.0.0.1:PORT

            REPLICA     STATE      LAG
            http://a:1  ACTIVE     0.0 s
            http://b:1  UNHEALTHY  unknown  read-only

            TABLE                STATE
            shop.注文            COPYING
            a.\\u001b[2J\\n\\u009b  HALTED

            X: bad\\rgood
              Mend.
            """);
    assertThat(via("status --format json").out())
        .hasLineCount(1)
        .contains("\"leader\":\"n1\"", "\"name\":\"a.\\u001b[2J\\n\\u009b\"");
  }

  @Test
  void statusTellsTheSpeedAndWhatIsNotKnown() {
    Status.Builder details = Status.newBuilder().setBottleneck("ledger");
    details.getThroughputBuilder().setStreamedRowsPerSecond(12_345.6).setCopiedRowsPerSecond(7);
    details.addUnknownsBuilder().addFields("nodes").setReason("Keeper is down.");
    cluster.details = details.build();
    assertThat(via("status").out())
        .contains("Streaming 12,346 rows/s, copying 7 rows/s; bottleneck: ledger")
        .endsWith("NOT KNOWN  WHY\nnodes      Keeper is down.\n");
  }

  @Test
  void statusShowsWhatIsDownBehindOrPaused() {
    Status.Builder details = Status.newBuilder().setState(Status.State.PAUSED);
    details
        .addNodesBuilder()
        .setId("n0")
        .setAddress("c:1")
        .setRole(Node.Role.DOWN)
        .setUnready(true)
        .getLastSeenBuilder()
        .setSeconds(60);
    details.addReplicasBuilder().setUrl("a").setHealthy(true).setLagSeconds(45);
    details.addReplicasBuilder().setUrl("b").setLagSeconds(301);
    details
        .addTablesBuilder()
        .setName("shop.late")
        .setLagSeconds(7)
        .setState(Table.State.CATCHING_UP);
    for (int i = 0; i < 30; i++) {
      details.addTablesBuilder().setName("shop.t" + i).setState(Table.State.PAUSED);
    }
    cluster.details = details.build();
    assertThat(via("status").out().replaceAll(" +", " "))
        .contains(
            "n0 DOWN c:1 last seen 1970-01-01T00:01:00Z",
            "a STANDBY 45.0 s its readers see old rows",
            "b UNHEALTHY 5m01s or more",
            "lag 0.0 s, of a table 7.0 s",
            "shop.late CATCHING_UP",
            "Of 31 tables, 1 is CATCHING_UP, 30 are PAUSED")
        .doesNotContain("STREAMING", "shop.t0");
  }

  @Test
  void aDrillRefusesBesideANodeThatIsDown() {
    cluster.answering.put("n2", false);
    assertFails(via("drill --yes"), 1, "no follower", "n2 is DOWN");
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void bashCompletesCommandsAndOptions() throws Exception {
    Path script = Files.writeString(folder.resolve("baton.sh"), run("completion").out());
    String complete =
        """
        . "$0"
        for COMP_LINE in 'baton sw' 'baton position set --g' 'baton status --format j'; do
          COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
          _complete_baton 2>/dev/null; echo "${COMPREPLY[*]}"
        done
        """;
    Process bash = new ProcessBuilder("bash", "-c", complete, script.toString()).start();
    assertThat(bash.inputReader().lines()).containsExactly("switchover", "--gtids", "json");
  }

  @Test
  void eachCommandReachesItsOperation() {
    n1.onStepDown = successor -> cluster.elect(n2.member);
    assertThat(via("wait").out()).isEqualTo("Caught up, at n1\n");
    assertThat(via("history").out()).contains("1970-01-01T00:00:00Z  1      n1    LEADER  first");
    assertThat(via("pause --format JSON").out()).isEqualTo("{}\n");
    assertThat(via("resume").code()).isZero();
    assertThat(via("resync shop.a shop.b").out()).contains("Copying shop.a", "Copying shop.b");
    assertThat(via("resync --all").code()).isZero();
    assertThat(via("position set --gtids u:1-5 --yes").code()).isZero();
    assertThat(via("skip u:6 --yes").code()).isZero();
    assertThat(via("switchover --to n2").out()).isEqualTo("n2 leads, at epoch 2.\n");
    assertThat(cluster.calls)
        .containsExactly(
            "n1 wait",
            "n1 history",
            "n1 paused true",
            "n1 paused false",
            "n1 resync [shop.a, shop.b]",
            "n1 resync []",
            "n1 position u:1-5",
            "n1 skip u:6",
            "n1 stepDown n2");
  }

  @Test
  void dangerousCommandsAskFirst() {
    assertFails(via("skip u:1"), 2, "--yes");
    typed = "\n";
    assertFails(via("position set --gtids u:1"), 1, "Nothing was changed");
    assertThat(cluster.calls).isEmpty();
    typed = "y\n";
    assertThat(via("skip u:1").code()).isZero();
    assertThat(cluster.calls).containsExactly("n1 skip u:1");
  }

  @Test
  void failuresHaveTheirExitCodes() throws IOException {
    n1.failure = new Refusal(Refusal.Kind.INVALID, "No such table.");
    assertFails(via("resync a.b"), 2, "No such table.");
    n1.failure = new Refusal(Refusal.Kind.NOT_NOW, "It is halted.");
    assertFails(via("wait"), 1, "It is halted.");
    n1.behind = true;
    cluster.details = Status.newBuilder().addProblems(Problem.newBuilder().setCode("WHY")).build();
    assertFails(via("wait --timeout 200ms"), 1, "Timed out after 200ms", "WHY");
    String dead = cluster.dead("n3").address();
    assertFails(run("status --node " + dead), 3, dead + ": Connection refused");
    assertFails(run("wait --timeout 600ms --node " + dead), 3, dead + ": Connection refused");
  }

  @Test
  void whatAPauseHoldsUpSaysSo() {
    cluster.details = Status.newBuilder().setState(Status.State.PAUSED).build();
    n1.behind = true;
    assertFails(via("wait --timeout 200ms"), 1, "Timed out", "baton resume");
    assertThat(via("resync shop.a").out()).contains("shop.a", "baton resume");
  }

  @Test
  void wrongCallsExitWithTwo() {
    assertFails(run(""), 2, "Commands:");
    assertFails(run("stauts"), 2, "status");
    assertFails(run("position"), 2, "set");
    assertFails(run("status"), 2, "--config FILE or --node");
    assertFails(run("status --node a:b"), 2, "HOST:PORT");
    assertFails(run("status --config " + folder.resolve("absent")), 2, "does not exist");
    assertFails(via("status --set a=b"), 2, "--config");
    assertFails(via("resync"), 2, "--all");
    assertFails(via("wait --timeout soon"), 2, "30s");
    assertThat(via("status --sett database.password=hunter2=x").err()).doesNotContain("hunter2");
    assertThat(run("position set --help").out()).contains("--gtids");
    assertThat(run("help position set").out()).contains("--gtids");
    assertThat(run("help").out()).contains("switchover");
    assertThat(run("help run").out()).contains("out of heap").doesNotContain("can be reached");
    assertFails(run("help stauts"), 2, "stauts", "status");
    assertThat(run("help verify").out()).contains("--repair", "Exit codes", "Example");
    assertThat(run("--version").out()).startsWith("baton ");
  }

  @Test
  void theTokenComesFromTheFileOrTheEnvironment() throws IOException {
    FakeNode guarded = cluster.start("n3", "right");
    String status = "status --node " + guarded.member.address();
    assertFails(run(status), 2, "wants a token", "BATON_TOKEN");
    assertFails(run("status --config " + file(guarded, "api.token: wrong")), 2, "another token");
    assertThat(run("status --config " + file(guarded, "api.token: right")).code()).isZero();
    environment.put("BATON_TOKEN", "right");
    assertThat(run(status).code()).isZero();
  }

  @Test
  void withKeeperDownTheFilesOwnNodeIsAskedUnlessItIsAStranger() throws IOException {
    String keeper = cluster.dead("keeper").address();
    Path file = file(n2, "zookeeper.connection.timeout.ms: 100\nkeeper.connect: " + keeper);
    assertThat(run("status --config " + file).out()).contains("leader n1");
    assertFails(run("pause --set name=crm --config " + file), 3, keeper, "the cluster shop");
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void aCallMovesOnFromNodesThatAreFrozenDeadOrDying() throws Exception {
    List<String> addresses =
        List.of(
            cluster.dead("a").address(),
            cluster.frozen("b").address(),
            n1.member.address(),
            n2.member.address());
    Duration minute = Duration.ofMinutes(1);
    NodeFinder finder =
        new NodeFinder(
            () -> new Candidates(addresses, List.of()),
            Optional.empty(),
            "",
            Credentials.of(Optional.empty()),
            minute);
    n1.behind = true;
    FutureTask<WaitResponse> wait =
        new FutureTask<>(
            () ->
                new Client(finder, minute)
                    .call((stub, status) -> stub.wait(WaitRequest.getDefaultInstance())));
    new Thread(wait).start();
    await().until(() -> !n1.waits.isEmpty());
    n1.server.close();
    cluster.elect(n2.member);
    assertThat(wait.get().getPosition().getGtids()).isEqualTo("n2");
  }

  @Test
  void watchFollowsChangesUntilItsReaderLeaves() throws Exception {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    String command = "status --watch --format json --node " + n2.member.address();
    CompletableFuture<Integer> watch =
        CompletableFuture.supplyAsync(() -> execute(command, out, out));
    await().until(() -> text.toString().contains("\"leader\":\"n1\""));
    cluster.elect(n2.member);
    await().until(() -> text.toString().contains("\"leader\":\"n2\""));
    out.close();
    assertThat(watch.get()).isZero();
  }

  @Test
  void onlyOnATerminalDoesResyncFollowItsCopy() throws Exception {
    Table.Builder table = Table.newBuilder().setName("shop.a").setState(Table.State.COPYING);
    table
        .getProgressBuilder()
        .setRowsDone(2500)
        .setRowsEstimated(10_000)
        .setRowsPerSecond(100)
        .setSecondsLeft(75);
    cluster.details = Status.newBuilder().addTables(table).build();
    String progress = "25%, 2,500 of ~10,000 rows, 100/s, 1m15s left";
    assertThat(via("status").out()).contains("shop.a  COPYING  " + progress);
    assertThat(via("resync shop.a").out()).contains("baton wait");
    interactive = true;
    assertThat(via("resync shop.a --detach").out()).contains("baton wait");
    assertThat(via("resync shop.a --format json").out()).isEqualTo("{\"tables\":[\"shop.a\"]}\n");

    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    CompletableFuture<Integer> resync =
        CompletableFuture.supplyAsync(
            () -> execute("resync shop.a --node " + n2.member.address(), out, out));
    await().until(() -> text.toString().contains("[#####...............] " + progress));
    cluster.details =
        Status.newBuilder()
            .addTables(table.setState(Table.State.STREAMING).clearProgress())
            .build();
    assertThat(resync.get()).isZero();
    assertThat(text.toString()).endsWith("Copied.\n");
  }

  private Path file(FakeNode node, String more) throws IOException {
    String text = "name: shop\ngrpc.port: " + node.server.grpcPort() + "\n" + more;
    return Files.writeString(folder.resolve("shop.yaml"), text);
  }

  private static void assertFails(Result result, int code, String... said) {
    assertThat(result.err()).contains(said).doesNotContain("Exception");
    assertThat(result.code()).isEqualTo(code);
    assertThat(result.out()).isEmpty();
  }

  private Result via(String command) {
    return run(command + " --node " + n2.member.address());
  }

  private Result run(String command) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code = execute(command, new PrintWriter(out), new PrintWriter(err));
    return new Result(code, out.toString(), err.toString());
  }

  private int execute(String command, PrintWriter out, PrintWriter err) {
    BufferedReader in = new BufferedReader(new StringReader(typed));
    return Main.commandLine(new Terminal(in, out, err, environment, interactive))
        .execute(command.isEmpty() ? new String[0] : command.split(" ", -1));
  }
}
