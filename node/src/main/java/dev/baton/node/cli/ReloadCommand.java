package dev.baton.node.cli;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Futures;
import dev.baton.node.api.Connection;
import dev.baton.node.util.Deadline;
import dev.baton.v1.Node;
import dev.baton.v1.Problem;
import dev.baton.v1.ReloadReport;
import dev.baton.v1.ReloadRequest;
import dev.baton.v1.ReloadResponse;
import dev.baton.v1.Source;
import dev.baton.v1.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "reload",
    description = "Has every node read its file again, and returns once the change is in force.",
    footer = {"%nExample:", "  baton reload --config shop.yaml --dry-run"})
final class ReloadCommand extends ClusterCommand {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration JOINING = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(200);

  @Option(names = "--dry-run", description = "Only tests the files, and shows what would change.")
  boolean dryRun;

  ReloadCommand(Terminal terminal) {
    super(terminal);
    timeout = Duration.ofHours(1);
  }

  @Override
  void run(Client client) throws InterruptedException {
    if (!source.name().isEmpty()) {
      throw new Failure(
          Failure.WRONG_CALL, "A node reads its whole file, for all sources. Leave --source out.");
    }
    Status before = status(client);
    // The leader goes last, so that the lead changes once.
    List<Node> nodes =
        before.getNodesList().stream()
            .filter(it -> it.getRole() != Node.Role.DOWN)
            .sorted(Comparator.comparing(it -> it.getRole() == Node.Role.LEADER))
            .toList();
    if (before.getLeader().isEmpty()) {
      throw new Failure(
          Failure.BAD_ANSWER,
          "No node leads, so the change can't be tested. See \"baton status\".");
    }
    ReloadReport.Builder report = ReloadReport.newBuilder();
    for (Node node : nodes) {
      report.addNodes(ask(client, node, false).orElseThrow(() -> silent(node)));
    }
    requireAlike(report.getNodesList());
    print(report.build(), changes(before, report.getNodesList()));
    if (dryRun) {
      return;
    }
    for (Node node : nodes) {
      if (ask(client, node, true).orElseThrow(() -> silent(node)).getChangedCount() > 0) {
        await(
            client,
            List.of(node),
            JOINING,
            ReloadResponse::getReady,
            node.getId() + " has not joined again.");
      }
    }
    if (before.getState() == Status.State.PAUSED
        && before.getSourcesList().stream().allMatch(it -> it.getState() == Status.State.PAUSED)) {
      say("Every node has its file. What concerns tables comes into force with \"baton resume\".");
      return;
    }
    List<String> later =
        before.getSourcesList().stream()
            .filter(
                it ->
                    !it.getName().isEmpty()
                        && (it.getState() == Status.State.PAUSED
                            || it.getState() == Status.State.WAITING))
            .map(Source::getName)
            .toList();
    await(client, nodes, timeout, inForce(later), "The change is not in force yet.");
    requireNoNewHalt(before, status(client));
    later.forEach(
        name -> say(Text.printable(name + " takes the change up once it streams again.")));
    say("In force. \"baton wait\" returns once any snapshots are done.");
  }

  /** Each source's own leader tells, but for those that take the change up later. */
  private static Predicate<ReloadResponse> inForce(List<String> later) {
    Set<String> done = new HashSet<>(later);
    return answer -> {
      Map<String, Boolean> sources = answer.getSourcesInForceMap();
      done.addAll(Maps.filterValues(sources, inForce -> inForce).keySet());
      return sources.isEmpty() ? answer.getInForce() : done.containsAll(sources.keySet());
    };
  }

  private static Status status(Client client) throws InterruptedException {
    return client.call((stub, status) -> Futures.immediateFuture(status));
  }

  /** Empty if the node does not answer. */
  private static Optional<ReloadResponse> ask(Client client, Node node, boolean apply)
      throws InterruptedException {
    try (Connection link = client.finder().connect(node.getAddress())) {
      return Optional.of(
          link.cluster()
              .withDeadlineAfter(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
              .reload(ReloadRequest.newBuilder().setApply(apply).build())
              .get());
    } catch (ExecutionException e) {
      io.grpc.Status why = io.grpc.Status.fromThrowable(e);
      if (Connection.unanswered(why)) {
        return Optional.empty();
      }
      throw new Failure(
          why.getCode() == io.grpc.Status.Code.INVALID_ARGUMENT
              ? Failure.WRONG_CALL
              : Failure.BAD_ANSWER,
          lines(
              Stream.concat(
                  Stream.of(node.getId() + " keeps its settings:"),
                  String.valueOf(why.getDescription()).lines())));
    }
  }

  /** Until one of the nodes says so. */
  private static void await(
      Client client,
      List<Node> nodes,
      Duration limit,
      Predicate<ReloadResponse> done,
      String otherwise)
      throws InterruptedException {
    Deadline deadline = Deadline.after(limit);
    while (!deadline.hasPassed()) {
      for (Node node : nodes) {
        if (ask(client, node, false).filter(done).isPresent()) {
          return;
        }
      }
      Thread.sleep(POLL.toMillis());
    }
    throw new Failure(
        Failure.BAD_ANSWER,
        lines(Stream.concat(Stream.of(otherwise), StatusView.summary(status(client)).stream())));
  }

  private static void requireAlike(List<ReloadResponse> nodes) {
    ReloadResponse leader = nodes.get(nodes.size() - 1);
    for (ReloadResponse other : nodes) {
      if (!other.getCapture().equals(leader.getCapture())) {
        throw new Failure(
            Failure.BAD_ANSWER,
            Text.printable(
                "The files of %s and %s differ in %s. Give all nodes the same; nothing was changed."
                    .formatted(
                        other.getNode(),
                        leader.getNode(),
                        String.join(
                            ", ",
                            new TreeSet<>(
                                Maps.difference(other.getDigestsMap(), leader.getDigestsMap())
                                    .entriesDiffering()
                                    .keySet())))));
      }
    }
  }

  private static void requireNoNewHalt(Status before, Status after) {
    Set<String> halted =
        before.getProblemsList().stream()
            .map(it -> it.getTable() + it.getMessage())
            .collect(Collectors.toSet());
    if (after.getProblemsList().stream()
        .anyMatch(
            it ->
                it.getSeverity() == Problem.Severity.TABLE
                    && !halted.contains(it.getTable() + it.getMessage()))) {
      throw new Failure(
          Failure.BAD_ANSWER,
          lines(
              Stream.concat(
                  Stream.of("The change is in force, and has halted a table."),
                  StatusView.summary(after).stream())));
    }
  }

  private static List<String> changes(Status status, List<ReloadResponse> nodes) {
    List<String> lines = new ArrayList<>();
    nodes.forEach(
        it ->
            lines.add(
                it.getNode()
                    + ": "
                    + (it.getChangedCount() == 0
                        ? "no change"
                        : String.join(", ", it.getChangedList()))));
    status.getNodesList().stream()
        .filter(it -> it.getRole() == Node.Role.DOWN)
        .forEach(it -> lines.add(it.getId() + ": is down, and reads its file when it starts"));
    nodes.forEach(it -> lines.addAll(it.getTablesList()));
    return lines.stream().map(Text::printable).toList();
  }

  private void say(String line) {
    if (format == Format.TEXT) {
      terminal.print(List.of(line));
    }
  }

  private static Failure silent(Node node) {
    return new Failure(
        Failure.BAD_ANSWER,
        Text.printable(
            "%s does not answer at %s. Try again once it does, or is shown as DOWN."
                .formatted(node.getId(), node.getAddress())));
  }

  private static String lines(Stream<String> lines) {
    return lines.map(Text::printable).collect(Collectors.joining("\n"));
  }
}
