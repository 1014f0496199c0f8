package dev.baton.node.verify;

import com.google.protobuf.util.Timestamps;
import dev.baton.coordinator.table.TableId;
import dev.baton.v1.Verification;
import dev.baton.v1.Verification.Outcome;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What the comparison of one table has shown so far. */
final class Findings {
  static final int KEYS_SHOWN = 50;
  private static final int LONGEST_KEY = 200;

  private final Verification.Builder result = Verification.newBuilder();
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean repaired;
  private boolean differs;

  Findings(TableId table) {
    result.setTable(table.toString());
  }

  /** Forgets what an attempt that became void has found, but not what it has repaired. */
  void restart() {
    if (!repaired) {
      result.clearChanged().clearMissing().clearStray().clearDifferences().clearPartial();
      notes.clear();
    }
    differs = false;
  }

  void compared(long rows) {
    result.setRows(rows);
  }

  void add(Difference difference, UnaryOperator<String> shown) {
    switch (difference.kind()) {
      case MISSING -> result.setMissing(result.getMissing() + 1);
      case STRAY -> result.setStray(result.getStray() + 1);
      default -> result.setChanged(result.getChanged() + 1);
    }
    // The first thousands may all be of one kind.
    long ofItsKind =
        result.getDifferencesList().stream()
            .filter(it -> it.getKind() == difference.kind())
            .count();
    if (ofItsKind < KEYS_SHOWN) {
      String key = shown.apply(difference.key());
      result
          .addDifferencesBuilder()
          .setKind(difference.kind())
          .setKey(key.length() > LONGEST_KEY ? key.substring(0, LONGEST_KEY) + "..." : key);
    }
  }

  /** There may be more differences than were counted. */
  void partial() {
    result.setPartial(true);
  }

  void differs() {
    differs = true;
  }

  boolean isDifferent() {
    return differs;
  }

  void repaired() {
    repaired = true;
  }

  void note(String text) {
    notes.add(text);
  }

  Verification finish() {
    return build(differs ? Outcome.DIFFERENT : repaired ? Outcome.REPAIRED : Outcome.EQUAL);
  }

  Verification giveUp(String reason) {
    note(reason);
    result.setPartial(differs);
    return build(differs ? Outcome.DIFFERENT : Outcome.UNVERIFIED);
  }

  private Verification build(Outcome outcome) {
    // Shorter first, which puts numbers in order.
    List<Verification.Difference> sorted =
        result.getDifferencesList().stream()
            .sorted(
                Comparator.comparing(Verification.Difference::getKind)
                    .thenComparingInt(it -> it.getKey().length())
                    .thenComparing(Verification.Difference::getKey))
            .toList();
    return result
        .clearDifferences()
        .addAllDifferences(sorted)
        .setOutcome(outcome)
        .addAllNotes(notes)
        .setTime(Timestamps.fromMillis(System.currentTimeMillis()))
        .build();
  }
}
