package dev.baton.chaos.bench;

import dev.baton.chaos.terminal.Screen;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The benchmark's results beside their targets. */
final class Scores {
  private record Score(String what, String measured, String target, boolean met) {}

  private final List<Score> scores = new ArrayList<>();
  private final Map<String, Spread> rates = new LinkedHashMap<>();

  void atMost(String what, Spread measured, double limit) {
    scores.add(new Score(what, measured.show(2), "at most " + limit, measured.median() <= limit));
  }

  void atLeast(String what, Spread measured, double limit) {
    scores.add(new Score(what, measured.show(2), "at least " + limit, measured.median() >= limit));
  }

  /** A figure that has no target. */
  void report(String what, String measured) {
    scores.add(new Score(what, measured, "", true));
  }

  /** A rate for the chart. */
  void bar(String what, Spread rate) {
    rates.put(what, rate);
  }

  Map<String, Spread> bars() {
    return rates;
  }

  /** Tells whether every target is met. */
  boolean print(Screen screen) {
    String row = "%-" + width(Score::what) + "s  %-" + width(Score::measured) + "s  %s";
    for (Score score : scores) {
      String line = row.formatted(score.what(), score.measured(), score.target()).strip();
      if (score.target().isEmpty()) {
        screen.line("  " + line);
      } else {
        screen.check(score.met(), line);
      }
    }
    long missed = scores.stream().filter(score -> !score.met()).count();
    screen.verdict(
        missed == 0,
        "Every target table equals MySQL's. "
            + (missed == 0 ? "Each target is met." : "Targets missed: " + missed + "."));
    return missed == 0;
  }

  private int width(Function<Score, String> column) {
    return scores.stream().map(column).mapToInt(String::length).max().orElse(1);
  }
}
