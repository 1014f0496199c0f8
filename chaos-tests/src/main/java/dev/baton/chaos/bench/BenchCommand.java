package dev.baton.chaos.bench;

import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.terminal.Screen;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ./baton bench}. */
@Command(
    name = "bench",
    subcommands = {
      CascadeBenchCommand.class,
      CopyBenchCommand.class,
      SourcesBenchCommand.class,
      TablesBenchCommand.class,
      TuningCommand.class,
      VerifyBenchCommand.class
    },
    description =
        "Times three nodes beside what the servers allow, and beside stock Debezium."
            + " Exits 1 if a target is missed, or a result differs from MySQL.")
public final class BenchCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin Size size = new Size();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Beside the main backlog, only these: ${COMPLETION-CANDIDATES}.")
  List<Part> only = new ArrayList<>();

  @Option(names = "--chart", paramLabel = "FILE", description = "Draws the rates there, as SVG.")
  @Nullable Path chart;

  @Override
  public Integer call() {
    Screen screen = Screen.standard();
    Scores scores = new Scores();
    Set<Part> parts = only.isEmpty() ? EnumSet.allOf(Part.class) : Set.copyOf(only);
    try (NativeStack stack = size.start(spec, screen, "Baton's speed")) {
      new Bench(screen, stack, size.changes, size.rounds, parts, scores).run();
    }
    if (chart != null) {
      Folders.write(chart, Bars.svg(scores.bars()));
    }
    screen.step("Results");
    return scores.print(screen) ? 0 : 1;
  }
}
