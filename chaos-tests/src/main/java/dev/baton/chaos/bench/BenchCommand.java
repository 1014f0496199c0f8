package dev.baton.chaos.bench;

import static dev.baton.chaos.terminal.Screen.count;
import static dev.baton.chaos.terminal.Screen.seconds;

import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code ./baton bench}. */
@Command(
    name = "bench",
    subcommands = CopyBenchCommand.class,
    description =
        "Times three nodes, into ClickHouse, against stock Debezium, into nothing, on one backlog."
            + " Exits 1 unless Baton is faster and its result equals MySQL.")
public final class BenchCommand implements Callable<Integer> {
  private static final String ROW = "%-28s  %8s  %10s  %17s";
  private static final long MIN_CHANGES = 10_000;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--changes",
      paramLabel = "N",
      description = "The size of the backlog. Default: ${DEFAULT-VALUE}.")
  long changes = 2_000_000;

  @Override
  public Integer call() {
    if (changes < MIN_CHANGES || changes % Backlog.PER_TRANSACTION != 0) {
      throw new ParameterException(
          spec.commandLine(),
          "--changes must be a multiple of %d, and at least %d."
              .formatted(Backlog.PER_TRANSACTION, MIN_CHANGES));
    }
    Screen screen = Screen.standard();
    screen.title(
        "Baton against stock Debezium, on %d cores that they share with the servers"
            .formatted(Runtime.getRuntime().availableProcessors()));
    screen.step("Start real servers on this machine");
    try (Stack stack = Stack.start(screen::aside)) {
      return report(screen, new Bench(screen, stack, changes).run()) ? 0 : 1;
    }
  }

  /** Returns whether Baton was both right and faster. */
  static boolean report(Screen screen, Bench.Result result) {
    if (!isRight(screen, result.table())) {
      return false;
    }
    screen.line("");
    screen.aside(ROW.formatted("", "time", "changes/s", "CPU-s per million"));
    screen.line(row("Debezium, into nothing", result.debezium()));
    screen.line(row("Baton, into ClickHouse", result.baton()));
    boolean faster = result.ratio() > 1;
    screen.verdict(
        faster,
        String.format(
            Locale.ROOT,
            "Baton ran at %.2f times Debezium's rate%s.",
            result.ratio(),
            faster ? "" : ", and should be faster"));
    return faster;
  }

  static boolean isRight(Screen screen, Comparison table) {
    String equal = count(table.rows()) + " rows, equal to MySQL's in every value";
    if (!screen.check(table.isEqual(), table.isEqual() ? equal : table.toString())) {
      screen.verdict(false, "Baton's result is wrong, so its speed doesn't count.");
    }
    return table.isEqual();
  }

  private static String row(String name, Timing timing) {
    return ROW.formatted(
        name,
        seconds(timing.elapsed()),
        count(Math.round(timing.perSecond())),
        String.format(Locale.ROOT, "%.1f", timing.cpuSecondsPerMillion()));
  }
}
