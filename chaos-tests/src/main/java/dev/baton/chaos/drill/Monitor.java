package dev.baton.chaos.drill;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Failure;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking each node whether it leads, and the leader for its status. Each node has a thread,
 * so that one which hangs hides nothing.
 */
final class Monitor implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(200);

  /** A status, the node that gave it as leader, and when it was asked for. */
  record Sighting(Instant asked, Node leader, Status status) {}

  private final List<Timeline.Phase> phases = new ArrayList<>();
  private final Set<String> copying = new TreeSet<>();
  private final Set<Node> watched = ConcurrentHashMap.newKeySet();
  private @Nullable Sighting latest;
  private @Nullable Failure failure;

  void watch(Node node) {
    watched.add(node);
    Thread thread = new Thread(() -> poll(node), "monitor-" + node);
    thread.setDaemon(true);
    thread.start();
  }

  void forget(Node node) {
    watched.remove(node);
  }

  /** The last word of the leader with the highest epoch. */
  synchronized Optional<Sighting> latest() {
    if (failure != null) {
      throw failure;
    }
    return Optional.ofNullable(latest);
  }

  /** The phase that held at an instant, and all later ones. */
  synchronized List<Timeline.Phase> phasesSince(Instant start) {
    int before = (int) phases.stream().filter(phase -> phase.at().isBefore(start)).count();
    return List.copyOf(phases.subList(Math.max(0, before - 1), phases.size()));
  }

  /** The tables that a leader has ever shown as COPYING. */
  synchronized Set<String> copying() {
    return new TreeSet<>(copying);
  }

  @Override
  public void close() {
    watched.clear();
  }

  private void poll(Node node) {
    try {
      while (watched.contains(node)) {
        Instant asked = Instant.now();
        node.get("/leader")
            .flatMap(yes -> node.status())
            .filter(status -> status.getLeader().equals(node.id()))
            .ifPresent(status -> note(new Sighting(asked, node, status)));
        Uninterruptibles.sleepUninterruptibly(INTERVAL);
      }
    } catch (Failure e) {
      synchronized (this) {
        failure = e;
      }
    }
  }

  private synchronized void note(Sighting sighting) {
    Status status = sighting.status();
    if (status.getUnknownsList().stream().noneMatch(it -> it.getFieldsList().contains("tables"))) {
      status.getTablesList().stream()
          .filter(table -> table.getState() == Table.State.COPYING)
          .forEach(table -> copying.add(table.getName()));
    }
    // A deposed leader that wakes still believes in its old epoch.
    if (latest != null && status.getEpoch() < latest.status().getEpoch()) {
      return;
    }
    if (latest == null
        || status.getEpoch() != latest.status().getEpoch()
        || isWaiting(status) != isWaiting(latest.status())) {
      phases.add(
          new Timeline.Phase(
              Instant.now(), status.getLeader(), status.getEpoch(), isWaiting(status)));
    }
    latest = sighting;
  }

  private static boolean isWaiting(Status status) {
    return status.getState() == Status.State.WAITING;
  }
}
