package dev.baton.chaos.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the stack keeps things. */
public final class Folders {
  private static final String OWNER = ".pid";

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

  /** An emptied folder for logs, which outlives the command. It gets a number if it is in use. */
  public static synchronized Path logs(String name) {
    Path logs = create(root().resolve("chaos-tests/target/logs"));
    // Another JVM may be after the same name.
    try (FileChannel file = FileChannel.open(logs.resolve(".lock"), CREATE, WRITE);
        FileLock unused = file.lock()) {
      return claim(logs, name);
    } catch (IOException e) {
      throw new Failure("Can't write to " + logs, e);
    }
  }

  private static Path claim(Path logs, String name) {
    Path folder = logs.resolve(name);
    for (int number = 2; isInUse(folder); number++) {
      folder = logs.resolve(name + "-" + number);
    }
    delete(folder);
    write(create(folder).resolve(OWNER), Long.toString(ProcessHandle.current().pid()));
    return folder;
  }

  private static boolean isInUse(Path folder) {
    String pid = new Log(folder.resolve(OWNER)).text();
    return !pid.isEmpty() && ProcessHandle.of(Long.parseLong(pid)).isPresent();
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
