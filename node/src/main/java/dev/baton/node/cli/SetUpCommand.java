package dev.baton.node.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** What the commands share that go to the servers themselves, and need no node. */
abstract class SetUpCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The cluster's configuration, or that of Altinity's connector.")
  Path config = Path.of("");

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a key of the file.")
  List<String> overrides = new ArrayList<>();

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  ClusterCommand.Format format = ClusterCommand.Format.TEXT;

  final Terminal terminal;

  SetUpCommand(Terminal terminal) {
    this.terminal = terminal;
  }
}
