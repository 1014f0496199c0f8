package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Inserts;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.StagingTable;
import dev.baton.node.targets.TargetDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes and fills a {@link StagingTable}, and reads the difference from it. */
public final class ChangelogStagingWriter implements TargetDatabase.StagingWriter {
  private final DdlService ddlService;
  private final TableId source;
  private final Layout changelog;
  private final String snapshot;
  private final ServerGroup group;
  private final List<Server> servers;
  private final Server server;
  private final TableId table;

  public ChangelogStagingWriter(
      DdlService ddlService, TableId source, Layout changelog, String snapshot, TableId table) {
    this(ddlService, ddlService.group().healthy(), source, changelog, snapshot, table);
  }

  /** It is filled on the first of the servers. */
  ChangelogStagingWriter(
      DdlService ddlService,
      List<Server> servers,
      TableId source,
      Layout changelog,
      String snapshot,
      TableId table) {
    this.ddlService = ddlService;
    this.source = source;
    this.changelog = changelog;
    this.snapshot = snapshot;
    this.group = ddlService.group();
    this.servers = servers;
    this.server = servers.get(0);
    this.table = table;
  }

  @Override
  public Layout layout() {
    Map<String, EncodedColumn> kept = new HashMap<>();
    changelog.kept().forEach((name, it) -> kept.put("c" + changelog.columns().indexOf(name), it));
    return new Layout(
            table, numbered(changelog), changelog.types(), List.of(), "v", "s", Marker.NONE)
        .keeping(kept)
        .with(
            Mapping.PLAIN.on(
                changelog
                    .sharding()
                    .map(it -> it.renamed(name -> "c" + changelog.columns().indexOf(name)))
                    .orElse(null)));
  }

  @Override
  public void create(Ledger under) throws InterruptedException {
    ddlService.working().discardStages(servers, snapshot, under);
    // It is replicated, since a slice whose replica dies must be sent again under the same token.
    String engine = group.ddl().engine(server, "MergeTree", table, List.of());
    List<String> types = storedTypes();
    List<String> names = numbered(changelog);
    String definition =
        IntStream.range(0, names.size())
            .mapToObj(i -> names.get(i) + " " + types.get(i))
            .collect(
                Collectors.joining(
                    ", ",
                    "(",
                    ", v UInt64, s Int8, h UInt32 MATERIALIZED xxHash32(toString(tuple(%s)))) ENGINE = %s ORDER BY h"
                        .formatted(String.join(", ", names), engine)));
    group.ddl().create(servers, "TABLE", table, definition);
    Ddl.awaitStarted(servers, List.of(table));
  }

  @Override
  public boolean hasCaughtUp(Layout which) {
    return ReplicatedTables.sync(server, which.target());
  }

  @Override
  public void subtract(Version upTo) {
    server.executeLong(
        "INSERT INTO %s (%s, s) SELECT %s, -%s FROM %s WHERE %s <= %s AND %s"
            .formatted(
                Sql.name(table),
                String.join(", ", numbered(changelog)),
                Sql.names(changelog.columns()),
                Sql.name(changelog.flagColumn()),
                Sql.name(changelog.target()),
                Sql.name(changelog.versionColumn()),
                upTo,
                TargetTables.ownRows(changelog)),
        server.known(Inserts.forWholeTable(group.quorum(server, table))));
  }

  @Override
  public List<Long> rows() {
    return List.of(TargetTables.count(server, table));
  }

  @Override
  public long bytes() {
    return TargetTables.bytes(server, table);
  }

  /** Unlike {@link #bytes}, this does not depend on how the rows lie in parts. */
  long textBytes() {
    return Long.parseLong(
        server
            .select(
                "SELECT sum(length(toString(tuple(%s)))) FROM %s"
                    .formatted(String.join(", ", numbered(changelog)), Sql.name(table)),
                Server.NO_TIMEOUT)
            .get(0)
            .get(0));
  }

  /** One slice of the difference, as {@link Layout#streamed} rows, in the same order each time. */
  static String select(StagingTable stage, Layout changelog, int slice, String condition) {
    String columns = String.join(", ", numbered(changelog));
    String constants =
        changelog.tenant().map(it -> ", " + Sql.text(it.source())).orElse("")
            + (changelog.mapping().timeColumn().isEmpty()
                ? ""
                : ", fromUnixTimestamp64Micro(toInt64(%d), 'UTC')".formatted(stage.commitMicros()));
    return ("SELECT %1$s%8$s, toUInt64(%2$d), toInt8(sign(total)) FROM (SELECT h, %1$s, sum(s) AS total FROM %3$s"
            + " WHERE h >= %4$d AND h < %5$d GROUP BY h, %1$s HAVING total %6$s 0)"
            + " ARRAY JOIN range(abs(total)) AS i%7$s ORDER BY h, %1$s")
        .formatted(
            columns,
            stage.version(),
            Sql.name(stage.table()),
            stage.lowerHash(slice),
            stage.lowerHash(slice + 1),
            stage.additive() ? ">" : "!=",
            condition,
            constants);
  }

  /** Whether a server has it, with no row lost, and in a changelog's none repeated. */
  static boolean isOn(Server server, StagingTable stage) {
    if (!server.has(stage.table())) {
      return false;
    }
    ReplicatedTables.requireCaughtUp(server, stage.table());
    long rows = TargetTables.count(server, stage.table());
    return stage.difference() == null ? rows == stage.rows() : rows >= stage.rows();
  }

  /** A row that is read must be cast as the changelog's own were, or the two would not cancel. */
  private List<String> storedTypes() {
    Map<String, String> types = new HashMap<>();
    server
        .select(
            "SELECT name, type FROM system.columns WHERE " + Sql.is(changelog.target(), "table"))
        .forEach(row -> types.put(row.get(0), row.get(1)));
    if (types.keySet().containsAll(changelog.columns())) {
      return changelog.columns().stream().map(types::get).toList();
    }
    Problem replaced = TargetTables.replaced(source, changelog);
    // This replica may merely be behind.
    throw new ProblemException(
        group.replicates()
            ? Problem.of(Code.COPY_FAILING, replaced.message(), replaced.fix())
            : replaced);
  }

  private static List<String> numbered(Layout changelog) {
    return IntStream.range(0, changelog.columns().size()).mapToObj(i -> "c" + i).toList();
  }
}
