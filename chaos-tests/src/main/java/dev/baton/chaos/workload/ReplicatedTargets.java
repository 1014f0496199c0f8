package dev.baton.chaos.workload;

import com.google.common.collect.Sets;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.ReplicatedStack;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A writer's targets on ClickHouse 18.16, made beforehand. They never merge, and that version
 * collapses nothing on insert, so without {@code FINAL} they show every row that ever arrived.
 */
public record ReplicatedTargets(ReplicatedStack stack, SteadyWriter writer) {
  /** Unlike SYSTEM STOP MERGES, a table's settings outlast a restart. */
  private static final String NEVER_MERGE =
      "max_replicated_merges_in_queue = 0, parts_to_delay_insert = 100000,"
          + " parts_to_throw_insert = 100000";

  /** Gives the writer's tables types that this version has. Call it before the nodes start. */
  public static ReplicatedTargets of(ReplicatedStack stack, SteadyWriter writer) {
    for (String table : SteadyWriter.TABLES) {
      stack
          .mysql()
          .execute(
              "ALTER TABLE %s.%s DROP COLUMN changed, MODIFY state TINYINT NOT NULL"
                  .formatted(MySql.quote(writer.database()), table));
    }
    return new ReplicatedTargets(stack, writer);
  }

  public ReplicatedTargets createOn(List<ClickHouse> replicas) {
    for (ClickHouse replica : replicas) {
      replica.execute("CREATE DATABASE IF NOT EXISTS " + ClickHouse.quote(writer.database()));
      SteadyWriter.TABLES.forEach(table -> create(replica, table, table));
    }
    return this;
  }

  /** Creates one table on one server. Those with the same end of their path replicate. */
  public void create(ClickHouse replica, String table, String pathEnd) {
    replica.execute(
        """
        CREATE TABLE %s (
          id Int64, revision Int64, amount Decimal(10, 2), state Int8, note Nullable(String),
          _version UInt64, is_deleted UInt8)
        ENGINE = ReplicatedReplacingMergeTree(%s, _version) ORDER BY id SETTINGS %s
        """
            .formatted(
                name(table), stack.replicaArguments(writer.database(), pathEnd), NEVER_MERGE));
  }

  /** How many streamed rows a replica holds by now. */
  public long seen(ClickHouse replica) {
    return SteadyWriter.TABLES.stream()
        .mapToLong(
            table ->
                replica.number("SELECT count() FROM " + name(table) + " WHERE _version % 2 = 0"))
        .sum();
  }

  /** Compares what a replica holds with what was committed. Stop the writer and catch up first. */
  public Tally tally(ClickHouse replica) {
    List<Tally.Sighting> sightings = new ArrayList<>();
    for (String table : SteadyWriter.TABLES) {
      replica.sync(writer.database(), table);
      requireUnmerged(replica, table);
      for (List<String> row :
          replica.rows("SELECT id, if(is_deleted, 0, revision), _version FROM " + name(table))) {
        Change change = new Change(table, Long.parseLong(row.get(0)), Long.parseLong(row.get(1)));
        sightings.add(new Tally.Sighting(change, Long.parseUnsignedLong(row.get(2))));
      }
    }
    return Tally.of(writer.changes(), sightings);
  }

  /** Fails unless there were changes, and every replica holds each once and equals MySQL. */
  public void requireExactlyOnce() {
    for (ClickHouse replica : stack.replicas()) {
      Tally tally = tally(replica);
      List<String> differences = differences(replica);
      if (tally.committed() == 0 || !tally.isExactlyOnce() || !differences.isEmpty()) {
        throw new Failure(replica.server().address() + " holds " + tally + " " + differences);
      }
    }
  }

  /** A line for each table whose live rows on a replica are not MySQL's. */
  public List<String> differences(ClickHouse replica) {
    List<String> lines = new ArrayList<>();
    for (String table : SteadyWriter.TABLES) {
      replica.sync(writer.database(), table);
      Set<List<String>> wrong = wrongRows(replica, table);
      if (!wrong.isEmpty()) {
        lines.add(
            "%s on %s differs from MySQL, in rows such as %s"
                .formatted(table, replica.server().address(), wrong.stream().limit(5).toList()));
      }
    }
    return lines;
  }

  /** How many keys differ on a replica as it is now, which may lack parts for good. */
  public long wrongRows(ClickHouse replica) {
    return SteadyWriter.TABLES.stream()
        .mapToLong(
            table -> wrongRows(replica, table).stream().map(row -> row.get(0)).distinct().count())
        .sum();
  }

  /** How many streamed rows a replica holds more than once. */
  public long repeated(ClickHouse replica) {
    String sql = "SELECT count() - uniqExact(_version) FROM %s WHERE _version %% 2 = 0";
    return SteadyWriter.TABLES.stream()
        .mapToLong(table -> replica.number(sql.formatted(name(table))))
        .sum();
  }

  private Set<List<String>> wrongRows(ClickHouse replica, String table) {
    String select = "SELECT id, revision, amount, state, hex(note) FROM " + name(table);
    return Sets.symmetricDifference(
        Set.copyOf(stack.mysql().rows(select)),
        Set.copyOf(replica.rows(select + " FINAL WHERE is_deleted = 0")));
  }

  private void requireUnmerged(ClickHouse replica, String table) {
    String sql =
        "SELECT count() FROM system.parts WHERE database = %s AND table = %s AND level > 0"
            .formatted(ClickHouse.literal(writer.database()), ClickHouse.literal(table));
    if (replica.number(sql) > 0) {
      throw new Failure(table + " has merged, so it no longer shows rows that came twice");
    }
  }

  private String name(String table) {
    return ClickHouse.quote(writer.database()) + "." + table;
  }
}
