package dev.baton.node.server;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.baton.coordinator.election.KnownNode;
import dev.baton.coordinator.election.NodeId;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Spreads the leaders of several sources evenly, one switchover at a time. It acts only after nodes
 * have come or gone, so an operator's switchover stays. Every node works out the same move, and the
 * one that is to give a source up makes it.
 */
final class Spreading {
  static final Duration TICK = Duration.ofMillis(500);

  /** So that a rolling restart moves each source once. */
  private static final Duration CALM = Duration.ofSeconds(5);

  record Move(String source, NodeId from, NodeId to) {}

  private final Map<String, NodeComponents> sources;
  private Map<String, Set<NodeId>> lastAble = Map.of();
  private Deadline calm = Deadline.now();

  /** A successor that never takes over must not cause switchovers for ever. */
  private int movesLeft;

  Spreading(List<NodeComponents> sources) {
    this.sources = Maps.uniqueIndex(sources, it -> it.settings().stream().source());
  }

  void round() {
    Map<String, Set<NodeId>> able = new TreeMap<>();
    Map<String, NodeId> leaders = new TreeMap<>();
    sources.forEach(
        (name, source) -> {
          able.put(
              name,
              source.roster().nodes().stream()
                  .filter(KnownNode::able)
                  .map(KnownNode::id)
                  .collect(Collectors.toSet()));
          source
              .roster()
              .seated()
              .filter(it -> source.roster().current())
              .ifPresent(it -> leaders.put(name, it.id()));
        });
    if (!able.equals(lastAble)) {
      lastAble = able;
      calm = Deadline.after(CALM);
      movesLeft = sources.size();
    }
    if (movesLeft == 0 || !calm.hasPassed() || leaders.size() < sources.size()) {
      return;
    }
    next(leaders, able).ifPresentOrElse(this::make, () -> movesLeft = 0);
  }

  /**
   * From the node that leads the most, to the one that leads the fewest, if that makes them more
   * even.
   */
  static Optional<Move> next(Map<String, NodeId> leaders, Map<String, Set<NodeId>> able) {
    Multiset<NodeId> led = HashMultiset.create(leaders.values());
    return leaders.entrySet().stream()
        .flatMap(
            it ->
                able.getOrDefault(it.getKey(), Set.of()).stream()
                    .map(to -> new Move(it.getKey(), it.getValue(), to)))
        .filter(move -> led.count(move.from()) - led.count(move.to()) > 1)
        .min(
            Comparator.comparingInt((Move move) -> led.count(move.to()) - led.count(move.from()))
                .thenComparing(Move::source)
                .thenComparing(move -> move.to().value()));
  }

  private void make(Move move) {
    NodeComponents source = Objects.requireNonNull(sources.get(move.source()));
    if (move.from().equals(source.self()) && source.coordinator().view().leading()) {
      movesLeft--;
      source
          .coordinator()
          .stepDown(
              Optional.of(move.to()),
              "%s led more sources than %s".formatted(move.from(), move.to()))
          .join();
    }
  }
}
