package dev.baton.chaos.drill;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** What happened during a drill, by this machine's clock, which ClickHouse shares. */
record Timeline(
    Instant start, Instant end, List<Arrival> arrivals, List<Phase> phases, List<Event> events) {

  /** Rows that reached ClickHouse together. Lists of them are in order of time. */
  record Arrival(Instant at, long rows) {}

  /** From this time on, a leader reported this epoch, and whether it was waiting. */
  record Phase(Instant at, String leader, long epoch, boolean waiting) {}

  /** A fault that was made, or its repair. */
  record Event(Instant at, boolean isFault, String text) {}

  record Gap(Instant from, Instant to) {
    Duration length() {
      return Duration.between(from, to);
    }
  }

  /** The longest stretch without a new row, be it at the start or at the end. */
  static Gap longestGap(Instant start, Instant end, List<Arrival> arrivals) {
    List<Instant> times = new ArrayList<>(List.of(start));
    arrivals.stream()
        .map(Arrival::at)
        .filter(at -> at.isAfter(start) && at.isBefore(end))
        .forEach(times::add);
    times.add(end);
    return IntStream.range(1, times.size())
        .mapToObj(i -> new Gap(times.get(i - 1), times.get(i)))
        .max(Comparator.comparing(Gap::length))
        .orElseThrow();
  }

  Gap longestGap() {
    return longestGap(start, end, arrivals);
  }

  double secondsAt(Instant instant) {
    return Duration.between(start, instant).toMillis() / 1000.0;
  }
}
