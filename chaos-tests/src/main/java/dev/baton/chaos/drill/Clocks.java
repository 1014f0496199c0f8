package dev.baton.chaos.drill;

import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;

/** Sets the wall clocks of running nodes, through libfaketime. Monotonic clocks stay true. */
final class Clocks {
  private static final String LIBRARY = "faketime/libfaketimeMT.so.1";
  private static final Duration TOLERANCE = Duration.ofMinutes(1);

  private Clocks() {}

  static void prepare(Cluster cluster) {
    cluster
        .env("LD_PRELOAD", library().toString())
        .env("FAKETIME_CACHE_DURATION", "1")
        .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        // With this workaround on, each timed wait of a JVM returns at once.
        .env("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    for (Node node : cluster.nodes()) {
      node.env("FAKETIME_TIMESTAMP_FILE", write(node, 0).toString());
    }
  }

  /** The leader's clock jumps both ways, and its successor's is hours behind its own. */
  static void wrongClocks(Scene scene) {
    long epoch = scene.status().getEpoch();
    jump(scene, -5, 7);
    jump(scene, 9, -11);
    scene.check(scene.status().getEpoch() == epoch, "the leader outlasts jumps of the clocks");
    NodeFaults.killLeader(scene);
  }

  private static void jump(Scene scene, int leaderHours, int followerHours) {
    Node leader = scene.leader();
    scene.fault(
        "the clock of %s jumps to %+d h, and the others to %+d h"
            .formatted(leader, leaderHours, followerHours));
    for (Node node : scene.rig().nodes()) {
      int hours = node.equals(leader) ? leaderHours : followerHours;
      write(node, hours);
      Await.until(
          "the clock of " + node + " to jump",
          () -> skew(node).minusHours(hours).abs().compareTo(TOLERANCE) < 0);
    }
    scene.hold(Duration.ofSeconds(4));
    scene.awaitFlow();
  }

  private static Path write(Node node, int hours) {
    Path file = node.log().file().resolveSibling(node.id() + ".clock");
    Path next = Folders.write(file.resolveSibling("next.clock"), "%+dh\n".formatted(hours));
    try {
      return Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new Failure("Can't set the clock of " + node, e);
    }
  }

  /** How far the {@code Date} of a node's HTTP answers is ahead of this process. */
  private static Duration skew(Node node) {
    try {
      URLConnection http =
          URI.create(node.http().url() + "/liveness")
              .toURL()
              .openConnection(java.net.Proxy.NO_PROXY);
      http.setReadTimeout(5000);
      http.getInputStream().close();
      return Duration.between(Instant.now(), Instant.ofEpochMilli(http.getDate()));
    } catch (IOException e) {
      throw new Failure("Can't read the clock of " + node, e);
    }
  }

  private static Path library() {
    return Stream.of(
            System.getenv().getOrDefault("CONDA_PREFIX", "/usr/local") + "/lib",
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib/aarch64-linux-gnu",
            "/usr/lib64",
            "/usr/lib")
        .map(folder -> Path.of(folder, LIBRARY))
        .filter(Files::isRegularFile)
        .findFirst()
        .orElseThrow(
            () -> new Failure("libfaketime is missing. Install it: 'apt install libfaketime'."));
  }
}
