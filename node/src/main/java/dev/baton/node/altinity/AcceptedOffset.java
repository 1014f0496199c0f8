package dev.baton.node.altinity;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlSource;
import java.util.ArrayList;
import java.util.List;

/**
 * The connector's offset, once it is known that Baton can go on from it. Getting it changes
 * nothing.
 */
public record AcceptedOffset(Offset offset, ImportedCatalog imported) {
  private static final String SNAPSHOT_INSTEAD =
      "start Baton without an import and with snapshot.mode: initial, which copies the tables.";

  /** Throws why Baton can't. */
  public static AcceptedOffset of(Offset offset, Settings settings, MySqlSource source)
      throws InterruptedException {
    GtidSet gtids = offset.position(source);
    ImportedCatalog imported;
    try {
      imported = ImportedCatalog.read(source, settings.capture(), settings.buffer(), gtids);
    } catch (ProblemException e) {
      Problem problem = e.problem();
      throw switch (problem.code()) {
        case BINLOG_PURGED ->
            new ProblemException(
                Code.BINLOG_PURGED,
                problem.message() + ", which the connector had not read",
                "Those changes are gone, so " + SNAPSHOT_INSTEAD);
        case SOURCE_LACKS_TRANSACTIONS ->
            Offset.refusal(
                problem.message().replace("Baton has", "the connector has"),
                "Point database.hostname at the server that it read; or " + SNAPSHOT_INSTEAD);
        case UNSUPPORTED_EVENT ->
            Offset.refusal(
                "since the connector's offset, " + problem.message(),
                "Run the connector until it has passed that; or " + SNAPSHOT_INSTEAD);
        default -> e;
      };
    }
    if (imported.changed().keySet().stream().anyMatch(settings.capture()::archives)) {
      throw Offset.refusal(
          "DDL since the connector's offset has changed %s, and a snapshot would not bring the rows that were deleted meanwhile, which the settings keep"
              .formatted(imported.changed()),
          "Run the connector until it has passed that DDL.");
    }
    return new AcceptedOffset(offset, imported);
  }

  /** The tables that can't simply go on from the offset. */
  public List<Problem> changes() {
    List<Problem> problems = new ArrayList<>();
    imported
        .changed()
        .forEach(
            (table, ddl) ->
                problems.add(
                    new Problem(
                        Code.SCHEMA_CHANGED,
                        table,
                        "the DDL %s came after the connector's offset, so %s"
                            .formatted(
                                ddl,
                                imported.exists(table)
                                    ? "the table is copied again, provided that its target can hold it"
                                    : "the table is gone, and any target of it stays as it is"),
                        "To avoid that, run the connector until it has passed that DDL.")));
    return problems;
  }
}
