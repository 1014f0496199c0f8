package dev.baton.node.verify;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.clickhouse.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The table that a materialized view writes to.
 *
 * @param defaults the server's settings for tables that name none of their own
 */
record ViewTarget(TableId id, String engine, String engineFull, Map<String, String> defaults) {
  /** A window below this can't be trusted to cover the partitions of the batches in flight. */
  private static final long LEAST_WINDOW = 100;

  private static final int WINDOW = 10_000;

  /** Empty if it drops a repeated block, or keeps nothing. {@code fed} is what the view reads. */
  Optional<Problem> problem(TableId source, TableId fed, TableId view) {
    return fix()
        .map(
            fix ->
                new Problem(
                    Code.VIEW_CANNOT_DEDUPLICATE,
                    source,
                    "the view %s on %s writes to %s, which does not deduplicate, so an insert that Baton repeats counts twice there"
                        .formatted(view, fed, id),
                    fix));
  }

  private Optional<String> fix() {
    boolean replicated = engine.matches("(Replicated|Shared).*");
    String setting = (replicated ? "" : "non_") + "replicated_deduplication_window";
    boolean mergeTree = engine.endsWith("MergeTree");
    if (engine.matches("Null|MaterializedView") || (mergeTree && window(setting) >= LEAST_WINDOW)) {
      return Optional.empty();
    }
    String name = Sql.name(id);
    if (!defaults.containsKey("non_replicated_deduplication_window")) {
      return Optional.of(
          "Point the view at a Replicated table with the default replicated_deduplication_window.");
    }
    if (mergeTree) {
      return Optional.of(
          "Run: ALTER TABLE %s MODIFY SETTING %s = %d".formatted(name, setting, WINDOW));
    }
    if (engine.matches("Memory|(Tiny|Stripe)?Log") && !id.table().startsWith(".inner")) {
      return Optional.of(
          "While Baton is paused, run: CREATE OR REPLACE TABLE %1$s ENGINE = MergeTree ORDER BY tuple() SETTINGS %2$s = %3$d AS SELECT * FROM %1$s"
              .formatted(name, setting, WINDOW));
    }
    return Optional.of(
        "The engine %s has no setting for that. Point the view at a MergeTree table with SETTINGS %s = %d."
            .formatted(engine, setting, WINDOW));
  }

  private long window(String setting) {
    Matcher own = Pattern.compile("\\b" + setting + " = '?(\\d{1,18})").matcher(engineFull);
    return Long.parseLong(own.find() ? own.group(1) : defaults.getOrDefault(setting, "0"));
  }
}
