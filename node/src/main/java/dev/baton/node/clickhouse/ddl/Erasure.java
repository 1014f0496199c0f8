package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.targets.Layout;
import java.time.Duration;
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
    long last =
        ExistingTarget.read(server, layout.target())
            .flatMap(table -> TargetNote.ERASED.in(table.statement()))
            .map(Long::parseLong)
            .orElse(0L);
    if (Math.abs(now - last) < interval().toSeconds()) {
      return Optional.empty();
    }
    String table = Sql.name(layout.target());
    // A merge may have dropped the tombstone of a key that came back, and left the deleted row.
    String any =
        key.isEmpty()
            ? "SELECT 1 WHERE (SELECT count() FROM %1$s) > (SELECT count() FROM %1$s FINAL)"
                .formatted(table)
            : "SELECT 1 FROM %s WHERE `gone ` LIMIT 1".formatted(deletions("", now));
    ReplicatedTables.requireCaughtUp(server, layout.target());
    return Optional.of(now).filter(time -> !server.select(any, Server.NO_TIMEOUT).isEmpty());
  }

  /** Gives the layout that the target has afterwards. */
  public Layout plan(DdlPlanner planner, long now) {
    StoredColumns stored = StoredColumns.of(planner.table(queue, layout));
    String columns = Sql.names(stored.names());
    String version = Sql.name(layout.versionColumn());
    String rows =
        key.isEmpty()
            ? Sql.name(layout.target()) + " FINAL"
            : "(SELECT %s, maxIf(%s, `gone `) OVER (PARTITION BY %s) AS `last ` FROM %s) WHERE `last ` = 0 OR %2$s > `last `"
                .formatted(columns, version, Sql.names(key), deletions(columns + ", ", now));
    return planner.replace(
        queue,
        layout,
        stored.statement().with(TargetNote.ERASED, now),
        "(%1$s) SELECT %1$s FROM %2$s".formatted(columns, rows),
        null);
  }

  /**
   * A changelog's rows, each with whether it is a delete that is old enough. After one, its key's
   * rows add up to nothing; after the old row of an update, the new one follows at the next
   * version, with the same commit time.
   */
  private String deletions(String columns, long now) {
    String time = layout.mapping().timeColumn();
    String sign = Sql.name(layout.flagColumn());
    return
"""
(SELECT %1$s%2$s < 0%3$s AND sum(%2$s) OVER (PARTITION BY %4$s ORDER BY %5$s) = 0 \
AND sum(%2$s) OVER (PARTITION BY %4$s%7$s ORDER BY %5$s RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING) <= 0 \
AS `gone ` FROM %6$s)"""
        .formatted(
            columns,
            sign,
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
