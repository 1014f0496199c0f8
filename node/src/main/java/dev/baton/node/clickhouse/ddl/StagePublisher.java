package dev.baton.node.clickhouse.ddl;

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
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Inserts what staging tables hold into their targets on one shard, each slice once. */
record StagePublisher(DdlService ddlService, List<Server> servers, Supplier<Ledger> ledger) {
  void publish(DdlStep.Publish step) {
    publish(step, step.stage().table().table());
  }

  /** Each attempt stages the same rows, cuts them alike, and gives the slices the same tokens. */
  void cancel(DdlStep.Cancel step, Server server) throws InterruptedException {
    Layout changelog = step.layout();
    ReplicatedTables.requireCaughtUp(server, changelog.target());
    String id = Hashes.of(changelog.tenant().orElseThrow().source() + "/" + step.upTo());
    TableId table = ddlService.working().stage(id);
    ChangelogStagingWriter staging =
        new ChangelogStagingWriter(
            ddlService,
            Stream.concat(Stream.of(server), servers.stream()).distinct().toList(),
            step.source(),
            changelog,
            id,
            table);
    staging.create(ledger.get());
    staging.subtract(step.upTo());
    long rows = TargetTables.count(server, table);
    StagingTable stage =
        new StagingTable(
            table,
            rows,
            StagingTable.slicesFor(rows, staging.textBytes()),
            step.upTo().forSnapshot(),
            false,
            null,
            step.commitMicros());
    for (int slice = 0; slice < stage.slices(); slice++) {
      publish(new DdlStep.Publish(step.source(), changelog, stage, slice), "cancel/" + id);
    }
  }

  private void publish(DdlStep.Publish step, String token) {
    ServerGroup group = ddlService.group();
    StagingTable stage = step.stage().on(group.number());
    if (stage.rows() == 0) {
      return;
    }
    RowDifference difference = stage.difference();
    TableId target = step.layout().target();
    // Throws while only a server that is down has the views.
    Server unused = group.writer(servers.get(0).replica(), target);
    Server server =
        servers.stream()
            .filter(each -> group.hasViews(each, target))
            .filter(each -> ChangelogStagingWriter.isOn(each, stage))
            .findFirst()
            .orElseThrow(
                () ->
                    new ProblemException(
                        new Problem(
                            Code.COPY_FAILING,
                            step.source(),
                            "its staged snapshot is lost",
                            "Baton reads the table again.")));
    ddlService
        .sink()
        .insertOnce(
            server,
            step.source(),
            difference == null
                ? step.layout().streamed()
                : step.layout().withColumns(difference.columns()),
            condition ->
                difference == null
                    ? ChangelogStagingWriter.select(stage, step.layout(), step.slice(), condition)
                    : new StagedRows(stage, step.layout()).slice(step.slice(), condition),
            stage.rows(),
            token + "/" + step.slice(),
            ledger.get());
  }
}
