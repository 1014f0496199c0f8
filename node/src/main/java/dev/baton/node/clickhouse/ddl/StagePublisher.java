package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.RowDifference;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.util.Hashes;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Inserts what staging tables hold into their targets on one shard, each slice once. */
record StagePublisher(DdlService ddlService, List<Server> servers, Supplier<Ledger> ledger) {
  void publish(DdlStep.Publish step) {
    StagingTable stage = step.stage().on(ddlService.group().number());
    if (stage.rows() == 0) {
      return;
    }
    Server server =
        writer(stage, step.layout())
            .orElseThrow(
                () ->
                    new ProblemException(
                        new Problem(
                            Code.COPY_FAILING,
                            step.source(),
                            "its staged snapshot is lost",
                            "Baton reads the table again.")));
    insert(server, step.source(), step.layout(), stage, step.slice(), stage.table().table());
  }

  /** Each attempt stages the same rows, cuts them alike, and gives the slices the same tokens. */
  void cancel(DdlStep.Cancel step, Server holder) throws InterruptedException {
    Layout changelog = step.layout();
    ReplicatedTables.requireCaughtUp(holder, changelog.target());
    String id = Hashes.of(changelog.tenant().orElseThrow().source() + "/" + step.upTo());
    TableId table = ddlService.working().stage(id);
    ChangelogStagingWriter staging =
        new ChangelogStagingWriter(
            ddlService,
            Stream.concat(Stream.of(holder), servers.stream()).distinct().toList(),
            step.source(),
            changelog,
            id,
            table);
    staging.create(ledger.get());
    staging.subtract(step.upTo());
    long rows = TargetTables.count(holder, table);
    StagingTable stage =
        new StagingTable(
            table,
            rows,
            StagingTable.slicesFor(rows, staging.textBytes()),
            step.upTo().forSnapshot(),
            false,
            null,
            step.commitMicros());
    Server server =
        writer(stage, changelog)
            .orElseThrow(() -> DdlExecutor.waiting("no replica with the views has " + table));
    for (int slice = 0; slice < stage.slices(); ) {
      CatalogId under = ledger.get().committed().catalogId();
      try {
        insert(server, step.source(), changelog, stage, slice, "cancel/" + id);
        slice++;
      } catch (ProblemException e) {
        // Any amendment turns away an insert that begins just then, which is no reason to stage
        // anew.
        if (ledger.get().committed().catalogId().equals(under)) {
          throw e;
        }
      }
    }
  }

  /** A server that has the whole stage, and the target's views. */
  private Optional<Server> writer(StagingTable stage, Layout layout) {
    ServerGroup group = ddlService.group();
    // Throws while only a server that is down has the views.
    Server unused = group.writer(servers.get(0).replica(), layout.target());
    return servers.stream()
        .filter(each -> group.hasViews(each, layout.target()))
        .filter(each -> ChangelogStagingWriter.isOn(each, stage))
        .findFirst();
  }

  private void insert(
      Server server, TableId source, Layout layout, StagingTable stage, int slice, String token) {
    RowDifference difference = stage.difference();
    ddlService
        .sink()
        .insertOnce(
            server,
            source,
            difference == null ? layout.streamed() : layout.withColumns(difference.columns()),
            condition ->
                difference == null
                    ? ChangelogStagingWriter.select(stage, layout, slice, condition)
                    : new StagedRows(stage, layout).slice(slice, condition),
            stage.rows(),
            token + "/" + slice,
            ledger);
  }
}
