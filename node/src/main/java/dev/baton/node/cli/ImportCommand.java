package dev.baton.node.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.altinity.ConnectorTables;
import dev.baton.node.altinity.Importer;
import dev.baton.node.check.Report;
import dev.baton.node.check.SetUpCheck;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.Settings;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "import",
    description =
        "Takes over the position and the tables of a stopped Altinity sink connector. Run it before the first node.")
final class ImportCommand extends SetUpCommand {
  @Option(
      names = "--stopped",
      description = "The connector has stopped, though its MySQL user still reads the binlog.")
  boolean stopped;

  @Option(names = "--yes", hidden = true, description = "It asks nothing.")
  boolean yes;

  ImportCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws InterruptedException {
    Configuration read = ConnectorTables.avoid(config.read().only(source.name()));
    if (read.settings().stream().sharesTargets()) {
      throw new Failure(
          Failure.WRONG_CALL,
          "The connector's tables lack _source, so they can't go on without a snapshot. Import with a file that has no sources.*, or start the nodes, which then copy each table.");
    }
    Settings settings =
        read.settings()
            .with(
                read.settings().ledger(),
                read.settings().history(),
                read.settings().connector().confirmed());
    // The file's warnings are for "baton check" to tell, and would hide what matters here.
    Report report =
        SetUpCheck.run(
            config.path, new Configuration(List.of(settings), List.of(), Map.of()), true);
    Importer.Done done = null;
    if (report.allowsImport()) {
      try {
        done = Importer.run(settings, stopped);
      } catch (ProblemException e) {
        report = report.refusedBy(e.problem());
      }
    }
    if (format == ClusterCommand.Format.JSON) {
      ObjectNode json = CheckView.json(report).put("imported", done != null);
      json.remove("passed");
      if (done != null) {
        json.setAll(
            new ObjectMapper()
                .<ObjectNode>valueToTree(done)
                .put("version", Long.toString(done.version())));
      }
      terminal.print(List.of(json.toString()));
    } else {
      terminal.print(CheckView.findings(report));
      terminal.print(done == null ? List.of("Nothing was imported.") : summary(done));
    }
    return done == null ? CheckCommand.exitCode(report) : 0;
  }

  private static List<String> summary(Importer.Done done) {
    return List.of(
        "Imported the position %s, which is %d transactions behind MySQL."
            .formatted(done.gtids(), done.transactionsBehind()),
        "Tables that go on without a snapshot: %d. Versions start above %d."
            .formatted(done.continued().size(), done.version()),
        "Tables that will be copied: %s."
            .formatted(done.copied().isEmpty() ? "none" : String.join(", ", done.copied())),
        done.empty().isEmpty()
            ? "Tables that start empty: none."
            : "Tables that start empty: %s. \"baton resync\" brings their old rows."
                .formatted(String.join(", ", done.empty())),
        "Never start the connector again. Now start the nodes with \"baton run\", then run \"baton verify\".");
  }
}
