package dev.baton.chaos.drill;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.terminal.Screen;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How a drill went.
 *
 * @param gap the longest time between new rows; empty if the drill broke off
 * @param rows empty if the drill broke off before they were counted
 */
record Result(
    Drill drill,
    Optional<Duration> gap,
    Optional<Rows> rows,
    List<Check> checks,
    Optional<Timeline> timeline) {

  static Result brokenOff(Drill drill, Failure why) {
    List<Check> checks = List.of(new Check(false, String.valueOf(why.getMessage())));
    return new Result(drill, Optional.empty(), Optional.empty(), checks, Optional.empty());
  }

  /** All but speed. */
  boolean isCorrect() {
    return rows.filter(Rows::isExactlyOnce).isPresent() && checks.stream().allMatch(Check::held);
  }

  boolean isInTime() {
    return gap.flatMap(took -> drill.target().map(limit -> took.compareTo(limit) <= 0))
        .orElse(true);
  }

  boolean passed() {
    return isCorrect() && isInTime();
  }

  /** The gap and the rows, then the other checks. */
  List<Check> findings() {
    List<Check> all = new ArrayList<>();
    String target = drill.target().map(limit -> ", target " + seconds(limit)).orElse("");
    gap.ifPresent(took -> all.add(new Check(isInTime(), "gap " + seconds(took) + target)));
    rows.ifPresent(counted -> all.add(new Check(counted.isExactlyOnce(), counted.toString())));
    all.addAll(checks);
    return all;
  }

  /** The headings of {@link #cells}. */
  static List<String> headings() {
    return List.of("drill", "gap", "target", "changes", "lost", "duplicated", "result");
  }

  List<String> cells() {
    return List.of(
        drill.name(),
        gap.map(Result::seconds).orElse("?"),
        drill.target().map(Result::seconds).orElse(""),
        rows.map(counted -> Screen.count(counted.committed())).orElse("?"),
        rows.map(counted -> Screen.count(counted.lost())).orElse("?"),
        rows.map(counted -> Screen.count(counted.duplicated())).orElse("?"),
        passed() ? "held" : isCorrect() ? "TOO SLOW" : "FAILED");
  }

  static String seconds(Duration duration) {
    return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
  }
}
