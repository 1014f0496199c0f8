package dev.baton.chaos.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a process has printed. */
public record Log(Path file) {
  private static final int TAIL = 30;

  public String text() {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new Failure("Can't read " + file, e);
    }
  }

  /** The last lines, under the file's name. */
  public String tail() {
    List<String> lines = text().lines().toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - TAIL), lines.size());
    return "--- " + file + "\n" + String.join("\n", last);
  }
}
