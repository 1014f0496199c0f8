package dev.baton.node.targets;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Keep;

/** Which of the rows that the source no longer has a snapshot leaves in its target. */
public enum RowRetention {
  /** None. Those that Baton did not write are moved aside first. */
  NONE,
  /** Those that were there before Baton, or before the last statement whose rows a rule keeps. */
  HISTORY,
  ALL;

  public static RowRetention of(CaptureConfig capture, TableId table) {
    if (capture.keepDropped() || capture.keeps(table, Keep.DELETES)) {
      return ALL;
    }
    return capture.keepsHistory() || capture.archives(table) ? HISTORY : NONE;
  }

  /** The highest version of the rows that stay, or -1 if none does. */
  public long upTo(Layout layout) {
    Version history = layout.history();
    // Under an old key, a row would stay beside its own copy.
    return this == ALL
        ? Long.MAX_VALUE
        : this == HISTORY && history != null && !layout.hasUnfilledKey() ? history.value() : -1;
  }
}
