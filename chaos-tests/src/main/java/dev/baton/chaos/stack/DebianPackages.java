package dev.baton.chaos.stack;

import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Unpacks one of Debian's programs into the cache folder. It needs no root, and installs nothing.
 */
final class DebianPackages {
  /** Takes the folder and the packages. Their libraries are those that this machine lacks. */
  private static final String UNPACK =
      """
      set -e
      cd "$1"
      shift
      libraries=$(LC_ALL=C apt-get --simulate --no-install-recommends install "$@" |
        awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
      apt-get download "$@" $libraries
      for package in *.deb; do dpkg -x "$package" root; done
      rm ./*.deb
      """;

  private DebianPackages() {}

  /** Whether the PATH has the program, or Debian's package of its name can be fetched. */
  static boolean canHave(String name) {
    return Programs.find(name).isPresent() || Programs.find("apt-get").isPresent();
  }

  /** The command that starts the program. */
  static List<String> command(String name, Progress progress) {
    Optional<Path> installed = Programs.find(name);
    if (installed.isPresent()) {
      return List.of(installed.get().toString());
    }
    Path root = unpack(name, List.of(name), progress);
    return Stream.concat(
            environment(root).stream(), Stream.of(root.resolve("usr/sbin/" + name).toString()))
        .toList();
  }

  /** Gives the folder that stands for the root of the file system. */
  static Path unpack(String name, List<String> packages, Progress progress) {
    Path folder = Folders.cache().resolve("debian-" + name);
    new Downloads(progress)
        .once(
            name,
            folder,
            List.of(
                Stream.concat(
                        Stream.of("/bin/sh", "-c", UNPACK, "unpack", folder.toString()),
                        packages.stream())
                    .toList()));
    return folder.resolve("root");
  }

  /** What precedes a program under such a root, so that it finds its libraries. */
  static List<String> environment(Path root) {
    String cpu = System.getProperty("os.arch").equals("aarch64") ? "aarch64" : "x86_64";
    return List.of(
        "env",
        "LD_LIBRARY_PATH=%1$s/usr/lib/%2$s-linux-gnu:%1$s/lib/%2$s-linux-gnu".formatted(root, cpu));
  }
}
