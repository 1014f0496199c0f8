package dev.baton.node.store;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.catalog.Copy;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * How far each copy has come. A row states a fact about acknowledged inserts, so it holds whoever
 * wrote it, and losing one only costs reading its range again.
 */
public final class CopyLog {
  /**
   * A copy's finished ranges. This is a stored format.
   *
   * @param chunks how many, from the lowest key on
   * @param bound the key that the last of them ends with; empty before the first
   * @param complete whether the last of them was open-ended
   * @param seen all that MySQL had executed after any of them was read
   */
  public record Progress(long chunks, List<String> bound, boolean complete, String seen) {
    public static final Progress NONE = new Progress(0, List.of(), false, "");
  }

  private final String cluster;
  private final ServerGroup group;
  private final TableId table;
  private final Jdbc jdbc;

  public CopyLog(String cluster, ServerGroup group, TableId history, Duration timeout) {
    this.cluster = cluster;
    this.group = group;
    this.table = new TableId(history.database(), history.table() + "_copies");
    this.jdbc = new Jdbc(group, timeout, Map.of());
  }

  public TableId table() {
    return table;
  }

  public void create(Server server) {
    OwnTables.create(
        group,
        server,
        table,
        "cluster String, source String, copy String, chunks UInt64, progress String",
        "cluster, source, copy, chunks");
  }

  public Progress read(TableId source, Copy.Running copy) {
    String sql =
        "SELECT progress FROM %s WHERE cluster = ? AND source = ? AND copy = ? ORDER BY chunks DESC LIMIT 1"
            .formatted(Sql.name(table));
    List<Object> key = List.of(cluster, Sql.path(source), copy.id());
    return jdbc.select(group.active().replica(), sql, key, row -> row.getString(1)).stream()
        .map(json -> Json.read(json, Progress.class))
        .findFirst()
        .orElse(Progress.NONE);
  }

  public void record(TableId source, Copy.Running copy, Progress progress) {
    jdbc.append(
        table,
        Map.of(
            "cluster", cluster,
            "source", Sql.path(source),
            "copy", copy.id(),
            "chunks", progress.chunks(),
            "progress", Json.write(progress)));
  }
}
