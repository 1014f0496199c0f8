package dev.baton.chaos.random;

import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded choices. */
record Dice(Random random) {
  Dice(long seed) {
    // The first numbers of neighbouring seeds are alike.
    this(new Random(seed * 0x9E3779B97F4A7C15L));
  }

  /** Both ends included. */
  int between(int low, int high) {
    return (int) random.nextLong(low, high + 1L);
  }

  /** The same, but each end comes up one time in four. */
  int extreme(int low, int high) {
    return oneIn(2) ? (oneIn(2) ? low : high) : between(low, high);
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  /** The text one time in so many, and else nothing. */
  String maybe(int times, String text) {
    return oneIn(times) ? text : "";
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }

  String hex(int bytes) {
    byte[] some = new byte[bytes];
    random.nextBytes(some);
    return HexFormat.of().formatHex(some);
  }

  static String repeat(int times, String separator, Supplier<String> item) {
    return Stream.generate(item).limit(times).collect(Collectors.joining(separator));
  }
}
