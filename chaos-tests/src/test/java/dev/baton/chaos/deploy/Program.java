package dev.baton.chaos.deploy;

import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs a program to its end. */
final class Program {
  private Program() {}

  static Outcome run(String... command) {
    return run(List.of(command), Map.of());
  }

  static Outcome run(List<String> command, Map<String, String> environment) {
    Path folder = Folders.temporary();
    Log out = new Log(folder.resolve("out"));
    Log err = new Log(folder.resolve("err"));
    String name = String.join(" ", command);
    int code =
        Child.start(name, command, environment, out.file(), err.file()).awaitExit(Await.PATIENCE);
    return new Outcome(name, code, out.text(), err.text());
  }
}
