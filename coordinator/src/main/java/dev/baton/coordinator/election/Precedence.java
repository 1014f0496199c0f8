package dev.baton.coordinator.election;

import java.time.Duration;
import java.util.Optional;

/** Who goes first for the seat. All waits are short, as the one waited for may be dead. */
final class Precedence {
  private static final Duration FOR_THE_ABLE = Duration.ofMillis(500);
  private static final Duration FOR_THE_SUCCESSOR = Duration.ofSeconds(1);
  private static final Duration AFTER_RESIGNING = Duration.ofSeconds(2);

  private Precedence() {}

  /** How long {@code self} leaves an empty seat to others. */
  static Duration beforeTaking(Reading reading, Presence self) {
    Optional<NodeId> successor = reading.term().handover().flatMap(Handover::successor);
    if (successor.equals(Optional.of(self.id())) || reading.entries().size() <= 1) {
      return Duration.ZERO;
    }
    if (reading.term().last().map(Claim::run).equals(Optional.of(self.run()))) {
      return AFTER_RESIGNING;
    }
    Duration wait = forTheAble(reading, self);
    return successor.filter(reading::has).isPresent() ? wait.plus(FOR_THE_SUCCESSOR) : wait;
  }

  static Duration forTheAble(Reading reading, Presence self) {
    return reading.hasAblerThan(self.member()) ? FOR_THE_ABLE : Duration.ZERO;
  }

  /** Why the seat is to be had, as the history tells it. */
  static String reason(Reading reading) {
    if (reading.term().handover().isPresent()) {
      return reading.term().handover().get().why();
    }
    return reading
        .term()
        .last()
        .map(
            last ->
                reading.entry(last.run()).isEmpty() && reading.has(last.id())
                    ? last.id() + " restarted"
                    : last.id() + " stopped answering")
        .orElse("no node was leading");
  }
}
