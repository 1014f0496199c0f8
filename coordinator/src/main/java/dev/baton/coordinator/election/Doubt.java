package dev.baton.coordinator.election;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest suspicion, on its way from any thread to the election's. */
final class Doubt {
  private static final Duration LASTS = Duration.ofSeconds(1);

  private record Raised(Member leader, Suspicion why, Duration at) {}

  private @Nullable Raised latest;

  /** Returns whether this is more than a repetition. */
  synchronized boolean raise(Member leader, Suspicion why, Duration now) {
    boolean news = !about(leader, now).equals(Optional.of(why));
    latest = new Raised(leader, why, now);
    return news;
  }

  synchronized Optional<Suspicion> about(Member leader, Duration now) {
    return Optional.ofNullable(latest)
        .filter(raised -> raised.leader().id().equals(leader.id()))
        .filter(raised -> raised.leader().address().equals(leader.address()))
        .filter(raised -> now.minus(raised.at()).compareTo(LASTS) < 0)
        .map(Raised::why);
  }

  synchronized void clear() {
    latest = null;
  }
}
