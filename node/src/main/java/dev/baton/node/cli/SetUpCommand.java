package dev.baton.node.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands share that go to the servers themselves, and need no node. */
abstract class SetUpCommand implements Callable<Integer> {
  @Mixin ConfigFile config = new ConfigFile();
  @Mixin SourceOption source = new SourceOption();

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  ClusterCommand.Format format = ClusterCommand.Format.TEXT;

  final Terminal terminal;

  SetUpCommand(Terminal terminal) {
    this.terminal = terminal;
  }
}
