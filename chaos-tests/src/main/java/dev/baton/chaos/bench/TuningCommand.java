package dev.baton.chaos.bench;

import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.terminal.Screen;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ./baton bench tuning}. */
@Command(
    name = "tuning",
    description = "Times the backlog with one setting changed at a time, beside the defaults.")
final class TuningCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin Size size = new Size();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "TOPIC",
      description = "Without a CHANGE, only these: ${COMPLETION-CANDIDATES}.")
  List<Topic> only = new ArrayList<>();

  @Parameters(
      paramLabel = "CHANGE",
      description = "KEY=VALUE, or an option for the JVM after \"--\". Default: those in the docs.")
  List<String> changes = new ArrayList<>();

  @Override
  public Integer call() {
    Screen screen = Screen.standard();
    try (NativeStack stack = size.start(spec, screen, "What each setting does")) {
      Tuning tuning =
          new Tuning(new Bench(screen, stack, size.changes, size.rounds, Set.of(), new Scores()));
      if (changes.isEmpty()) {
        tuning.run(only.isEmpty() ? EnumSet.allOf(Topic.class) : Set.copyOf(only));
      } else {
        tuning.only(changes);
      }
    }
    return 0;
  }
}
