package dev.baton.coordinator.election;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Which nodes are down: the members that don't answer, and the registered nodes whose session has
 * ended. Any thread may call.
 */
final class Liveness {
  /** How long a node without a session stays known. */
  static final Duration REMEMBERED = Duration.ofHours(1);

  private final Supplier<Duration> clock;
  private final Map<NodeId, Duration> seenAt = new HashMap<>();
  private final Set<NodeId> silent = new HashSet<>();
  private List<Member> members;
  private List<Registration> registrations = List.of();
  private boolean hadFollowers;

  Liveness(Member self, Supplier<Duration> clock) {
    this.clock = clock;
    members = List.of(self);
  }

  synchronized void read(List<Member> present, List<Registration> registered) {
    members = present;
    registrations = registered;

    Set<NodeId> known = new HashSet<>();
    for (Registration registration : registered) {
      known.add(registration.id());
      seenAt.merge(registration.id(), registration.renewedAt(), Liveness::later);
    }
    for (Member member : present) {
      known.add(member.id());
      // A node of an earlier release doesn't register.
      seenAt.putIfAbsent(member.id(), clock.get());
    }
    seenAt.keySet().retainAll(known);
    silent.retainAll(known);
  }

  synchronized void setAnswering(NodeId id, boolean answering) {
    if (answering) {
      hadFollowers = true;
      silent.remove(id);
      seenAt.put(id, clock.get());
    } else {
      silent.add(id);
    }
  }

  synchronized void noteFollowers() {
    hadFollowers = true;
  }

  synchronized boolean hasHadFollowers() {
    return hadFollowers;
  }

  /** Sorted by id. */
  synchronized List<KnownNode> nodes() {
    Map<NodeId, KnownNode> nodes = new TreeMap<>(comparing(NodeId::value));
    for (Registration it : registrations) {
      Duration unseen = unseenFor(it.id());
      if (unseen.compareTo(REMEMBERED) < 0) {
        nodes.put(
            it.id(),
            new KnownNode(it.id(), it.address(), it.pageUrl(), false, Optional.of(unseen)));
      }
    }
    for (Member member : members) {
      KnownNode node = KnownNode.live(member);
      nodes.put(
          member.id(), silent.contains(member.id()) ? node.lastSeen(unseenFor(member.id())) : node);
    }
    return List.copyOf(nodes.values());
  }

  private Duration unseenFor(NodeId id) {
    Duration now = clock.get();
    return now.minus(seenAt.getOrDefault(id, now));
  }

  private static Duration later(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
  }
}
