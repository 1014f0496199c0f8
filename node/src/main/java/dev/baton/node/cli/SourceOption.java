package dev.baton.node.cli;

import picocli.CommandLine.Option;

/** The option that directs a command to one of several sources. */
final class SourceOption {
  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "One of several sources. Default: all.")
  private String name = "";

  /** Empty for all. */
  String name() {
    if (!name.matches("[\\w-]*")) {
      throw new Failure(
          Failure.WRONG_CALL,
          "--source takes the NAME in the keys sources.NAME.database.hostname.");
    }
    return name;
  }
}
