package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Inserts;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.targets.Marker;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies rows that Baton did not write to a table that stays, before it removes them from their
 * target.
 */
public final class KeptRows {
  private static final Logger LOG = LoggerFactory.getLogger(KeptRows.class);

  /** A selection may name thousands of keys. */
  private static final Map<String, String> LONG_QUERY =
      Map.of("max_query_size", Integer.toString(64 << 20), "max_ast_elements", "0");

  private final ServerGroup group;
  private final WorkingTables working;

  public KeptRows(DdlService ddlService) {
    this.group = ddlService.group();
    this.working = ddlService.working();
  }

  /**
   * Keeps those of a target's live rows up to a version that the clauses of {@code selection} let
   * through.
   */
  public void keep(Server server, TableId target, Marker marker, Version upTo, String selection) {
    ReplicatedTables.requireCaughtUp(server, target);
    ExistingTarget table =
        ExistingTarget.read(server, target)
            .orElseThrow(() -> DdlExecutor.waiting("%s lacks %s".formatted(server, target)));
    List<String> own = table.engineColumns();
    List<String> columns = StoredColumns.of(table).names();
    keep(
        server,
        table,
        marker,
        columns,
        "SELECT %s FROM %s FINAL %s AND %s <= %s AND %s = 0"
            .formatted(
                Sql.names(columns),
                Sql.name(target),
                selection,
                Sql.name(own.get(0)),
                upTo,
                Sql.name(own.get(1))));
  }

  /**
   * Keeps the rows of a query that gives these columns. A row that is kept again replaces itself.
   */
  void keep(
      Server server, ExistingTarget target, Marker marker, List<String> columns, String rows) {
    if (server
        .rows("SELECT 1 FROM (%s) LIMIT 1".formatted(rows), LONG_QUERY, Server.NO_TIMEOUT)
        .isEmpty()) {
      return;
    }
    TableId kept = working.history(target.id(), marker);
    List<Server> servers =
        Stream.concat(Stream.of(server), group.healthy().stream()).distinct().toList();
    group
        .ddl()
        .create(
            servers,
            "TABLE",
            kept,
            "(%s) ENGINE = %s ORDER BY %s SETTINGS allow_nullable_key = 1 COMMENT %s"
                .formatted(
                    StoredColumns.of(target).definitions(),
                    group
                        .ddl()
                        .engine(
                            server,
                            "ReplacingMergeTree",
                            kept,
                            target.engineColumns().subList(0, 1)),
                    CreateStatement.key(target.identity().stream().map(Sql::name).toList()),
                    Sql.text(target.id().toString())));
    Ddl.awaitStarted(servers, List.of(kept));
    server.executeLong(
        "INSERT INTO %s (%s) %s".formatted(Sql.name(kept), Sql.names(columns), rows),
        SqlClient.merged(
            server.known(Inserts.forWholeTable(group.quorum(server, kept))), LONG_QUERY));
    LOG.info(
        "Kept the rows that {} had before Baton, and that the source lacks, in {}",
        target.id(),
        kept);
  }

  /** One for each such table, until its owner drops or renames it. */
  public List<Problem> problems() {
    return group
        .active()
        .select("SELECT database, name, comment FROM system.tables WHERE " + working.isHistory())
        .stream()
        .map(
            row ->
                Problem.of(
                    Code.ROWS_KEPT,
                    "%s held rows that Baton did not write and MySQL lacks, which are now in %s.%s"
                        .formatted(row.get(2), row.get(0), row.get(1)),
                    "Rename that table to keep it, or drop it."))
        .toList();
  }
}
