package dev.baton.node.batch;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Copy;

/** The amendments that the repair of a table needs. */
public final class Repairs {
  /** Runs on the feed's thread, between two transactions. */
  public interface Amendment {
    void apply(Repairs repairs) throws InterruptedException;
  }

  /** Which of a table's targets are copied. */
  public enum Copies {
    ALL,
    CHANGELOG
  }

  private final Amender amender;

  Repairs(Amender amender) {
    this.amender = amender;
  }

  /** Afterwards an odd version lies below the counter, and above both this and all earlier ones. */
  public void raiseAbove(long version, TableId table) throws InterruptedException {
    Draft draft = amender.draft();
    draft.raiseTo(new Version(version + version % 2));
    Version unused = draft.raise();
    amender.commit(draft, "repair of " + table);
  }

  public void owe(TableId table, Copies which) throws InterruptedException {
    Draft draft = amender.draft();
    String now = amender.executed(draft.position()).toString();
    switch (which) {
      case ALL -> draft.owe(table, now);
      case CHANGELOG -> draft.setChangelogCopy(table, new Copy.Owed(now));
    }
    amender.commit(draft, "repair of " + table);
  }
}
