package dev.baton.node.clickhouse.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.Fences;
import dev.baton.node.config.StreamName;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The status for SQL: a row for each cluster in a KeeperMap table, which makes no parts and is
 * alike on all replicas, and the views {@code status} and {@code tables} on it.
 */
public final class StatusTable {
  /** A leader writes at least this often. */
  public static final Duration RENEWAL = Duration.ofSeconds(5);

  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** In bytes. Keeper takes 1 MB for a row. */
  private static final int MOST_LISTED = 700_000;

  private static final Map<String, String> OVERWRITE =
      Map.of("keeper_map_strict_mode", "0", "async_insert", "0", "max_query_size", "2000000");

  private static final String COLUMNS =
      "name String, updated_at DateTime64(3, 'UTC') DEFAULT now64(3), state String, leader String, epoch UInt64, lag Float64, source String, problems String, tables String";

  /**
   * A status that is no longer renewed says nothing of the state, and the lag grows with its age.
   */
  private static final String AGED =
      "(SELECT *, (now64(3) - updated_at) > %1$d AS stale, if(stale, toFloat64(now64(3) - updated_at), 0) AS age FROM %2$s)";

  private static final String STATUS =
      """
      AS SELECT name AS cluster, if(stale, 'UNKNOWN', r.state) AS state, leader, epoch, lag + age AS lag_seconds, \
      source, JSONExtract(r.problems, 'Array(String)') AS problems, updated_at FROM %s AS r""";

  private static final String TABLES =
      """
      AS SELECT r.name AS cluster, t.1 AS name, t.2 AS target, if(stale, 'UNKNOWN', t.3) AS state, \
      t.4 + age AS lag_seconds, updated_at FROM %s AS r \
      ARRAY JOIN JSONExtract(tables, 'Array(Tuple(String, String, String, Float64))') AS t""";

  private final String cluster;
  private final ServerGroup group;
  private final Fences fences;
  private final TableId table;
  private List<Server> prepared = List.of();

  /** It lies beside the ledger, whose servers and table these are. */
  public StatusTable(String cluster, ServerGroup group, Fences fences, TableId ledger) {
    this.cluster = cluster;
    this.group = group;
    this.fences = fences;
    this.table = new TableId(ledger.database(), "status_rows");
  }

  /** Writes nothing unless the ledger is still in the status's epoch. For one thread at a time. */
  public void write(Status status) {
    List<Server> servers = group.healthyOnAllShards();
    if (!prepared.containsAll(servers)) {
      servers.forEach(this::create);
    }
    prepared = List.of();
    servers
        .get(0)
        .execute(
            "INSERT INTO %s (name, state, leader, epoch, lag, source, problems, tables) SELECT %s WHERE (%s) = 1"
                .formatted(
                    Sql.name(table),
                    Stream.of(
                            cluster,
                            status.getState().name(),
                            status.getLeader(),
                            status.getEpoch(),
                            status.getPosition().getLagSeconds(),
                            status.getSource(),
                            Json.write(
                                status.getProblemsList().stream()
                                    .map(it -> it.getCode())
                                    .distinct()
                                    .toList()),
                            tables(status))
                        .map(Sql::literal)
                        .collect(Collectors.joining(", ")),
                    fences
                        .forStream(new Epoch(status.getEpoch()), new Version(Long.MAX_VALUE - 1))
                        .orElse("1")),
            servers.get(0).known(OVERWRITE),
            TIMEOUT);
    prepared = servers;
  }

  /** Deletes the rows of the sources that a cluster had, and that are not among these. */
  public void keepOnly(String clusterName, List<StreamName> streams) {
    Server server = group.active();
    server.execute(
        "ALTER TABLE %s DELETE WHERE splitByChar(':', name)[1] = %s AND name NOT IN (%s)"
            .formatted(
                Sql.name(table),
                Sql.text(clusterName),
                Sql.texts(streams.stream().map(StreamName::toString).toList())),
        server.known(OVERWRITE),
        TIMEOUT);
  }

  /** If there is no room for all, those that stream are left out first. */
  private static String tables(Status status) {
    List<List<Object>> listed = new ArrayList<>();
    int length = 0;
    for (Table it :
        status.getTablesList().stream()
            .sorted(Comparator.comparing(it -> it.getState() == Table.State.STREAMING))
            .toList()) {
      List<Object> row =
          List.of(it.getName(), it.getTarget(), it.getState().name(), it.getLagSeconds());
      length += row.toString().getBytes(UTF_8).length;
      if (length < MOST_LISTED) {
        listed.add(row);
      }
    }
    return Json.write(listed);
  }

  private void create(Server server) {
    String aged = AGED.formatted(RENEWAL.multipliedBy(3).toSeconds(), Sql.name(table));
    create(
        server,
        "TABLE",
        table.table(),
        "(%s) ENGINE = KeeperMap(%s) PRIMARY KEY name"
            .formatted(COLUMNS, Sql.text("/baton/" + Sql.path(table))));
    create(server, "VIEW", "status", STATUS.formatted(aged));
    create(server, "VIEW", "tables", TABLES.formatted(aged));
  }

  private void create(Server server, String kind, String name, String definition) {
    TableId id = new TableId(table.database(), name);
    if (!server.has(id)) {
      group.ddl().create(List.of(server), kind, id, definition);
    }
  }
}
