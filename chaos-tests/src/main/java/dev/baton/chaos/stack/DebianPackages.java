package dev.baton.chaos.stack;

import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Unpacks Debian's ClickHouse into the cache folder. It needs no root, and installs nothing. */
final class DebianPackages {
  /** Pinned, since a machine may also know ClickHouse's own packages of the same names. */
  private static final String WANTED = "'clickhouse-server=18.16*' 'clickhouse-common=18.16*'";

  /** Prints what an installation would add to this machine. */
  private static final String SIMULATE =
      "LC_ALL=C apt-get --simulate --no-install-recommends install " + WANTED;

  private static final String UNPACK =
      """
      set -e
      cd "$1"
      libraries=$(%s | awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
      apt-get download %s tzdata $libraries
      for package in *.deb; do dpkg -x "$package" root; done
      rm ./*.deb
      """
          .formatted(SIMULATE, WANTED);

  private DebianPackages() {}

  /** Why the packages can't be had on this machine, if that is so. */
  static Optional<String> obstacle() {
    if (Downloads.isComplete(folder())) {
      return Optional.empty();
    }
    Path log = Folders.logs("apt").resolve("simulate.log");
    return Child.start("apt-get", List.of("/bin/sh", "-c", SIMULATE), log).awaitExit(Await.PATIENCE)
            == 0
        ? Optional.empty()
        : Optional.of(
            "The replicating servers are Debian's ClickHouse 18.16, which apt-get doesn't offer"
                + " here (see %s). Use Debian 12, and run 'apt-get update' first.".formatted(log));
  }

  /** The folder that stands for the file system's root. */
  static Path unpack(Progress progress) {
    obstacle()
        .ifPresent(
            why -> {
              throw new Failure(why);
            });
    new Downloads(progress)
        .once(
            "ClickHouse 18.16",
            folder(),
            List.of(List.of("/bin/sh", "-c", UNPACK, "unpack", folder().toString())));
    return folder().resolve("root");
  }

  private static Path folder() {
    return Folders.cache().resolve("clickhouse-18.16");
  }
}
