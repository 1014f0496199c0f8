package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.targets.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Removes every version of the deleted rows from one target. It rebuilds the target, since a
 * mutation works part by part: meanwhile old versions would come back, and a changelog's sums would
 * be wrong.
 *
 * @param key what tells a changelog's rows apart; empty for a table of current rows
 * @param after by when a deleted row must be gone
 */
public record Erasure(TableId queue, Layout layout, List<String> key, Duration after) {
  /** So that a row which has just missed a pass is erased in time by the next. */
  public Duration interval() {
    return after.dividedBy(4);
  }

  /**
   * ClickHouse's time, in seconds, if the target was not erased lately and holds something to
   * erase. It may take long.
   */
  public Optional<Long> dueAt(Server server) {
    long now = Long.parseLong(server.value("SELECT toUInt32(now())"));
    ExistingTarget found =
        ExistingTarget.read(server, layout.target())
            .orElseThrow(() -> DdlExecutor.waiting(server + " lacks " + layout.target()));
    long last = TargetNote.ERASED.in(found.statement()).map(Long::parseLong).orElse(0L);
    if (Math.abs(now - last) < interval().toSeconds()) {
      return Optional.empty();
    }
    String table = Sql.name(layout.target());
    // A merge may have dropped the tombstone of a key that came back, and left the deleted row.
    String any =
        key.isEmpty()
            ? "SELECT 1 WHERE (SELECT count() FROM %1$s) > (SELECT count() FROM %1$s FINAL)"
                .formatted(table)
            : "SELECT 1 FROM %s WHERE `erased ` LIMIT 1"
                .formatted(judged(StoredColumns.of(found), now));
    ReplicatedTables.requireCaughtUp(server, layout.target());
    return Optional.of(now).filter(time -> !server.select(any, Server.NO_TIMEOUT).isEmpty());
  }

  /** Gives the layout that the target has afterwards. */
  public Layout plan(DdlPlanner planner, long now) {
    StoredColumns stored = StoredColumns.of(planner.table(queue, layout));
    String columns = Sql.names(stored.names());
    String rows =
        key.isEmpty()
            ? Sql.name(layout.target()) + " FINAL"
            : judged(stored, now) + " WHERE NOT `erased `";
    return planner.replace(
        queue,
        layout,
        stored.statement().with(TargetNote.ERASED, now),
        "(%1$s) SELECT %1$s FROM %2$s".formatted(columns, rows),
        null);
  }

  /**
   * A changelog's rows, each with whether it is to be erased. That is so of all that its key had up
   * to a delete after which it had no row. A delete that a snapshot or a cascade has found may come
   * after the key was used again, and takes only the rows along that cancel each other.
   */
  private String judged(StoredColumns stored, long now) {
    List<String> values = new ArrayList<>(stored.names());
    values.removeAll(
        List.of(layout.versionColumn(), layout.flagColumn(), layout.mapping().timeColumn()));
    return """
        (SELECT %1$s, (`ended ` > 0 AND %2$s <= `ended `) OR (`deleted ` > 0 AND %2$s <= `deleted ` \
        AND sumIf(%3$s, %2$s > `ended ` AND %2$s <= `deleted `) OVER (PARTITION BY %5$s) = 0) AS `erased ` \
        FROM (SELECT %1$s, maxIf(%2$s, `gone ` AND `left ` = 0) OVER (PARTITION BY %4$s) AS `ended `, \
        maxIf(%2$s, `gone `) OVER (PARTITION BY %4$s) AS `deleted ` FROM %6$s))"""
        .formatted(
            Sql.names(stored.names()),
            Sql.name(layout.versionColumn()),
            Sql.name(layout.flagColumn()),
            Sql.names(key),
            "toString(tuple(%s))".formatted(Sql.names(values)),
            deletions(stored, now));
  }

  /**
   * A changelog's rows, each with whether it is a delete that is old enough, and how many rows its
   * key has afterwards. The old row of an update has the new one at its own version or the next,
   * with the same commit time.
   */
  private String deletions(StoredColumns stored, long now) {
    String time = layout.mapping().timeColumn();
    return """
        (SELECT %1$s, %2$s < 0%3$s AND sum(%2$s) OVER (PARTITION BY %4$s, %5$s) < 0 \
        AND sum(%2$s) OVER (PARTITION BY %4$s%7$s ORDER BY %5$s RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING) <= 0 \
        AS `gone `, sum(%2$s) OVER (PARTITION BY %4$s ORDER BY %5$s) AS `left ` FROM %6$s)"""
        .formatted(
            Sql.names(stored.names()),
            Sql.name(layout.flagColumn()),
            time.isEmpty()
                ? ""
                : " AND %s <= toDateTime64(%d, 0)"
                    .formatted(Sql.name(time), now - after.toSeconds() / 2),
            Sql.names(key),
            Sql.name(layout.versionColumn()),
            Sql.name(layout.target()),
            time.isEmpty() ? "" : ", " + Sql.name(time));
  }
}
