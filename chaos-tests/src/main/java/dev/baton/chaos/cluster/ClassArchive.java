package dev.baton.chaos.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.Stack;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/**
 * The classes of a node that has worked, saved by the JVM so that later nodes need not load them
 * again. Tests start hundreds of nodes, and that is most of their time.
 */
public final class ClassArchive {
  private static final Path FILE = Folders.root().resolve("chaos-tests/target/node-classes.jsa");
  private static final String DATABASE = "class_archive";

  private ClassArchive() {}

  /** Runs one node briefly to make the archive, unless this build of the product has one. */
  public static void prepare(Stack stack) {
    // BATON_OPTS can't hold a path with a space.
    if (FILE.toString().contains(" ")) {
      return;
    }
    // The other JVMs wait for the one that makes it.
    try (FileChannel file = FileChannel.open(Path.of(FILE + ".lock"), CREATE, WRITE);
        FileLock unused = file.lock()) {
      if (!isCurrent()) {
        make(stack);
      }
    } catch (IOException e) {
      throw new Failure("Can't make " + FILE, e);
    }
  }

  private static void make(Stack stack) throws IOException {
    Path draft = Path.of(FILE + ".draft");
    String table = DATABASE + ".t";
    stack
        .mysql()
        .execute(
            "CREATE DATABASE " + DATABASE,
            "CREATE TABLE " + table + " (id INT PRIMARY KEY)",
            "INSERT INTO " + table + " VALUES (1)");
    try (Cluster cluster = new Cluster(stack, DATABASE, 1)) {
      // Has the launcher make its own, for the commands.
      cluster.command(List.of(), "--version").expect(0);
      cluster.env("BATON_OPTS", "-Xlog:disable -XX:ArchiveClassesAtExit=" + draft).start();
      stack.mysql().execute("UPDATE " + table + " SET id = 2");
      cluster.awaitCaughtUp();
      cluster.stop();
      Files.move(draft, FILE, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      stack.dropDatabase(DATABASE);
    }
  }

  /** The JVM option that uses the archive, or nothing if there is none. */
  static String option() {
    return isCurrent() ? " -XX:SharedArchiveFile=" + FILE : "";
  }

  private static boolean isCurrent() {
    long made = FILE.toFile().lastModified();
    return Stream.of("proto", "coordinator", "node")
        .map(module -> Folders.root().resolve(module + "/target/baton-" + module + ".jar"))
        .allMatch(jar -> jar.toFile().lastModified() < made);
  }
}
