package dev.baton.chaos.cli;

import dev.baton.chaos.bench.BenchCommand;
import dev.baton.chaos.demo.DemoCommand;
import dev.baton.chaos.drill.DrillCommand;
import dev.baton.chaos.process.Failure;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The part of {@code ./baton} that starts its own servers. */
@Command(
    name = "baton",
    subcommands = {DemoCommand.class, BenchCommand.class, DrillCommand.class})
public final class Main {
  private static volatile boolean interrupted;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupted = true));
    CommandLine commands = new CommandLine(new Main());
    commands.setExecutionExceptionHandler((error, command, parsed) -> explain(error));
    System.exit(commands.execute(args));
  }

  private static int explain(Exception error) throws Exception {
    // After Ctrl-C the servers go first, and what fails for lack of them is no news.
    if (!interrupted) {
      if (!(error instanceof Failure)) {
        throw error;
      }
      System.err.println("\nbaton: " + error.getMessage());
      for (Throwable detail : error.getSuppressed()) {
        if (detail instanceof Failure) {
          System.err.println(detail.getMessage());
        }
      }
    }
    return 1;
  }
}
