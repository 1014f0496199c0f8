package dev.baton.node.ddl;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.sink.Layout;
import dev.baton.node.sink.Marker;
import dev.baton.node.sink.Sink;
import dev.baton.node.sink.Targets;
import dev.baton.node.util.Hashes;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans and runs agendas, and owns the working tables that this takes in Baton's database. */
public final class Workshop {
  private static final Logger LOG = LoggerFactory.getLogger(Workshop.class);

  static final String TOKEN = "ddl";
  static final String DRAFT = "draft";
  static final String DROPPED = "dropped";
  static final String KEPT = "kept";
  private static final String STAGE = "stage";

  /** How long a dropped table can still be had back. */
  private static final Duration GRACE = Duration.ofDays(1);

  /** Escaped, a name must fit into that of a file. */
  private static final int LONGEST_HINT = 60;

  private final ServerGroup group;
  private final Targets targets;
  private final Sink sink;
  private final String database;
  private final String cluster;
  private final Supplier<Ledger> ledger;
  private final Predecessor predecessor;

  /** {@code ledger} reads it afresh. */
  public Workshop(
      String cluster,
      ServerGroup group,
      Targets targets,
      Sink sink,
      String database,
      Supplier<Ledger> ledger,
      Predecessor predecessor) {
    this.predecessor = predecessor;
    this.cluster = Hashes.of(cluster).substring(0, 8);
    this.group = group;
    this.targets = targets;
    this.sink = sink;
    this.database = database;
    this.ledger = ledger;
  }

  public Planner plan() {
    return new Planner(group, targets, predecessor);
  }

  /**
   * Does what is left of the agenda that {@code under} names. A fault that will pass is thrown.
   *
   * @return what ClickHouse refused for good, by source table
   */
  public Map<TableId, Problem> run(Agenda agenda, Ledger under) throws InterruptedException {
    return new Worker(this, targets, sink, under).run(agenda);
  }

  /** Those of these targets that are not, on the server in use, what their layouts name. */
  public List<Layout> misplaced(Collection<Layout> layouts) {
    List<Layout> marked = layouts.stream().filter(layout -> layout.marker().exists()).toList();
    Map<TableId, Marker> found =
        Targets.markers(group.active(), marked.stream().map(Layout::target).toList());
    return marked.stream()
        .filter(
            layout -> !layout.marker().sameTable(found.getOrDefault(layout.target(), Marker.NONE)))
        .toList();
  }

  /** Brings these tables to the replicas that were down when they were renamed or rebuilt. */
  public void level(Collection<Layout> layouts, Ledger under) {
    if (group.replicates()) {
      for (Server server : group.healthy()) {
        new Laggard(this, server, () -> confirm(under)).bring(layouts);
      }
    }
  }

  /** Drops the working tables that have had their time, and the stages of copies that are over. */
  public void sweep(Predicate<String> isRunningCopy, Ledger under) {
    String sql =
        ("SELECT database, name, toUInt32OrZero(splitByChar('_', name)[3]) + %d < toUnixTimestamp(now()) FROM system.tables"
                + " WHERE (database = %s OR database IN (SELECT name FROM system.databases WHERE engine IN ('Replicated', 'Shared')))"
                + " AND match(name, '^(%s|%s|%s)_%s_')")
            .formatted(GRACE.toSeconds(), Sql.text(database), DRAFT, DROPPED, STAGE, cluster);
    for (Server server : group.healthy()) {
      if (!group.capabilities(server.replica()).modern()) {
        continue;
      }
      for (List<String> row : server.select(sql)) {
        TableId table = new TableId(row.get(0), row.get(1));
        if (table.table().startsWith(STAGE)
            ? !isRunningCopy.test(copyOf(table))
            : row.get(2).equals("1")) {
          confirm(under);
          discard(server, table);
          LOG.debug("Dropped {} on {}", table, server.replica());
        }
      }
    }
  }

  /** A new name for the stage of a changelog's copy. */
  public TableId stage(String copy) {
    return name(STAGE, copy);
  }

  /** The id of the copy that a stage belongs to. */
  private static String copyOf(TableId stage) {
    return stage.table().substring(stage.table().lastIndexOf('_') + 1).replace('x', '-');
  }

  public void discardStages(Server server, String copy, Ledger under) {
    for (TableId stage : list(server, STAGE)) {
      if (copyOf(stage).equals(copy)) {
        confirm(under);
        discard(server, stage);
      }
    }
  }

  /** Drops a working table on one server. Its name is never used again, so this can't be late. */
  private void discard(Server server, TableId table) {
    server.execute(
        "DROP TABLE IF EXISTS " + Sql.name(table) + " SYNC",
        group.known(server, Map.of("max_table_size_to_drop", "0")));
  }

  public ServerGroup group() {
    return group;
  }

  /** The same, on every host of {@code clickhouse.cluster}. A path in Keeper is free afterwards. */
  void drop(Server server, TableId table) {
    group
        .ddl()
        .execute(
            server,
            table.database(),
            "DROP TABLE IF EXISTS " + Sql.name(table),
            group.replicates() ? "SYNC" : "");
  }

  /** Throws unless the ledger is still in that epoch and under those rules. */
  void confirm(Ledger under) {
    Ledger now = ledger.get();
    if (!now.epoch().equals(under.epoch())
        || !now.committed().rules().equals(under.committed().rules())) {
      throw new ProblemException(
          Code.LEDGER_UNREACHABLE,
          "the ledger does not read as this node last wrote it",
          "Baton keeps trying, unless another node leads now.");
    }
  }

  /** The empty table that the marker table is exchanged with. */
  TableId partner() {
    return new TableId(database, TOKEN + "_" + cluster);
  }

  /** A name that was never used: the kind, the cluster, the time, a random part and a hint. */
  TableId name(String kind, String hint) {
    String plain = hint.replace('-', 'x').replaceAll("[^A-Za-z0-9]", "_");
    return new TableId(
        database,
        String.join(
                "_",
                kind,
                cluster,
                Long.toString(Instant.now().getEpochSecond()),
                Marker.fresh().table().substring(8),
                plain.substring(Math.max(0, plain.length() - LONGEST_HINT)))
            .replaceFirst("_$", ""));
  }

  /** The same, in a database that {@code table} can be renamed to and from. */
  TableId near(Server server, TableId table, String kind, String hint) {
    TableId name = name(kind, hint);
    return isSelfReplicating(server, table.database())
        ? new TableId(table.database(), name.table())
        : name;
  }

  /** What failed attempts left unnamed. The next goes on with these, or each would leave more. */
  Drafts drafts(Server server) {
    return new Drafts(Targets.markers(server, list(server, DRAFT)));
  }

  record Drafts(Map<TableId, Marker> markers) {
    Optional<TableId> of(Marker table) {
      return markers.entrySet().stream()
          .filter(draft -> table.sameTable(draft.getValue()))
          .map(Map.Entry::getKey)
          .findFirst();
    }
  }

  List<TableId> list(Server server, String kind) {
    return list(server, database, kind);
  }

  List<TableId> list(Server server, String in, String kind) {
    return server
        .select(
            "SELECT name FROM system.tables WHERE database = %s AND startsWith(name, '%s_%s_')"
                .formatted(Sql.text(in), kind, cluster))
        .stream()
        .map(row -> new TableId(in, row.get(0)))
        .toList();
  }

  /** Such a database renames one table at a time, and never across its border. */
  boolean isSelfReplicating(Server server, String name) {
    return group.replicates() && Ddl.replicatesDdl(server, name);
  }
}
