package dev.baton.node.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.coordinator.problem.Code;
import dev.baton.v1.DrillReport;
import dev.baton.v1.Node;
import dev.baton.v1.Problem;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "drill",
    description =
        "Drills a running cluster: moves to each replica, changes the leader, verifies a sample.",
    footer = {"%nExample:", "  baton drill --config shop.yaml --yes | tee drill.txt"})
final class DrillCommand extends ClusterCommand {
  /** Beside these notices a failover would be slow, or would make views wrong. */
  private static final Set<String> UNSAFE =
      Stream.of(
              Code.KEEPER_UNREACHABLE,
              Code.DUPLICATE_NODE_ID,
              Code.DUPLICATE_ADDRESS,
              Code.SETTINGS_DIFFER,
              Code.BINLOG_RETENTION,
              Code.REPLICA_LACKS_TABLE,
              Code.REPLICA_LACKS_VIEW,
              Code.REPLICA_UNHEALTHY,
              Code.VIEW_CANNOT_DEDUPLICATE)
          .map(Code::name)
          .collect(Collectors.toSet());

  @Option(names = "--yes", description = "Does not ask first.")
  boolean yes;

  DrillCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Client client) throws InterruptedException, IOException {
    NodeFinder.Found node = healthy(client);
    if (!yes) {
      terminal.confirm(
          "This moves the inserts of %s to each address of ClickHouse and changes its leader up to three times. New rows stop for a few seconds each time. Go on?"
              .formatted(node.status().getCluster()));
      node = healthy(client);
    }
    ClusterDrill drill =
        new ClusterDrill(client, node, step -> terminal.complain(DrillView.progress(step)));
    CountDownLatch printed = new CountDownLatch(1);
    // After Ctrl-C the JVM lives until this returns.
    Thread hook =
        new Thread(
            () -> {
              drill.interrupt();
              Uninterruptibles.awaitUninterruptibly(printed);
            });
    Runtime.getRuntime().addShutdownHook(hook);
    DrillReport report;
    try {
      report = drill.run();
      print(report, DrillView.of(report));
    } finally {
      printed.countDown();
    }
    if (!report.getPassed()) {
      throw new Failure(Failure.BAD_ANSWER, "The drill did not pass.");
    }
  }

  private static NodeFinder.Found healthy(Client client) throws InterruptedException {
    NodeFinder.Found node = client.finder().find();
    if (node.status().getSourcesCount() > 1) {
      throw new Failure(
          Failure.WRONG_CALL, "Which source? Each has a leader of its own, so add --source NAME.");
    }
    List<String> obstacles = obstacles(node.status());
    if (!obstacles.isEmpty()) {
      throw new Failure(
          Failure.BAD_ANSWER,
          obstacles.stream()
              .map(Text::printable)
              .collect(
                  Collectors.joining(
                      "\n  ", "The cluster is not healthy, so nothing was changed:\n  ", "")));
    }
    return node;
  }

  private static List<String> obstacles(Status status) {
    List<String> obstacles = new ArrayList<>();
    if (status.getState() != Status.State.RUNNING) {
      obstacles.add("It is " + status.getState() + ".");
    }
    if (status.getNodesList().stream().noneMatch(node -> node.getRole() == Node.Role.FOLLOWER)) {
      obstacles.add("There is no follower to take over. Start another node.");
    }
    status.getNodesList().stream()
        .filter(Node::getUnready)
        .forEach(
            node ->
                obstacles.add(
                    node.getId()
                        + (node.getRole() == Node.Role.DOWN
                            ? " is DOWN."
                            : " lacks MySQL or ClickHouse.")));
    status.getReplicasList().stream()
        .filter(replica -> !replica.getHealthy())
        .forEach(replica -> obstacles.add(replica.getReason() + "."));
    status.getTablesList().stream()
        .filter(table -> table.getState() != Table.State.STREAMING)
        .findFirst()
        .ifPresent(table -> obstacles.add(table.getName() + " is " + table.getState() + "."));
    status.getProblemsList().stream()
        .filter(it -> it.getSeverity() != Problem.Severity.NOTICE || UNSAFE.contains(it.getCode()))
        .forEach(it -> obstacles.add(it.getCode() + ": " + it.getMessage() + ". " + it.getFix()));
    return obstacles;
  }
}
