package dev.baton.node.verify;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Deduplication;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.ddl.Mendable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
  Optional<Mendable> problem(TableId source, TableId fed, TableId view) {
    Deduplication kind = Deduplication.of(engine);
    String setting = kind.setting();
    long window =
        kind.windowIn(engineFull)
            .orElseGet(() -> Long.parseLong(defaults.getOrDefault(setting, "0")));
    boolean mergeTree = engine.endsWith("MergeTree");
    if (engine.matches("Null|MaterializedView") || (mergeTree && window >= LEAST_WINDOW)) {
      return Optional.empty();
    }
    String name = Sql.name(id);
    String fix;
    List<String> statements = List.of();
    if (!defaults.containsKey(Deduplication.PLAIN.setting())) {
      fix =
          "Point the view at a Replicated table with the default replicated_deduplication_window.";
    } else if (mergeTree) {
      fix = "Run:";
      statements =
          List.of("ALTER TABLE %s MODIFY SETTING %s = %d".formatted(name, setting, WINDOW));
    } else if (engine.matches("Memory|(Tiny|Stripe)?Log") && !id.table().startsWith(".inner")) {
      fix = "While Baton is paused, run:";
      statements =
          List.of(
              "CREATE OR REPLACE TABLE %1$s ENGINE = MergeTree ORDER BY tuple() SETTINGS %2$s = %3$d AS SELECT * FROM %1$s"
                  .formatted(name, setting, WINDOW));
    } else {
      fix =
          "The engine %s has no setting for that. Point the view at a MergeTree table with SETTINGS %s = %d."
              .formatted(engine, setting, WINDOW);
    }
    String message =
        "the view %s on %s writes to %s, which does not deduplicate, so an insert that Baton repeats counts twice there"
            .formatted(view, fed, id);
    return Optional.of(
        new Mendable(new Problem(Code.VIEW_CANNOT_DEDUPLICATE, source, message, fix), statements));
  }
}
