package dev.baton.chaos.stack;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Programs;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Fetches servers into the user's cache folder, once, through their registries' own clients. */
final class Downloads {
  private static final String CLICKHOUSE = "26.7.3-stable.1";
  private static final String COMPLETE = ".complete";
  private static final Duration TICK = Duration.ofSeconds(5);
  private static final int MAX_TICKS = 720;

  private final Progress progress;

  Downloads(Progress progress) {
    this.progress = progress;
  }

  /** What must be installed before MySQL can be fetched, and the embedded ClickHouse too. */
  static List<String> missingTools(boolean embedded) {
    List<String> missing = new ArrayList<>();
    if (!isComplete(mysqlFolder(SourceKind.usual()))
        && !SourceKind.usual().mariaDb()
        && conda().isEmpty()) {
      missing.add("micromamba, mamba or conda (for MySQL)");
    }
    if (embedded && !isComplete(clickhouseFolder()) && Programs.find("npm").isEmpty()) {
      missing.add("npm (for ClickHouse)");
    }
    return missing;
  }

  /** The base folder of a server and its clients. */
  Path source(SourceKind kind) {
    if (kind.mariaDb()) {
      return DebianPackages.unpack(
              "mariadb",
              List.of(
                  "mariadb-server", "mariadb-server-core", "mariadb-client", "mariadb-client-core"),
              progress)
          .resolve("usr");
    }
    Path home = mysqlFolder(kind).resolve("env");
    List<String> create =
        new ArrayList<>(
            List.of(
                conda().orElse("micromamba"),
                "create",
                "--yes",
                "--prefix",
                home.toString(),
                "--override-channels",
                "--channel",
                "conda-forge"));
    (kind.isMySql8() ? List.of("mysql-server=", "mysql-client=") : List.of("mysql="))
        .forEach(name -> create.add(name + kind.release()));
    once("MySQL " + kind.release(), mysqlFolder(kind), List.of(create));
    return home;
  }

  /** ClickHouse's engine, as a shared library. */
  Path clickhouse() {
    Path folder = clickhouseFolder();
    String name = "lib-" + platform();
    String archive = folder.resolve("chdb-" + name + "-" + CLICKHOUSE + ".tgz").toString();
    once(
        "ClickHouse 26.7",
        folder,
        List.of(
            List.of(
                "npm",
                "pack",
                "--pack-destination",
                folder.toString(),
                "@chdb/" + name + "@" + CLICKHOUSE),
            List.of("tar", "-xzf", archive, "-C", folder.toString()),
            List.of("rm", archive)));
    return folder.resolve("package/libchdb.so");
  }

  /**
   * Fills a folder unless that was done. A marker makes it count, not a rename, because conda
   * writes the folder's path into what it installs.
   */
  void once(String what, Path folder, List<List<String>> commands) {
    synchronized (Downloads.class) {
      if (isComplete(folder)) {
        return;
      }
      try (FileChannel lock = FileChannel.open(Path.of(folder + ".lock"), CREATE, WRITE)) {
        if (lock.tryLock() == null) {
          progress.report("Waiting for another command, which is fetching " + what);
          lock.lock();
        }
        if (!isComplete(folder)) {
          progress.report("Fetching " + what + " into " + folder + " (only this once)");
          Folders.delete(folder);
          run(what, commands, Folders.create(folder).resolve("fetch.log"));
          Folders.write(folder.resolve(COMPLETE), "");
        }
      } catch (IOException e) {
        throw new Failure("Can't fetch " + what, e);
      }
    }
  }

  private void run(String what, List<List<String>> commands, Path log) {
    long start = System.nanoTime();
    for (List<String> command : commands) {
      Child child = Child.start("Fetching " + what + ": " + command.get(0), command, log);
      for (int tick = 0; tick < MAX_TICKS && !child.exitsWithin(TICK); tick++) {
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        progress.report("  still fetching " + what + " (" + seconds + " s)");
      }
      child.awaitSuccess(TICK);
    }
  }

  private static Path mysqlFolder(SourceKind kind) {
    return Folders.cache().resolve("mysql-" + kind.release());
  }

  private static Path clickhouseFolder() {
    return Folders.cache().resolve("clickhouse-" + CLICKHOUSE);
  }

  static boolean isComplete(Path folder) {
    return Files.exists(folder.resolve(COMPLETE));
  }

  private static String platform() {
    String cpu = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
    return System.getProperty("os.name").startsWith("Mac")
        ? "darwin-" + cpu
        : "linux-" + cpu + "-gnu";
  }

  private static Optional<String> conda() {
    return Stream.of("micromamba", "mamba", "conda")
        .flatMap(name -> Programs.find(name).stream())
        .map(Path::toString)
        .findFirst();
  }
}
