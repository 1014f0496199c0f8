package dev.baton.chaos.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchdogTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingOutlivesItsParent(boolean killed, @TempDir Path logs) {
    Log log = new Log(logs.resolve("parent.log"));
    Child parent = Child.start("parent", Child.java(List.of(), Parent.class.getName()), log.file());
    Await.until("the parent's children", () -> log.text().endsWith("ready\n"));
    List<String> lines = log.text().lines().toList();
    List<String> made = lines.subList(lines.size() - 4, lines.size() - 1);
    Path folder = Path.of(made.get(0));
    assertThat(folder).isDirectory();
    assertThat(made.subList(1, 3)).allMatch(WatchdogTest::runs);

    if (killed) {
      parent.kill();
    } else {
      parent.stop();
    }

    Await.until("the folder to go", () -> !Files.exists(folder));
    assertThat(made.subList(1, 3)).noneMatch(WatchdogTest::runs);
  }

  /** An orphan that has ended may stay listed until it is reaped, but without its command. */
  private static boolean runs(String pid) {
    return ProcessHandle.of(Long.parseLong(pid)).flatMap(p -> p.info().command()).isPresent();
  }

  /** Makes a folder, a running child and a frozen one, and names them. */
  public static final class Parent {
    private Parent() {}

    public static void main(String[] args) {
      Path folder = Folders.temporary();
      Path log = folder.resolve("log");
      Child running = Child.start("running", List.of("sleep", "600"), log);
      Child.start("ended", List.of("true"), log).awaitSuccess(Await.PATIENCE);
      Child frozen = Child.start("frozen", List.of("sleep", "600"), log);
      frozen.freeze();
      System.out.println(folder + "\n" + running.pid() + "\n" + frozen.pid() + "\nready");
      running.awaitExit(Await.PATIENCE);
    }
  }
}
