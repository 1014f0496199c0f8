package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Inserts;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.RowDifference;
import dev.baton.node.targets.RowRetention;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.TargetDatabase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes and fills the {@link StagingTable} of a table's current rows. */
public final class RowStagingWriter implements TargetDatabase.RowStaging {
  private final ServerGroup group;
  private final KeptRows kept;
  private final Layout target;
  private final List<String> key;
  private final List<String> sourceColumns;
  private final TableId table;

  public RowStagingWriter(
      DdlService ddlService, Layout target, TableDefinition source, String snapshot) {
    this.key = source.key();
    this.group = ddlService.group();
    this.kept = new KeptRows(ddlService);
    this.target = target;
    this.sourceColumns = List.copyOf(source.columnNames());
    this.table = ddlService.working().rowStage(snapshot);
  }

  /** As {@link TargetDatabase#needStaging}. */
  public static Set<TableId> needed(ServerGroup group, Map<Layout, List<String>> sourceColumns) {
    group.healthyOnAllShards().forEach(group::readViews);
    Multimap<TableId, Layout> layouts = Multimaps.index(sourceColumns.keySet(), Layout::target);
    Set<TableId> needed =
        new HashSet<>(Sets.filter(layouts.keySet(), name -> hasViews(group, name)));

    for (List<String> row :
        group
            .active()
            .select(
                "SELECT database, table, name, default_expression FROM system.columns WHERE default_kind IN ('', 'DEFAULT') AND database IN (%s) AND table IN (%s)"
                    .formatted(
                        Sql.texts(layouts.keySet().stream().map(TableId::database).toList()),
                        Sql.texts(layouts.keySet().stream().map(TableId::table).toList())))) {
      for (Layout layout : layouts.get(new TableId(row.get(0), row.get(1)))) {
        if (isCarried(
            layout, sourceColumns.getOrDefault(layout, List.of()), row.get(2), row.get(3))) {
          needed.add(layout.target());
        }
      }
    }
    return needed;
  }

  @Override
  public Layout layout() {
    return target.at(table).with(Marker.NONE);
  }

  /** It is replicated, so that it outlives a replica as the target's rows do. */
  @Override
  public void create() {
    List<Server> servers = group.holders(target.target());
    Server first = servers.get(0);
    group
        .ddl()
        .create(
            servers,
            "TABLE",
            table,
            "(%s, %s UInt8, %s UInt32 MATERIALIZED xxHash32(toString(tuple(%s)))) ENGINE = %s ORDER BY %3$s"
                .formatted(
                    StoredColumns.of(read(first, target.target())).definitions(),
                    StagedRows.OLD,
                    StagedRows.HASH,
                    Sql.names(target.identity()),
                    group.ddl().engine(first, "MergeTree", table, List.of())));
    Ddl.awaitStarted(servers, List.of(table));
  }

  @Override
  public long rows() {
    create();
    Server server = upToDate(table);
    String sql =
        "SELECT count() FROM (SELECT 1 FROM %s WHERE NOT %s GROUP BY %s, %s SETTINGS optimize_aggregation_in_order = 1)"
            .formatted(
                Sql.name(table), StagedRows.OLD, StagedRows.HASH, Sql.names(target.identity()));
    return Long.parseLong(server.select(sql, Server.NO_TIMEOUT).get(0).get(0));
  }

  @Override
  public Optional<StagingTable> compare(Version start, RowRetention retention) {
    Server server = upToDate(table, target.target());
    DdlExecutor.requireAltered(server, target.target(), target.marker());
    ExistingTarget now = read(server, target.target());
    RowDifference difference = difference(server, now, retention);
    String columns =
        Sql.names(
            Stream.concat(
                    difference.columns().stream(),
                    Stream.of(target.versionColumn(), target.flagColumn()))
                .toList());
    // FINAL hides the tombstones, and a late one says that the stream has dealt with a row that was
    // read.
    server.executeLong(
        "INSERT INTO %1$s (%2$s, %3$s) SELECT %2$s, 1 FROM %4$s FINAL WHERE %8$s UNION ALL SELECT %2$s, 1 FROM %4$s WHERE %5$s = 1 AND %6$s > %7$s AND %8$s"
            .formatted(
                Sql.name(table),
                columns,
                StagedRows.OLD,
                Sql.name(target.target()),
                Sql.name(target.flagColumn()),
                Sql.name(target.versionColumn()),
                start,
                TargetTables.ownRows(target)),
        server.known(Inserts.forWholeTable(group.quorum(server, table))));
    long rows = TargetTables.count(server, table);
    StagingTable whole =
        new StagingTable(
            table,
            rows,
            StagingTable.slicesFor(rows, TargetTables.bytes(server, table)),
            start.value() - 1,
            false,
            difference,
            0);
    StagedRows queries = new StagedRows(whole, target);
    Version history = target.history();
    if (history != null) {
      kept.keep(server, now, target.marker(), queries.allColumns(), queries.history(history));
    }

    boolean publishes =
        !(difference.merges() && target.hidesSnapshot())
            && !server.select(queries.anyUnseen(), Server.NO_TIMEOUT).isEmpty();
    return Optional.of(
            publishes
                ? whole
                : new StagingTable(table, rows, 0, whole.version(), false, difference, 0))
        .filter(stage -> stage.steps() > 0);
  }

  private RowDifference difference(Server server, ExistingTarget now, RowRetention retention) {
    StoredColumns stored = StoredColumns.of(now);
    List<String> columns = new ArrayList<>(stored.names());
    columns.removeAll(List.of(target.versionColumn(), target.flagColumn()));
    // Its owner may have added one since.
    columns.retainAll(read(server, table).fields().keySet());
    List<String> carried =
        columns.stream()
            .filter(
                name ->
                    isCarried(
                        target,
                        sourceColumns,
                        name,
                        Objects.requireNonNull(now.fields().get(name)).defaultExpression()))
            .toList();
    boolean merges = hasViews(group, target.target()) && !target.unfilled().isEmpty();
    TableTtl ttl = new TableTtl(stored.statement());
    Set<String> fading = ttl.fadingColumns();
    List<String> compared =
        columns.stream()
            .filter(
                name ->
                    target.unfilled().contains(name)
                        ? !merges || target.identity().contains(name)
                        : target.columns().contains(name) && !fading.contains(name))
            .toList();
    String expired =
        ttl.rules().isEmpty()
            ? "0"
            : TableTtl.condition(
                ttl.rules(), Long.parseLong(server.value("SELECT toUInt32(now())")));
    return new RowDifference(
        columns,
        key.containsAll(target.identity()) ? List.of() : key,
        carried,
        compared,
        expired,
        retention.upTo(target),
        merges);
  }

  private Server upToDate(TableId... tables) {
    Server server = group.holders(target.target()).get(0);
    for (TableId each : tables) {
      ReplicatedTables.requireCaughtUp(server, each);
    }
    return server;
  }

  private static ExistingTarget read(Server server, TableId name) {
    return ExistingTarget.read(server, name)
        .orElseThrow(
            () ->
                new ProblemException(
                    Code.COPY_FAILING,
                    "%s lacks %s".formatted(server, name),
                    "Baton keeps trying."));
  }

  /** Also on a server that is down. */
  private static boolean hasViews(ServerGroup group, TableId name) {
    return group.knownOnAllShards().stream().anyMatch(server -> server.views().readers(name) > 0);
  }

  private static boolean isCarried(
      Layout layout, List<String> sourceColumns, String name, String defaultExpression) {
    return !sourceColumns.contains(name)
        && !layout.columns().contains(name)
        && !name.equals(layout.versionColumn())
        && !name.equals(layout.flagColumn())
        && layout.tenant().map(it -> it.stale().contains(name)).orElse(true)
        && StoredColumns.isIrreplaceable(defaultExpression);
  }
}
