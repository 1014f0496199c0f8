package dev.baton.node.cli;

import dev.baton.node.check.Checkup;
import dev.baton.node.check.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Tests the file, MySQL, Keeper and ClickHouse, and lists every problem with its fix. Changes nothing.")
final class CheckCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The cluster's configuration, as YAML or .properties.")
  Path config = Path.of("");

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a key of the file.")
  List<String> overrides = new ArrayList<>();

  @Option(names = "--offline", description = "Only reads the file, and reaches no server.")
  boolean offline;

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  ClusterCommand.Format format = ClusterCommand.Format.TEXT;

  private final Terminal terminal;

  CheckCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    Report report = Checkup.run(config, overrides, offline);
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
