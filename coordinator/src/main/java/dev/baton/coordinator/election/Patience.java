package dev.baton.coordinator.election;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How long a holder has to answer a challenge. Each node works it out alone, from the misses that
 * the members report of themselves: a dead one reports none. Times are from a monotonic clock.
 */
final class Patience {
  private static final Duration STABLE = Duration.ofMinutes(1);
  private static final int MOST_DOUBLINGS = 16;

  private final Duration limit;
  private final Duration lateness;
  private Map<Run, Integer> reported = Map.of();
  private int misses;
  private Duration lastMiss = Duration.ZERO;

  /** {@code lateness} is for a holder that no watch wakes: to find a challenge, and to answer. */
  Patience(Duration limit, Duration lateness) {
    this.lateness = lateness;
    this.limit = limit;
  }

  /** Returns whether deadlines have just grown. */
  boolean observe(List<Presence> members, Duration now) {
    if (now.minus(lastMiss).compareTo(STABLE) >= 0) {
      misses = 0;
    }
    int before = factor();
    Map<Run, Integer> counts = new HashMap<>();
    for (Presence member : members) {
      counts.put(member.run(), member.misses());
      // What a member reports when it is first seen may be long past.
      int added = member.misses() - reported.getOrDefault(member.run(), member.misses());
      if (added > 0) {
        misses += added;
        lastMiss = now;
      }
    }
    reported = counts;
    return factor() > before;
  }

  /** One miss is an accident, and changes nothing. */
  int factor() {
    return 1 << Math.min(Math.max(misses - 1, 0), MOST_DOUBLINGS);
  }

  /**
   * The time allowed. If the holder has {@code answered} lately, the fault is likely in the link to
   * it, and it will be challenged many times over: it must be able to pass every time.
   */
  Duration deadline(Suspicion why, boolean answered) {
    long millis =
        switch (why) {
          case GONE -> answered ? 1000 : 200;
          case SILENT -> answered ? 2000 : 1000;
        };
    Duration deadline = Duration.ofMillis(millis * factor());
    return lateness.plus(deadline.compareTo(limit) < 0 ? deadline : limit);
  }
}
