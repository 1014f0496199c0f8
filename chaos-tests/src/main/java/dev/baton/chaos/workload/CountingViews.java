package dev.baton.chaos.workload;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.Stack;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A materialized view on each of a writer's targets that keeps every row inserted. {@code FINAL}
 * hides a row that arrived twice; these don't.
 */
public final class CountingViews {
  private final Stack stack;
  private final SteadyWriter writer;

  /** What ends the names of its tables. */
  private final String suffix;

  private CountingViews(Stack stack, SteadyWriter writer, String suffix) {
    this.suffix = suffix;
    this.stack = stack;
    this.writer = writer;
  }

  /** Call once the targets exist, and before the writer's first transaction. */
  public static CountingViews attach(Stack stack, SteadyWriter writer) {
    return attach(stack, writer, "");
  }

  /** The same for the rows of one of several sources. */
  public static CountingViews attach(Stack stack, SteadyWriter writer, String source) {
    if (writer.count() > 0) {
      throw new Failure("The views come too late: the writer has begun");
    }
    String database = ClickHouse.quote(writer.database());
    for (String table : SteadyWriter.TABLES) {
      String seen = "%s.%s_seen%s".formatted(database, table, source);
      stack.createOnShards(
          seen,
          "(id Int64, revision Int64, version UInt64, at DateTime64(3) DEFAULT now64(3)) ENGINE = "
              + Stack.deduplicatingEngine("version"));
      stack.execute(
          """
          CREATE MATERIALIZED VIEW %s_view TO %s AS
          SELECT id, if(is_deleted, 0, revision) AS revision, _version AS version FROM %s WHERE %s
          """
              .formatted(
                  seen,
                  stack.local(seen),
                  stack.local(database + "." + table),
                  source.isEmpty() ? "1" : "startsWith(_source, '" + source + ":')"));
    }
    return new CountingViews(stack, writer, source);
  }

  /** How many streamed rows the views have seen so far. */
  public long seen() {
    return stack.clickhouse().number("SELECT count() FROM " + all() + " WHERE version % 2 = 0");
  }

  /** The longest time between two inserts, by ClickHouse's clock. */
  public Duration longestGap() {
    return longestGapSince(Instant.EPOCH);
  }

  /** The same, among the gaps that ended after an instant. */
  public Duration longestGapSince(Instant instant) {
    String sql =
        """
        SELECT arrayMax(arrayFilter((gap, t) -> t > %d, arrayDifference(times), times))
        FROM (SELECT arraySort(groupUniqArray(toUnixTimestamp64Milli(at))) AS times FROM %s)
        """
            .formatted(instant.toEpochMilli(), all());
    return Duration.ofMillis(stack.clickhouse().number(sql));
  }

  /** A query for the time, {@code at}, of each row that the views have seen. */
  public String arrivals() {
    return "SELECT at FROM " + all();
  }

  /**
   * Compares what the views saw with what was committed, on each replica that is up, and gives the
   * worst. Stop the writer and catch up first.
   */
  public Tally tally() {
    stack.replicas().stream()
        .filter(replica -> replica.server().isUp())
        .forEach(
            replica ->
                SteadyWriter.TABLES.forEach(
                    table ->
                        replica.sync(writer.database(), stack.local(table + "_seen" + suffix))));
    return stack.replicas().stream()
        .filter(replica -> replica.server().isUp())
        .map(this::tally)
        .min(Comparator.comparing(Tally::isExactlyOnce))
        .orElseThrow();
  }

  private Tally tally(ClickHouse replica) {
    List<Tally.Sighting> sightings = new ArrayList<>();
    for (List<String> row : replica.rows("SELECT name, id, revision, version FROM " + all())) {
      Change change =
          new Change(row.get(0), Long.parseLong(row.get(1)), Long.parseLong(row.get(2)));
      sightings.add(new Tally.Sighting(change, Long.parseUnsignedLong(row.get(3))));
    }
    return Tally.of(writer.changes(), sightings);
  }

  /** Fails unless there were changes, and the views saw each once. */
  public Tally requireExactlyOnce() {
    Tally tally = tally();
    if (tally.committed() == 0 || !tally.isExactlyOnce()) {
      throw new Failure("The views didn't see each change once: " + tally);
    }
    return tally;
  }

  private String all() {
    String database = ClickHouse.quote(writer.database());
    return SteadyWriter.TABLES.stream()
        .map(
            table ->
                "SELECT '%2$s' AS name, * FROM %1$s.%2$s_seen%3$s"
                    .formatted(database, table, suffix))
        .collect(Collectors.joining(" UNION ALL ", "(", ")"));
  }
}
