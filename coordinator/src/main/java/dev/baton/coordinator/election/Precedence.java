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
  static Duration beforeTaking(View view, Presence self) {
    Optional<NodeId> successor = view.term().handover().flatMap(Handover::successor);
    if (successor.equals(Optional.of(self.id())) || view.entries().size() <= 1) {
      return Duration.ZERO;
    }
    if (view.term().last().map(Claim::run).equals(Optional.of(self.run()))) {
      return AFTER_RESIGNING;
    }
    Duration wait = forTheAble(view, self);
    return successor.filter(view::has).isPresent() ? wait.plus(FOR_THE_SUCCESSOR) : wait;
  }

  static Duration forTheAble(View view, Presence self) {
    return view.hasAblerThan(self.member()) ? FOR_THE_ABLE : Duration.ZERO;
  }

  /** Why the seat is to be had, as the history tells it. */
  static String reason(View view) {
    if (view.term().handover().isPresent()) {
      return view.term().handover().get().why();
    }
    return view.term()
        .last()
        .map(
            last ->
                view.entry(last.run()).isEmpty() && view.has(last.id())
                    ? last.id() + " restarted"
                    : last.id() + " stopped answering")
        .orElse("no node was leading");
  }
}
