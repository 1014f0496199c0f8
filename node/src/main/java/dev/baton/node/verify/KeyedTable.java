package dev.baton.node.verify;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.clickhouse.verify.TargetRows;
import dev.baton.node.config.Keep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The source and the target of a table that has a key, for one attempt to verify it. */
record KeyedTable(
    VerifyAttempt attempt, SourceRows source, TargetRows target, Tolerance tolerance) {
  /** {@code gapsAllowed} if the rows that the target lacks are to be left alone. */
  static KeyedTable open(VerifyAttempt attempt, boolean gapsAllowed) throws SQLException {
    TargetRows target = new TargetRows(attempt.reader(attempt.entry.layout()));
    Tolerance tolerance =
        new Tolerance(
            attempt
                .committed()
                .catalog()
                .retention(attempt.entry.id())
                .upTo(attempt.entry.layout()),
            gapsAllowed || !target.expiry.isPredictable());
    return new KeyedTable(attempt, new SourceRows(attempt, target), target, tolerance);
  }

  /** A cascade is a delete like any other, which only a target that keeps deletes ignores. */
  static KeyedTable forCascades(VerifyAttempt attempt) throws SQLException {
    KeyedTable table = open(attempt, false);
    return new KeyedTable(
        attempt,
        table.source,
        table.target,
        new Tolerance(
            attempt.committed().catalog().capture().keeps(attempt.entry.id(), Keep.DELETES)
                ? Long.MAX_VALUE
                : -1,
            false));
  }

  /** The time by which the target's TTL is judged. */
  long now() {
    return target.expiry.exists() ? target.reader.now() : 0;
  }

  /** What the comparison leaves out, where the settings don't say so plainly. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (!target.fading.isEmpty()) {
      notes.add(
          "columns with a TTL of their own are left out: " + String.join(", ", target.fading));
    }
    target.reader.fields().stream()
        .filter(ComparedColumn::isJson)
        .forEach(it -> notes.add(it.name() + " is left out, since it is JSON in the target"));
    if (!target.expiry.isPredictable()) {
      notes.add(
          "the target's TTL does not follow from MySQL's row, so missing rows are not sought");
    } else if (tolerance.missing()) {
      notes.add("its existing rows were not to be copied, so missing rows are not sought");
    }
    return notes;
  }
}
