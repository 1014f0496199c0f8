package dev.baton.node.verify;

import dev.baton.node.clickhouse.verify.TargetRows;
import dev.baton.v1.Verification.Difference.Kind;
import java.util.List;

/**
 * A key whose rows differ.
 *
 * @param key its canonical text
 * @param version the highest that the target has for it, unsigned; 0 if none
 * @param wrongRows the target's live rows of it that are to go
 */
record Difference(Kind kind, String key, long version, List<TargetRows.Row> wrongRows) {}
