package dev.baton.chaos.bench;

import com.google.common.collect.Comparators;
import dev.baton.chaos.bench.SourcesBench.Result;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.terminal.Screen;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code ./baton bench sources}. */
@Command(
    name = "sources",
    description =
        "Measures the nodes' CPU and memory, and Keeper's requests, at each number of sources. Exits 1 if one grows faster than the rows, or a result differs from MySQL.")
final class SourcesBenchCommand implements Callable<Integer> {
  /** A cost that is proportional to the rows comes out a little above or below 1. */
  private static final double MOST_GROWTH = 1.1;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--counts",
      split = ",",
      paramLabel = "N",
      defaultValue = "1,4,16",
      description = "The numbers of sources, in rising order. Default: ${DEFAULT-VALUE}.")
  List<Integer> counts = new ArrayList<>();

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "How many nodes run. Default: ${DEFAULT-VALUE}.")
  int nodes = 2;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long the warm-up and each measurement last. Default: ${DEFAULT-VALUE}.")
  int seconds = 30;

  @Option(
      names = "--shards",
      description = "Uses two shards of two replicas, not one embedded server.")
  boolean shards;

  @Override
  public Integer call() {
    if (seconds < 1
        || nodes < 1
        || counts.isEmpty()
        || counts.get(0) < 1
        || !Comparators.isInStrictOrder(counts, Comparator.naturalOrder())) {
      throw new ParameterException(
          spec.commandLine(),
          "--seconds and --nodes must be at least 1, and --counts rising numbers of at least 1.");
    }
    Screen screen = Screen.standard();
    screen.title(
        "Baton by the number of sources, on %d cores that all share"
            .formatted(Runtime.getRuntime().availableProcessors()));
    List<Result> results = counts.stream().map(count -> measure(screen, count)).toList();
    screen.step("Results, for all nodes together");
    row(screen, results, "sources", 0, Result::sources);
    row(screen, results, "changes/s", 0, it -> it.busy().changes());
    row(screen, results, "CPU, % of a core", 1, it -> 100 * it.busy().cpuSeconds());
    row(screen, results, "  idle", 1, it -> 100 * it.idle().cpuSeconds());
    row(screen, results, "resident MiB", 0, it -> (double) it.residentMebibytes());
    row(screen, results, "threads", 0, it -> (double) it.threads());
    row(screen, results, "Keeper requests/s", 1, it -> it.busy().keeperRequests());
    row(screen, results, "  idle", 1, it -> it.idle().keeperRequests());
    row(screen, results, "ledger writes/s", 1, it -> it.busy().ledgerWrites());
    row(screen, results, "inserts/s", 1, it -> it.busy().inserts());
    row(screen, results, "catch-up at the end, s", 1, it -> it.catchUp().toMillis() / 1000.0);
    row(screen, results, "most sources on a node", 0, it -> (double) Collections.max(it.leaders()));
    screen.line("");
    Scores scores = new Scores();
    Result first = results.get(0);
    for (Result later : results.subList(1, results.size())) {
      score(scores, "CPU", first, later, it -> it.busy().cpuSeconds());
      score(scores, "memory", first, later, it -> (double) it.residentMebibytes());
      score(scores, "Keeper requests", first, later, it -> it.busy().keeperRequests());
    }
    return scores.print(screen) ? 0 : 1;
  }

  /** Each count gets new servers, so that none pays for the sources of an earlier one. */
  private Result measure(Screen screen, int count) {
    screen.step("Sources: " + count);
    try (NativeStack stack = BenchStack.start(screen, shards ? Layout.SHARDS : Layout.ONE_SERVER)) {
      return new SourcesBench(screen, stack, count, nodes, Duration.ofSeconds(seconds)).run();
    }
  }

  private static void row(
      Screen screen,
      List<Result> results,
      String what,
      int decimals,
      ToDoubleFunction<Result> figure) {
    screen.line(
        "%-24s".formatted(what)
            + results.stream()
                .map(it -> "%10s".formatted(Spread.of(List.of(it), figure).show(decimals)))
                .collect(Collectors.joining()));
  }

  private static void score(
      Scores scores, String what, Result first, Result later, ToDoubleFunction<Result> cost) {
    ToDoubleFunction<Result> perChange = it -> cost.applyAsDouble(it) / it.busy().changes();
    scores.atMost(
        "%s for each change, at %d sources against %d"
            .formatted(what, later.sources(), first.sources()),
        Spread.of(List.of(later), perChange).over(Spread.of(List.of(first), perChange)),
        MOST_GROWTH);
  }
}
