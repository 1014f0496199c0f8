package dev.baton.node.cli;

import dev.baton.node.check.Report;
import dev.baton.node.check.SetUpCheck;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Tests the file, MySQL, Keeper and ClickHouse, and lists every problem with its fix. Changes nothing.")
final class CheckCommand extends SetUpCommand {
  @Option(names = "--offline", description = "Only reads the file, and reaches no server.")
  boolean offline;

  CheckCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws InterruptedException {
    Report report = SetUpCheck.run(config.path, config.overrides, source.name(), offline);
    terminal.print(
        format == ClusterCommand.Format.JSON
            ? List.of(CheckView.json(report).toString())
            : CheckView.text(report));
    return exitCode(report);
  }

  static int exitCode(Report report) {
    if (report.fileIsWrong()) {
      return Failure.WRONG_CALL;
    }
    if (report.reachedNothing()) {
      return Failure.UNREACHABLE;
    }
    return report.passed() ? 0 : Failure.BAD_ANSWER;
  }
}
