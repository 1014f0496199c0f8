package dev.baton.chaos.bench;

import java.util.Locale;

/** What {@code bench tuning} changes settings of, in this order. */
enum Topic {
  STREAM,
  FINAL,
  DISTANCE,
  FAULTS,
  COPY,
  TABLES,
  DELAY,
  ACKS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
