package dev.baton.node.clickhouse.writer;

import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.ddl.KeptRows;
import dev.baton.node.clickhouse.ddl.RowStagingWriter;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.codec.DateRange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.targets.Verdicts;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Poll;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Writes to one shard, through whichever of its replicas is in use. Every insert is fenced. */
final class ClickHouseTarget {
  private static final Duration RETRY = Duration.ofMillis(100);

  /** ClickHouse knows of a new catalog only a moment before its leader does. */
  private static final Duration FENCED = Duration.ofMillis(20);

  /**
   * An insert of copied rows that fails for this long is given up, so that its caller can say why.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** Each amendment turns away the inserts that begin just then. */
  private static final Duration FENCED_AT_MOST = Duration.ofSeconds(2);

  /** For an insert that its fence keeps turning away. */
  private static final Problem STAYS_FENCED =
      Problem.of(
          Code.INSERT_DELAYED,
          "the replica in use reads the ledger otherwise than the leader does",
          "Baton keeps trying. Check that all replicas use the same Keeper.");

  private final ServerGroup group;
  private final Sink sink;
  private final TargetTables targets;
  private final DdlService ddlService;

  ClickHouseTarget(DdlService ddlService) {
    this.group = ddlService.group();
    this.sink = ddlService.sink();
    this.targets = ddlService.targets();
    this.ddlService = ddlService;
  }

  DateRange dateRange() {
    return targets.dateRange();
  }

  TargetDatabase.Insert insertStreamed(
      Replica via, Rows rows, Ticket ticket, CompletableFuture<Boolean> finish) {
    return sink.insertStreamed(via, rows, ticket, finish);
  }

  void insertSnapshot(Rows rows, Version counter, Supplier<Ledger> ledger)
      throws InterruptedException {
    Deadline deadline = Deadline.after(PATIENCE);
    while (true) {
      Outcome<Verdict> outcome = attempt(rows, counter, ledger);
      if (unlessRefused(outcome).isPresent()) {
        return;
      }
      // If fenced: by a new catalog for another table, unless the next read of the ledger throws.
      if (deadline.hasPassed()) {
        throw new ProblemException(
            outcome instanceof Outcome.Unknown<Verdict> unknown ? unknown.why() : STAYS_FENCED);
      }
      Thread.sleep((outcome instanceof Outcome.Known<Verdict> ? FENCED : RETRY).toMillis());
    }
  }

  boolean insertSpooled(Rows rows, Version start, String token, Supplier<Ledger> ledger)
      throws InterruptedException {
    Deadline deadline = Deadline.after(FENCED_AT_MOST);
    return Poll.forValue(
        () -> {
          Ledger now = ledger.get();
          if (deadline.hasPassed()) {
            throw new ProblemException(STAYS_FENCED);
          }
          Server server = group.active();
          Outcome<Verdict> outcome =
              server.await(
                  sink.insertUnder(server.replica(), rows, start, Optional.of(token), now),
                  () -> {});
          if (outcome instanceof Outcome.Unknown<Verdict> unknown) {
            throw new ProblemException(unknown.why());
          }
          return unlessRefused(outcome).map(Verdict.Acknowledged::awaitedQuorum);
        });
  }

  Layout locate(Rows rows, List<DdlStep.NameChange> renames) {
    Layout layout = rows.layout();
    Server server = group.active();
    for (DdlStep.NameChange rename : renames) {
      if (TargetTables.marker(server, rename.to()).filter(layout.marker()::sameTable).isPresent()) {
        return layout.at(rename.to());
      }
    }
    return layout;
  }

  boolean isInserting(TableId source) {
    return sink.isInserting(List.of(source));
  }

  Map<Layout, Version> floors(Collection<Layout> layouts) {
    return targets.floors(layouts);
  }

  boolean hasRunningInsertBelow(TableId source, Version start) {
    return sink.hasRunningInsertBelow(source, start);
  }

  boolean deleteBefore(Layout layout, Version start) {
    return targets.deleteBefore(group.active(), layout, start);
  }

  boolean isDeleting(Layout layout) {
    return TargetTables.isMutating(group.active(), layout.target());
  }

  boolean holdsRowsBefore(Layout layout, Version start) {
    return TargetTables.holdsRowsBefore(group.active(), layout, start);
  }

  void keepHistory(Layout layout) {
    keepHistory(layout, "WHERE " + TargetTables.ownRows(layout));
  }

  void keepHistory(Layout layout, String selection) {
    Optional.ofNullable(layout.history())
        .ifPresent(
            upTo ->
                new KeptRows(ddlService)
                    .keep(
                        group.holders(layout.target()).get(0),
                        layout.target(),
                        layout.marker(),
                        upTo,
                        selection));
  }

  Set<TableId> needStaging(Map<Layout, List<String>> sourceColumns) {
    return RowStagingWriter.needed(group, sourceColumns);
  }

  TargetDatabase.RowStaging rowStaging(Layout layout, TableDefinition source, String snapshot) {
    return new RowStagingWriter(ddlService, layout, source, snapshot);
  }

  private static Optional<Verdict.Acknowledged> unlessRefused(Outcome<Verdict> outcome) {
    Problem refusal = Verdicts.refusal(outcome).orElse(null);
    if (refusal != null) {
      throw new ProblemException(refusal);
    }
    return Verdicts.acknowledged(outcome);
  }

  private Outcome<Verdict> attempt(Rows rows, Version counter, Supplier<Ledger> ledger) {
    Ledger now = ledger.get();
    try {
      Server server = group.active();
      Outcome<Verdict> outcome =
          server.await(
              sink.insertUnder(server.replica(), rows, counter, Optional.empty(), now),
              () -> {
                Ledger unused = ledger.get();
              });
      if (outcome instanceof Outcome.Unknown<Verdict> unknown && unknown.elsewhere()) {
        group.replicas().failed(server.replica(), unknown.why());
      }
      return outcome;
    } catch (ProblemException outage) {
      return new Outcome.Unknown<>(outage.problem(), true);
    }
  }
}
