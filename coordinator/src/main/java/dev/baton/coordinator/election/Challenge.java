package dev.baton.coordinator.election;

import java.util.Optional;

/** One run's demand that the holder of the seat show that it is alive. */
record Challenge(Run holder, Run challenger) {
  static Optional<Challenge> named(String name) {
    String[] runs = name.split("_", 2);
    return runs.length == 2
        ? Optional.of(new Challenge(new Run(runs[0]), new Run(runs[1])))
        : Optional.empty();
  }

  String name() {
    return holder + "_" + challenger;
  }
}
