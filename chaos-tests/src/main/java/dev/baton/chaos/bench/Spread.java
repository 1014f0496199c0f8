package dev.baton.chaos.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure, as measured in each of several rounds. */
record Spread(List<Double> values) {
  Spread {
    values = values.stream().sorted().toList();
  }

  static <T> Spread of(List<T> rounds, ToDoubleFunction<T> figure) {
    return new Spread(rounds.stream().map(figure::applyAsDouble).toList());
  }

  double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  double p99() {
    return values.get(values.size() * 99 / 100);
  }

  double lowest() {
    return values.get(0);
  }

  double highest() {
    return values.get(values.size() - 1);
  }

  /** Each value as a multiple of the other's median. */
  Spread over(Spread other) {
    return of(values, value -> value / other.median());
  }

  /** The median, and the range if there is one. */
  String show(int decimals) {
    String number = "%,." + decimals + "f";
    return values.size() == 1
        ? String.format(Locale.ROOT, number, median())
        : String.format(
            Locale.ROOT,
            number + " (" + number + "-" + number + ")",
            median(),
            lowest(),
            highest());
  }
}
