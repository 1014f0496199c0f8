package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.config.TableRules;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Hashes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names, lists and sweeps the tables that schema changes and snapshots need for a while: rename
 * guards, drafts that are built to replace a target, staging tables, and targets that were dropped
 * or are kept.
 */
public final class WorkingTables {
  private static final Logger LOG = LoggerFactory.getLogger(WorkingTables.class);
  static final String GUARD = "ddl";
  static final String DRAFT = "draft";
  static final String DROPPED = "dropped";
  static final String KEPT = "kept";
  private static final String STAGE = "stage";
  private static final String TUNING = "tuning";

  /** How long a dropped table can still be had back. */
  private static final Duration GRACE = Duration.ofDays(1);

  /** Escaped, a name must fit into that of a file. */
  private static final int LONGEST_HINT = 60;

  private final String cluster;
  private final String database;
  private final ServerGroup group;
  private final Consumer<Ledger> confirm;

  /** {@code confirm} throws unless the ledger still is as given. */
  WorkingTables(String cluster, String database, ServerGroup group, Consumer<Ledger> confirm) {
    this.cluster = Hashes.of(cluster).substring(0, 8);
    this.database = database;
    this.group = group;
    this.confirm = confirm;
  }

  /**
   * Drops the working tables that have had their time, and the stages of snapshots that are over.
   *
   * @param erased the targets whose deleted rows are erased. What they replace gets no time
   */
  public void sweep(
      Predicate<String> isRunningSnapshot, boolean keepDrafts, Set<TableId> erased, Ledger under) {
    String sql =
        ("SELECT database, name, toUInt32OrZero(splitByChar('_', name)[3]) + %d < toUnixTimestamp(now()), match(create_table_query, %s) FROM system.tables"
                + " WHERE match(name, '^(%s|%s|%s)_%s_')")
            .formatted(
                GRACE.toSeconds(),
                Sql.text(TargetNote.RULES.containing(TableRules.ERASE)),
                DRAFT,
                DROPPED,
                STAGE,
                cluster);
    for (Server server : group.healthy()) {
      for (List<String> row : server.select(sql)) {
        TableId table = new TableId(row.get(0), row.get(1));
        // Anywhere else, a person has put it.
        if (!table.database().equals(database) && !cannotRenameAcross(server, table.database())) {
          continue;
        }
        boolean holdsDeleted =
            row.get(3).equals("1") || erased.stream().anyMatch(it -> wasNamed(table, it));
        if (table.table().startsWith(STAGE)
            ? !isRunningSnapshot.test(snapshotOf(table))
            : (row.get(2).equals("1") || holdsDeleted) && !(keepDrafts && isKind(DRAFT, table))) {
          confirm.accept(under);
          group.ddl().drop(List.of(server), table);
          LOG.debug("Dropped {} on {}", table, server);
        }
      }
    }
  }

  /**
   * The name of the staging table of a snapshot of current rows, which a new leader goes on
   * filling.
   */
  TableId rowStage(String snapshot) {
    return fixedName(STAGE, "0", snapshot);
  }

  /**
   * The name of the table for a target's history, which stays the same until the target is altered.
   */
  TableId history(TableId target, Marker marker) {
    return fixedName(KEPT, marker.table().substring(8) + "x" + marker.step(), target.toString());
  }

  /** The condition that such tables meet in system.tables. */
  String isHistory() {
    return "database = %s AND startsWith(name, '%s_%s_0_')"
        .formatted(Sql.text(database), KEPT, cluster);
  }

  /** The name of the empty table that keeps a dropped target's tuning. */
  TableId tuning(TableId target) {
    return fixedName(TUNING, Hashes.of(Sql.path(target)), target.toString());
  }

  private TableId fixedName(String kind, String id, String hint) {
    return new TableId(database, String.join("_", kind, cluster, "0", id, suffix(hint)));
  }

  /** A new name for the stage of a changelog's snapshot. */
  public TableId stage(String snapshot) {
    return name(STAGE, snapshot);
  }

  /** The id of the snapshot that a stage belongs to. */
  private static String snapshotOf(TableId stage) {
    return stage.table().substring(stage.table().lastIndexOf('_') + 1).replace('x', '-');
  }

  /** A working table's name is never used again, so its DROP can't be late. */
  void discardStages(List<Server> servers, String snapshot, Ledger under) {
    for (TableId stage : list(servers.get(0), STAGE)) {
      if (snapshotOf(stage).equals(snapshot)) {
        confirm.accept(under);
        group.ddl().drop(servers, stage);
      }
    }
  }

  /** Whether a name is that of a working table of this kind. */
  boolean isKind(String kind, TableId name) {
    return name.table().startsWith(kind + "_" + cluster);
  }

  boolean isOthersDraft(TableId name) {
    return name.table().matches(DRAFT + "_\\p{XDigit}{8}_.*") && !isKind(DRAFT, name);
  }

  /** A name that was never used: the kind, the cluster, the time, a random part and a hint. */
  TableId name(String kind, String hint) {
    return new TableId(
        database,
        String.join(
                "_",
                kind,
                cluster,
                Long.toString(Instant.now().getEpochSecond()),
                Marker.fresh().table().substring(8),
                suffix(hint))
            .replaceFirst("_$", ""));
  }

  /** Whether a working table's name says that it was this table. */
  static boolean wasNamed(TableId name, TableId was) {
    return name.table().endsWith("_" + suffix(was.toString()).replaceFirst("_$", ""));
  }

  private static String suffix(String hint) {
    String plain = hint.replace('-', 'x').replaceAll("[^A-Za-z0-9]", "_");
    return plain.substring(Math.max(0, plain.length() - LONGEST_HINT));
  }

  /** As {@link #name}, in a database that {@code table} can be renamed to and from. */
  TableId renamableName(Server server, TableId table, String kind, String hint) {
    TableId name = name(kind, hint);
    return cannotRenameAcross(server, table.database())
        ? new TableId(table.database(), name.table())
        : name;
  }

  /** What failed attempts left unnamed. The next goes on with these, or each would leave more. */
  Drafts drafts(Server server) {
    return new Drafts(TargetTables.markers(server, list(server, DRAFT)));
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
            "SELECT name FROM system.tables WHERE database = %s AND startsWith(name, '%s_%s')"
                .formatted(Sql.text(in), kind, cluster))
        .stream()
        .map(row -> new TableId(in, row.get(0)))
        .toList();
  }

  /** Whether no table can be renamed between a database and Baton's, since either replicates. */
  boolean cannotRenameAcross(Server server, String name) {
    return Ddl.replicatesDdl(server, name) || Ddl.replicatesDdl(server, database);
  }
}
