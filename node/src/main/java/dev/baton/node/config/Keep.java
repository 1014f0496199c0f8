package dev.baton.node.config;

import java.util.Locale;

/** What a target may keep though MySQL removes it. */
public enum Keep {
  DELETES,
  TRUNCATES,
  PARTITIONS,

  /** Dropped tables and columns. */
  DROPS;

  /** As a rule names it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
