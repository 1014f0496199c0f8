package dev.baton.node.config;

/**
 * Names one source's stream, which has a ledger row and an election of its own.
 *
 * @param source its name in the file; empty if that names none
 */
public record StreamName(String cluster, String source) {
  /** What ends the owner's name in a target that sources share. No cluster's name has a colon. */
  public static final String ALL_SOURCES = ":*";

  /** Whether other sources may write to its targets. */
  public boolean sharesTargets() {
    return !source.isEmpty();
  }

  /** Whom its targets name as their writer. */
  public String owner() {
    return sharesTargets() ? cluster + ALL_SOURCES : cluster;
  }

  /** What stands before the name of each of its tables, in {@code _source} and in the status. */
  public String prefix() {
    return prefix(source);
  }

  /** The same, by the name of a source. */
  public static String prefix(String source) {
    return source.isEmpty() ? "" : source + ":";
  }

  @Override
  public String toString() {
    return sharesTargets() ? cluster + ":" + source : cluster;
  }
}
