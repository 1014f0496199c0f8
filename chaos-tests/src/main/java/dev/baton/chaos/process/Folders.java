package dev.baton.chaos.process;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the stack keeps things. */
public final class Folders {
  private Folders() {}

  /** The repository's root. */
  public static Path root() {
    String given = System.getProperty("baton.root");
    if (given != null) {
      return Path.of(given);
    }
    Path here = Path.of("").toAbsolutePath();
    return Files.isRegularFile(here.resolve("baton")) ? here : here.resolve("..").normalize();
  }

  /** Downloads, which all clones share. */
  public static Path cache() {
    String xdg = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return create((xdg.isEmpty() ? Path.of(home, ".cache") : Path.of(xdg)).resolve("baton"));
  }

  /** An emptied folder for logs, which outlives the command. */
  public static Path logs(String name) {
    Path folder = root().resolve("chaos-tests/target/logs").resolve(name);
    delete(folder);
    return create(folder);
  }

  /** A folder that is removed when this JVM ends, however it ends. */
  public static Path temporary() {
    try {
      Path folder = Files.createTempDirectory("baton-");
      Watchdog.removeAtExit(folder);
      return folder;
    } catch (IOException e) {
      throw new Failure("Can't create a temporary folder", e);
    }
  }

  public static Path create(Path folder) {
    try {
      return Files.createDirectories(folder);
    } catch (IOException e) {
      throw new Failure("Can't create " + folder, e);
    }
  }

  public static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new Failure("Can't write " + file, e);
    }
  }

  public static void delete(Path folder) {
    try {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (IOException e) {
      throw new Failure("Can't remove " + folder, e);
    }
  }
}
