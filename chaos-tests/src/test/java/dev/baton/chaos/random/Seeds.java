package dev.baton.chaos.random;

import java.util.stream.LongStream;

/** The seeds to run: {@code -Dseeds} of them, from {@code -Dseed} on. */
final class Seeds {
  private Seeds() {}

  static LongStream chosen() {
    long first = Long.getLong("seed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 1));
  }
}
