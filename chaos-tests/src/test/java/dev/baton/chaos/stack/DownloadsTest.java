package dev.baton.chaos.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloadsTest {
  private final Downloads downloads = new Downloads(line -> {});

  @Test
  void aBrokenDownloadIsDoneAgainAndAWholeOneIsNot(@TempDir Path cache) {
    Path folder = cache.resolve("server");
    List<String> broken = List.of("sh", "-c", "echo no network; exit 3");
    assertThatThrownBy(() -> downloads.once("it", folder, List.of(touch(folder, "half"), broken)))
        .hasMessageContainingAll("exited with 3", "no network");

    downloads.once("it", folder, List.of(touch(folder, "whole")));
    downloads.once("it", folder, List.of(broken));

    assertThat(folder.resolve("half")).doesNotExist();
    assertThat(folder.resolve("whole")).exists();
  }

  private static List<String> touch(Path folder, String name) {
    return List.of("touch", folder.resolve(name).toString());
  }
}
