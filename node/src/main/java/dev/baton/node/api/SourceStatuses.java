package dev.baton.node.api;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.util.Timestamps;
import dev.baton.node.config.StreamName;
import dev.baton.v1.Event;
import dev.baton.v1.History;
import dev.baton.v1.Node;
import dev.baton.v1.Position;
import dev.baton.v1.Problem;
import dev.baton.v1.ResyncResponse;
import dev.baton.v1.Status;
import dev.baton.v1.Verification;
import dev.baton.v1.VerificationSummary;
import dev.baton.v1.VerifyResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Merges what several sources say into one answer. Each method takes the answers by source. */
final class SourceStatuses {
  private static final int MOST_EVENTS = 1000;

  /** The least grave first. */
  private static final List<Status.State> GRAVITY =
      List.of(
          Status.State.RUNNING,
          Status.State.PAUSED,
          Status.State.STARTING,
          Status.State.WAITING,
          Status.State.HALTED);

  private SourceStatuses() {}

  static Status merge(Map<String, Status> sources) {
    Collection<Status> all = sources.values();
    Status first = all.iterator().next();
    Status.Builder merged =
        Status.newBuilder()
            .setCluster(first.getCluster())
            .setLeader(
                all.stream().anyMatch(it -> it.getLeader().isEmpty()) ? "" : first.getLeader())
            .setEpoch(all.stream().mapToLong(Status::getEpoch).sum())
            .setState(
                all.stream()
                    .map(Status::getState)
                    .max(Comparator.comparingInt(GRAVITY::indexOf))
                    .orElseThrow())
            .setPosition(position(all.stream().map(Status::getPosition).toList()))
            .addAllNodes(nodes(all))
            .addAllReplicas(first.getReplicasList())
            .addAllProblems(problems(sources))
            .setReportedBy(first.getServedBy())
            .setServedBy(first.getServedBy())
            .setEventsAdded(all.stream().mapToLong(Status::getEventsAdded).sum());
    merged
        .getThroughputBuilder()
        .setStreamedRowsPerSecond(
            all.stream().mapToDouble(it -> it.getThroughput().getStreamedRowsPerSecond()).sum())
        .setCopiedRowsPerSecond(
            all.stream().mapToDouble(it -> it.getThroughput().getCopiedRowsPerSecond()).sum());
    all.stream()
        .max(Comparator.comparingDouble(it -> it.getPosition().getLagSeconds()))
        .ifPresent(slowest -> merged.setBottleneck(slowest.getBottleneck()));
    sources.forEach(
        (source, status) -> {
          merged.addAllSources(status.getSourcesList());
          status
              .getTablesList()
              .forEach(it -> merged.addTables(it.toBuilder().setName(named(source, it.getName()))));
          status
              .getUnknownsList()
              .forEach(
                  it ->
                      merged.addUnknowns(it.toBuilder().setReason(source + ": " + it.getReason())));
          add(merged.getVerificationBuilder(), source, status.getVerification());
        });
    return merged.build();
  }

  /** The greatest lag. GTIDs and versions of different sources have nothing in common. */
  static Position position(Collection<Position> all) {
    return Position.newBuilder()
        .setLagSeconds(all.stream().mapToDouble(Position::getLagSeconds).max().orElse(0))
        .build();
  }

  static History history(Map<String, History> sources) {
    List<Event> events = new ArrayList<>();
    sources.forEach(
        (source, history) ->
            history
                .getEventsList()
                .forEach(it -> events.add(it.toBuilder().setSource(source).build())));
    events.sort(Comparator.comparing(Event::getTime, Timestamps.comparator()));
    return History.newBuilder()
        .addAllEvents(events.subList(Math.max(0, events.size() - MOST_EVENTS), events.size()))
        .build();
  }

  static ResyncResponse resync(Map<String, ResyncResponse> sources) {
    ResyncResponse.Builder merged = ResyncResponse.newBuilder();
    sources.forEach(
        (source, answer) ->
            answer.getTablesList().forEach(table -> merged.addTables(named(source, table))));
    return merged.build();
  }

  static VerifyResponse verify(Map<String, VerifyResponse> sources) {
    VerifyResponse.Builder merged =
        VerifyResponse.newBuilder()
            .setEqual(sources.values().stream().allMatch(VerifyResponse::getEqual));
    sources.forEach(
        (source, answer) ->
            answer.getTablesList().forEach(it -> merged.addTables(named(source, it))));
    return merged.build();
  }

  /** A node leads if it leads any source, and is ready if it could take any that another can. */
  private static Collection<Node> nodes(Collection<Status> all) {
    Map<String, Node> nodes = new TreeMap<>();
    for (Status status : all) {
      status
          .getNodesList()
          .forEach(
              node ->
                  nodes.merge(
                      node.getId(),
                      node,
                      (one, other) -> {
                        Node shown =
                            one.getRole() == Node.Role.LEADER || other.getRole() == Node.Role.DOWN
                                ? one
                                : other;
                        return shown.toBuilder()
                            .setUnready(one.getUnready() && other.getUnready())
                            .build();
                      }));
    }
    for (Status status : all) {
      if (status.getNodesList().stream().anyMatch(node -> !node.getUnready())) {
        status.getNodesList().stream()
            .filter(Node::getUnready)
            .forEach(
                node ->
                    nodes.computeIfPresent(
                        node.getId(), (id, it) -> it.toBuilder().setUnready(true).build()));
      }
    }
    return nodes.values();
  }

  /** One that all sources have, such as ClickHouse's outage, is told once. */
  private static List<Problem> problems(Map<String, Status> sources) {
    SetMultimap<Problem, String> having = LinkedHashMultimap.create();
    sources.forEach(
        (source, status) -> status.getProblemsList().forEach(it -> having.put(it, source)));
    List<Problem> problems = new ArrayList<>();
    having
        .asMap()
        .forEach(
            (problem, names) -> {
              if (names.size() == sources.size()
                  && problem.getTable().isEmpty()
                  && problem.getScope() != Problem.Scope.SCOPE_SOURCE) {
                problems.add(problem);
              } else {
                names.forEach(
                    source ->
                        problems.add(
                            problem.toBuilder()
                                .setSource(source)
                                .setTable(
                                    problem.getTable().isEmpty()
                                        ? ""
                                        : named(source, problem.getTable()))
                                .build()));
              }
            });
    problems.sort(Comparator.comparing(Problem::getSeverity).reversed());
    return problems;
  }

  private static void add(VerificationSummary.Builder sum, String source, VerificationSummary one) {
    if (one.hasTime() && Timestamps.compare(one.getTime(), sum.getTime()) > 0) {
      sum.setTime(one.getTime());
    }
    sum.setEqual(sum.getEqual() + one.getEqual())
        .setRepaired(sum.getRepaired() + one.getRepaired())
        .setDifferent(sum.getDifferent() + one.getDifferent())
        .setUnverified(sum.getUnverified() + one.getUnverified())
        .setUnproven(sum.getUnproven() + one.getUnproven());
    one.getTablesList().forEach(it -> sum.addTables(named(source, it)));
    one.getProvenEqualMap()
        .forEach((table, time) -> sum.putProvenEqual(named(source, table), time));
  }

  private static Verification named(String source, Verification table) {
    return table.toBuilder().setTable(named(source, table.getTable())).build();
  }

  private static String named(String source, String table) {
    return StreamName.prefix(source) + table;
  }
}
