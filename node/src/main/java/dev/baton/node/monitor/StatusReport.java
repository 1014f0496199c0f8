package dev.baton.node.monitor;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.role.View;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.config.StreamName;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.v1.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster as this node knows it. Asks no server, so it answers whatever is down. */
public final class StatusReport {
  private static final Comparator<Problem> GRAVEST_FIRST =
      Comparator.comparing((Problem problem) -> problem.severity()).reversed();

  private static final Pattern OFFERED =
      Pattern.compile("\"baton (resync|skip|position set|verify|resume|switchover)");

  private final MonitoredNode components;
  private final List<BackgroundWork> background;
  private final TableStatuses tables;

  public StatusReport(
      MonitoredNode components, List<BackgroundWork> background, TableStatuses tables) {
    this.tables = tables;
    this.components = components;
    this.background = background;
  }

  public Status status() {
    // Each is read once, and the position first: beside a newer position, older tables would hide a
    // pending snapshot.
    View view = components.coordinator().view();
    Ledger ledger = ledger(view);
    boolean begun = background.stream().allMatch(BackgroundWork::hasBegun);
    Set<TableId> lacking =
        background.stream().flatMap(work -> work.behind().stream()).collect(Collectors.toSet());
    Optional<CommittedState> committed = components.committed();
    Optional<Catalog> catalog =
        committed.map(CommittedState::catalog).or(components.pipeline().history()::latest);
    List<Problem> problems = ownProblems(view, committed);
    if (!view.leading()) {
      catalog.ifPresent(known -> problems.addAll(known.problems()));
      if (stopping(problems).isEmpty() && !ledger.equals(Ledger.ABSENT)) {
        problems.add(noLeader(ledger));
      }
      problems.sort(GRAVEST_FIRST);
    }
    Status.State state = state(view, ledger, committed, problems, begun);
    Optional<NodeId> leader = Optional.of(components.self()).filter(self -> view.leading());

    Status.Builder status =
        Status.newBuilder()
            .setCluster(components.settings().stream().cluster())
            .setLeader(leader.map(NodeId::value).orElse(""))
            .setEpoch(ledger.epoch().value())
            .setState(state)
            .addAllNodes(NodeStatuses.of(components.roster().nodes(), leader, Instant.now()))
            .setEventsAdded(components.pipeline().events().added())
            .setPosition(position(ledger.committed()))
            .setThroughput(components.rates().current())
            .addAllUnknowns(
                UnknownFields.of(components, view.leading(), ledger, committed.isPresent()))
            .setReportedBy(components.self().value())
            .setBottleneck(components.bottlenecks().main())
            .setVerification(components.verifier().summary());

    addReplicas(status);
    components
        .feed()
        .flatMap(feed -> feed.watermarks().server())
        .ifPresent(server -> status.setSource(server.toString()));
    catalog.ifPresent(
        known ->
            status.addAllTables(
                tables.of(
                    committed.orElse(new CommittedState(ledger, known)),
                    lacking,
                    state,
                    Stream.concat(
                            behind().stream(),
                            problems.stream()
                                .filter(
                                    it ->
                                        it.table() != null && it.severity() == Code.Severity.TABLE))
                        .toList(),
                    lag(ledger.committed()))));
    for (Problem problem : problems) {
      status
          .addProblemsBuilder()
          .setCode(problem.code().name())
          .setTable(Objects.toString(problem.table(), ""))
          .setMessage(problem.message())
          .setFix(directed(problem.fix()))
          .setScope(dev.baton.v1.Problem.Scope.valueOf("SCOPE_" + problem.scope().name()))
          .setSeverity(dev.baton.v1.Problem.Severity.valueOf(problem.severity().name()));
    }
    if (components.settings().stream().sharesTargets()) {
      status
          .addSourcesBuilder()
          .setName(components.settings().stream().source())
          .setLeader(status.getLeader())
          .setEpoch(status.getEpoch())
          .setState(state)
          .setPosition(status.getPosition())
          .setThroughput(status.getThroughput())
          .setServer(status.getSource());
    }
    return status.build();
  }

  /** Keeps the commands that a fix offers from reaching the other sources. */
  private String directed(String fix) {
    StreamName stream = components.settings().stream();
    return stream.sharesTargets()
        ? OFFERED.matcher(fix).replaceAll("$0 --source " + stream.source())
        : fix;
  }

  public dev.baton.v1.Position position() {
    return position(ledger(components.coordinator().view()).committed());
  }

  private dev.baton.v1.Position position(Mark mark) {
    return dev.baton.v1.Position.newBuilder()
        .setGtids(mark.position().complete())
        .setVersion(mark.version().value())
        .setLagSeconds(lag(mark).toMillis() / 1000.0)
        .build();
  }

  /** What this node has seen for itself, the gravest first. */
  public List<Problem> ownProblems() {
    return ownProblems(components.coordinator().view(), components.committed());
  }

  private List<Problem> ownProblems(View view, Optional<CommittedState> committed) {
    Set<Problem> problems = new LinkedHashSet<>(components.roster().problems());
    Notices.sharedAddress(components.roster().members()).ifPresent(problems::add);
    Optional<Problem> stream = components.feed().flatMap(BinlogFeed::problem);
    stream.ifPresent(problems::add);
    components.clickHouseOutage().get().or(view::problem).ifPresent(problems::add);
    if (stream.isEmpty()) {
      components.source().outage().ifPresent(problems::add);
    }
    Duration lag = lag(ledger(view).committed());
    if (view.leading()) {
      components
          .source()
          .retention()
          .flatMap(retention -> retention.warning(lag))
          .ifPresent(problems::add);
      components.feed().map(BinlogFeed::notices).ifPresent(problems::addAll);
      committed.ifPresent(now -> problems.addAll(tableProblems(now)));
      problems.addAll(Notices.of(components));
    }
    List<Problem> sorted = new ArrayList<>(problems);
    sorted.sort(GRAVEST_FIRST);
    return sorted;
  }

  /** The gravest of those that stop the whole stream. */
  public static Optional<Problem> stopping(List<Problem> problems) {
    return problems.stream()
        .filter(problem -> problem.severity().compareTo(Code.Severity.WAITING) >= 0)
        .max(Comparator.comparing(problem -> problem.severity()));
  }

  private Ledger ledger(View view) {
    return view.leading() ? view.ledger() : components.followed().get();
  }

  private Duration lag(Mark mark) {
    return mark.equals(Mark.NONE)
        ? Duration.ZERO
        : components
            .lag()
            .of(
                mark.position().complete(),
                components.feed().map(BinlogFeed::oldestCommitMicros).orElse(0L));
  }

  private List<Problem> tableProblems(CommittedState now) {
    List<Problem> problems = new ArrayList<>(now.catalog().problems());
    problems.addAll(behind());
    problems.addAll(components.snapshotter().problems());
    problems.addAll(components.changelogs().problems());
    // Rows that are refused show the same trouble.
    Set<@Nullable TableId> halted =
        problems.stream()
            .filter(it -> it.severity() == Code.Severity.TABLE)
            .map(Problem::table)
            .collect(Collectors.toSet());
    background.stream()
        .flatMap(work -> work.problems().stream())
        .filter(it -> it.severity() != Code.Severity.TABLE || !halted.contains(it.table()))
        .forEach(problems::add);
    problems.addAll(components.verifier().problems());
    problems.addAll(components.pipeline().adjustments().problems());
    return problems;
  }

  private Status.State state(
      View view,
      Ledger ledger,
      Optional<CommittedState> committed,
      List<Problem> problems,
      boolean begun) {
    Code.Severity worst = stopping(problems).map(it -> it.severity()).orElse(null);
    if (worst == Code.Severity.HALTED) {
      return Status.State.HALTED;
    }
    if (view.leading() && ledger.paused() && ledger.pending().isEmpty()) {
      return Status.State.PAUSED;
    }
    if (worst != null) {
      return Status.State.WAITING;
    }
    // New settings may be about to request snapshots, which the tables' states don't show yet.
    return components.feed().filter(BinlogFeed::started).isPresent()
            && begun
            && committed
                .map(CommittedState::catalog)
                .filter(components.pipeline()::settingsAreDue)
                .isEmpty()
        ? Status.State.RUNNING
        : Status.State.STARTING;
  }

  private void addReplicas(Status.Builder status) {
    ServerGroup group = components.targetServers();
    Set<Replica> active = group.inUse();
    for (Replica replica : group.replicas().all()) {
      Optional<Problem> fault = group.replicas().fault(replica);
      status
          .addReplicasBuilder()
          .setUrl(replica.url())
          .setShard(group.shardAt(replica))
          .setHealthy(fault.isEmpty())
          .setActive(active.contains(replica))
          .setReason(fault.map(Problem::message).orElse(""))
          .setLagSeconds((double) group.lagSeconds(replica));
    }
  }

  private List<Problem> behind() {
    return components.feed().map(BinlogFeed::tableProblems).orElse(List.of());
  }

  private Problem noLeader(Ledger ledger) {
    return Problem.of(
        Code.NO_LEADER,
        "%s gets no answer from a leader, and shows the ledger as it last read it; the last leader was %s"
            .formatted(components.self(), ledger.leader()),
        "If that node is lost, another takes over within seconds, provided that Keeper is up.");
  }
}
