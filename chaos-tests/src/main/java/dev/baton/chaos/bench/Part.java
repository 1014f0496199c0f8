package dev.baton.chaos.bench;

import java.util.Locale;

/** What the benchmark measures beside its main backlog, in this order. */
enum Part {
  FLOOR,
  BASELINE,
  DISTANCE,
  REPLICAS,
  TRANSACTIONS,
  LATENCY,
  TABLES,
  WIDE,
  JSON,
  MARIADB,
  RULES,
  LAYOUT,
  ALTERS,
  HEAP,
  TENFOLD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
