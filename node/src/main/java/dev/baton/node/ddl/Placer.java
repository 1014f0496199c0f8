package dev.baton.node.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.sink.Marker;
import dev.baton.node.sink.Targets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The works that give tables their names. Unlike an ALTER, these reach one server only. */
final class Placer {
  private static final Logger LOG = LoggerFactory.getLogger(Placer.class);

  /** A changelog may hold equal blocks, and a rebuilt table any number of partitions. */
  private static final Map<String, String> FILL =
      Map.of(
          "async_insert", "0",
          "insert_deduplicate", "0",
          "deduplicate_insert", "disable",
          "deduplicate_insert_select", "disable",
          "max_partitions_per_insert_block", "0",
          "max_execution_time", "0",
          "do_not_merge_across_partitions_select_final", "0");

  private final Workshop workshop;
  private final ServerGroup group;
  private final Runnable confirm;
  private final Map<Server, Turn> turns = new HashMap<>();

  Placer(Workshop workshop, Runnable confirm) {
    this.workshop = workshop;
    this.group = workshop.group();
    this.confirm = confirm;
  }

  /** Tables for free names, on a server that does not replicate. */
  void createAll(List<Work.Create> works) {
    Turn turn = turn(group.active());
    Map<TableId, TableId> names = new LinkedHashMap<>();
    Set<TableId> taken =
        Targets.markers(turn.server(), works.stream().map(Work.Create::target).toList()).keySet();
    group.ddl().createDatabase(turn.server(), workshop.name(Workshop.DRAFT, "").database());
    Workshop.Drafts left = workshop.drafts(turn.server());
    for (Work.Create work : works) {
      if (!taken.contains(work.target())) {
        names.put(
            left.of(work.marker()).orElseGet(() -> draft(turn.server(), work)), work.target());
      }
    }
    if (!names.isEmpty()) {
      rename(turn, () -> turn.rename(names));
    }
  }

  private TableId draft(Server server, Work.Create work) {
    TableId draft = workshop.name(Workshop.DRAFT, work.marker().table());
    server.execute("CREATE TABLE " + Sql.name(draft) + " " + work.definition());
    return draft;
  }

  void create(Work.Create work) {
    if (work.view()) {
      group.ddl().hosts(work.target().database()).forEach(server -> build(turn(server), work));
    } else if (work.replaces().exists()) {
      build(turn(group.active()), work);
    } else if (group.replicates()) {
      // Late, this fails while the table exists under any name, since its path in Keeper is taken.
      group.ddl().create(group.active(), work.target(), work.definition());
    } else {
      createAll(List.of(work));
    }
  }

  void retire(Work.Retire work) {
    for (Server server : group.ddl().hosts(work.target().database())) {
      Turn turn = turn(server);
      if (has(server, work.target(), work.marker())) {
        rename(turn, () -> turn.retire(work.target(), work.target(), work.keep()));
        LOG.info(
            "Moved {} out of sight on {}, since {} is gone",
            work.target(),
            server.replica(),
            work.source());
      }
    }
  }

  void move(Work.Move work) {
    Set<TableId> names = new TreeSet<>();
    work.trips().forEach(trip -> names.addAll(List.of(trip.from(), trip.to())));
    for (Server server : group.ddl().hosts(work.trips().get(0).from().database())) {
      Turn turn = turn(server);
      // Each round puts one table where it belongs.
      for (int round = 0; round < work.trips().size(); round++) {
        if (!step(turn, work, Targets.markers(server, names))) {
          break;
        }
      }
    }
  }

  /** Renames a table to a free name if there is one, as only rings need an exchange. */
  private boolean step(Turn turn, Work.Move work, Map<TableId, Marker> found) {
    Map<TableId, TableId> due = new LinkedHashMap<>();
    for (Work.Trip trip : work.trips()) {
      if (!trip.marker().sameTable(found.getOrDefault(trip.to(), Marker.NONE))) {
        found.forEach(
            (name, marker) -> {
              if (marker.sameTable(trip.marker())) {
                due.put(name, trip.to());
              }
            });
      }
    }
    Optional<Map.Entry<TableId, TableId>> next =
        due.entrySet().stream()
            .filter(trip -> !found.containsKey(trip.getValue()))
            .findFirst()
            .or(
                () ->
                    due.entrySet().stream()
                        .filter(trip -> due.containsKey(trip.getValue()))
                        .findFirst());
    next.ifPresent(trip -> rename(turn, () -> turn.place(trip.getKey(), trip.getValue())));
    return next.isPresent();
  }

  /** Builds the table under a name of one use, then puts it in its place. */
  private void build(Turn turn, Work.Create work) {
    Server server = turn.server();
    Optional<Marker> found = Targets.marker(server, work.target());
    TableId draft = workshop.near(server, work.target(), Workshop.DRAFT, work.marker().table());
    // The drafts of all attempts share a path in Keeper, so none may be left to take rows.
    for (Server each : work.view() ? List.of(server) : group.ddl().hosts(draft.database())) {
      clear(turn(each), draft.database(), work);
    }
    if (found.isPresent() ? !found.get().sameTable(work.replaces()) : !work.fill().isEmpty()) {
      return;
    }
    group.ddl().createDatabase(server, draft.database());
    group
        .ddl()
        .execute(
            server,
            draft.database(),
            (work.view() ? "CREATE VIEW " : "CREATE TABLE ") + Sql.name(draft),
            work.definition());
    if (!work.fill().isEmpty()) {
      LOG.info(
          "Rebuilding {}, which ClickHouse can't alter in place; the stream waits meanwhile",
          work.target());
      fill(server, draft, work);
    }
    rename(turn, () -> turn.place(draft, work.target()));
    if (found.isPresent()) {
      rename(turn, () -> turn.retire(draft, work.target(), work.keep()));
    }
  }

  /** What an earlier attempt left is its half-filled draft, or the table that it replaced. */
  private void clear(Turn turn, String database, Work.Create work) {
    for (TableId left : workshop.list(turn.server(), database, Workshop.DRAFT)) {
      if (!left.table().endsWith(work.marker().table())) {
        continue;
      }
      // A deposed leader would find its successor's draft here.
      confirm.run();
      if (has(turn.server(), left, work.marker())) {
        workshop.drop(turn.server(), left);
      } else {
        rename(turn, () -> turn.retire(left, work.target(), work.keep()));
      }
    }
  }

  private void fill(Server server, TableId draft, Work.Create work) {
    if (group.replicates()) {
      group.awaitLong(server, "SYSTEM SYNC REPLICA " + Sql.name(work.target()), Map.of());
      // An attempt on another replica may have filled the same path in Keeper.
      server.execute("TRUNCATE TABLE " + Sql.name(draft));
    }
    Map<String, String> settings = new HashMap<>(FILL);
    int quorum = group.quorum(server.replica(), work.target());
    // Only with clickhouse.cluster does the draft have other replicas yet.
    if (quorum > 1 && group.ddl().isQueued()) {
      settings.put("insert_quorum", Integer.toString(quorum));
    }
    group.awaitLong(server, "INSERT INTO " + Sql.name(draft) + " " + work.fill(), settings);
  }

  /** After a refusal the marker table may have either name, so the next statement takes a turn. */
  private void rename(Turn turn, Runnable statement) {
    turns.remove(turn.server());
    statement.run();
    turns.put(turn.server(), turn);
  }

  private Turn turn(Server server) {
    return turns.computeIfAbsent(server, unused -> Turn.take(workshop, server, confirm));
  }

  private static boolean has(Server server, TableId name, Marker marker) {
    return Targets.marker(server, name).filter(marker::sameTable).isPresent();
  }
}
