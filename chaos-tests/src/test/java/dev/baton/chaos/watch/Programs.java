package dev.baton.chaos.watch;

import static org.junit.jupiter.api.Assumptions.abort;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Programs that only these tests need. */
final class Programs {
  private Programs() {}

  /** Its path; the test is skipped if there is none. */
  static String find(String name) {
    return Splitter.on(File.pathSeparatorChar)
        .splitToStream(System.getenv().getOrDefault("PATH", ""))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst()
        .orElseGet(() -> abort(name + " is not on the PATH. .ci/run installs it on Debian."));
  }
}
