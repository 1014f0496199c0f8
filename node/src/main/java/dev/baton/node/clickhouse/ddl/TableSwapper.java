package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Inserts;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.codec.CheckedCast;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.StagingTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the DDL steps that give tables their names. Unlike an ALTER, these don't replicate by
 * themselves.
 */
final class TableSwapper {
  private static final Logger LOG = LoggerFactory.getLogger(TableSwapper.class);

  private final DdlService ddlService;
  private final ServerGroup group;
  private final Ddl ddl;
  private final List<Server> servers;
  private final Runnable confirm;
  private final Map<Server, RenameGuard> guards = new HashMap<>();
  private long lastTurn;

  /** The first of the servers must do each step. The others do it if they can. */
  TableSwapper(DdlService ddlService, List<Server> servers, Runnable confirm) {
    this.ddlService = ddlService;
    this.group = ddlService.group();
    this.ddl = group.ddl();
    this.servers = servers;
    this.confirm = confirm;
  }

  /** Tables for free names, on a server that does not replicate. */
  void createAll(List<DdlStep.Create> steps) {
    exclusively(() -> createFree(steps));
  }

  private void createFree(List<DdlStep.Create> steps) {
    RenameGuard guard = guard(servers.get(0));
    Map<TableId, TableId> names = new LinkedHashMap<>();
    Set<TableId> taken =
        TargetTables.markers(guard.server(), steps.stream().map(DdlStep.Create::target).toList())
            .keySet();
    WorkingTables.Drafts left = ddlService.working().drafts(guard.server());
    for (DdlStep.Create step : steps) {
      if (!taken.contains(step.target())) {
        names.put(
            left.of(step.marker()).orElseGet(() -> draft(guard.server(), step)), step.target());
      }
    }
    if (!names.isEmpty()) {
      rename(guard, () -> guard.rename(names));
    }
  }

  private TableId draft(Server server, DdlStep.Create step) {
    TableId draft = ddlService.working().name(WorkingTables.DRAFT, step.marker().table());
    server.execute("CREATE TABLE " + Sql.name(draft) + " " + step.definition());
    return draft;
  }

  /** Gives what is left to do: to put a table that was built in its place. */
  Runnable prepare(DdlStep.Create step) {
    if (step.view() || step.replaces().exists() || !step.fill().isEmpty()) {
      return build(step);
    } else if (group.replicates()) {
      exclusively(() -> createReplicated(step));
    } else {
      createAll(List.of(step));
    }
    return () -> {};
  }

  void retire(DdlStep.Retire step) {
    exclusively(() -> retireOnEach(step));
  }

  private void retireOnEach(DdlStep.Retire step) {
    onEach(
        servers,
        step.target(),
        guard -> {
          if (has(guard.server(), step.target(), step.marker())) {
            rename(guard, () -> guard.retire(step.target(), step.target(), step.keep()));
            LOG.info("Moved {} out of sight on {}", step.target(), guard.server());
          }
        });
  }

  void move(DdlStep.Move step) {
    exclusively(() -> moveOnEach(step));
  }

  private void moveOnEach(DdlStep.Move step) {
    Set<TableId> names = new TreeSet<>(step.names());
    // One statement may rename in several databases, of which only some replicate.
    Map<String, List<DdlStep.NameChange>> nameChanges =
        step.nameChanges().stream()
            .collect(
                Collectors.groupingBy(
                    nameChange ->
                        Ddl.replicatesDdl(servers.get(0), nameChange.to().database())
                            ? nameChange.to().database()
                            : ""));
    for (List<DdlStep.NameChange> some : nameChanges.values()) {
      onEach(
          servers,
          some.get(0).to(),
          guard -> {
            // Each round puts one table where it belongs.
            for (int round = 0; round < some.size(); round++) {
              if (!step(guard, some, TargetTables.markers(guard.server(), names))) {
                break;
              }
            }
          });
    }
  }

  /** Renames a table to a free name if there is one, as only rings need an exchange. */
  private boolean step(
      RenameGuard guard, List<DdlStep.NameChange> nameChanges, Map<TableId, Marker> found) {
    Map<TableId, TableId> due = new LinkedHashMap<>();
    for (DdlStep.NameChange nameChange : nameChanges) {
      if (!nameChange.marker().sameTable(found.getOrDefault(nameChange.to(), Marker.NONE))) {
        found.forEach(
            (name, marker) -> {
              if (marker.sameTable(nameChange.marker())) {
                due.put(name, nameChange.to());
              }
            });
      }
    }
    Optional<Map.Entry<TableId, TableId>> next =
        due.entrySet().stream()
            .filter(nameChange -> !found.containsKey(nameChange.getValue()))
            .findFirst()
            .or(
                () ->
                    due.entrySet().stream()
                        .filter(nameChange -> due.containsKey(nameChange.getValue()))
                        .findFirst());
    next.ifPresent(
        nameChange -> rename(guard, () -> guard.place(nameChange.getKey(), nameChange.getValue())));
    return next.isPresent();
  }

  /** Late, this fails while the table exists under any name, since its path in Keeper is taken. */
  private void createReplicated(DdlStep.Create step) {
    try {
      ddl.create(servers, "TABLE", step.target(), step.definition());
    } catch (Fault fault) {
      String renamed =
          "SELECT 1 FROM system.replicas WHERE endsWith(zookeeper_path, %s)"
              .formatted(Sql.text(step.marker().table()));
      if (!fault.is(Ddl.REPLICA_ALREADY_EXISTS) || servers.get(0).select(renamed).isEmpty()) {
        throw fault;
      }
    }
  }

  /** Builds the table under a name of one use. */
  private Runnable build(DdlStep.Create step) {
    TableId target = step.target();
    TableId draft =
        ddlService
            .working()
            .renamableName(servers.get(0), target, WorkingTables.DRAFT, step.marker().table());
    List<Server> due = new ArrayList<>();
    exclusively(() -> due.addAll(createDraft(draft, step)));
    if (due.isEmpty()) {
      return () -> {};
    }
    if (!step.fill().isEmpty()) {
      LOG.info("Building {} inside ClickHouse", target);
      fill(due, draft, step);
    }
    return () ->
        exclusively(
            () ->
                onEach(
                    due.stream().map(Server::current).toList(),
                    target,
                    guard -> {
                      rename(guard, () -> guard.place(draft, target));
                      if (guard.server().has(draft)) {
                        rename(guard, () -> guard.retire(draft, target, step.keep()));
                      }
                    }));
  }

  /** Gives the servers on which it has yet to take the target's place. */
  private List<Server> createDraft(TableId draft, DdlStep.Create step) {
    TableId target = step.target();
    // Look only once no earlier leader can swap any more.
    onEach(servers, target, guard -> {});
    Map<Server, Optional<Marker>> found = new LinkedHashMap<>();
    Ddl.onEach(servers, server -> found.put(server, TargetTables.marker(server, target)));
    // Once one server has swapped, the others' draft tables are replicas of the target.
    boolean placed =
        found.values().stream().flatMap(Optional::stream).anyMatch(step.marker()::sameTable);
    List<Server> due =
        found.keySet().stream()
            .filter(
                server ->
                    Objects.requireNonNull(found.get(server))
                        .map(step.replaces()::sameTable)
                        .orElse(step.fill().isEmpty() || step.from() != null))
            .toList();
    clear(draft.database(), step, placed);
    if (placed || due.isEmpty()) {
      return List.of();
    }
    ddl.create(due, step.view() ? "VIEW" : "TABLE", draft, step.definition());
    return due;
  }

  /**
   * What an earlier attempt left is its half-filled draft table, or the table that it replaced. The
   * draft tables of all attempts share a path in Keeper, so none may be left to take rows.
   */
  private void clear(String database, DdlStep.Create step, boolean placed) {
    Ddl.onEach(
        Ddl.replicatesDdl(servers.get(0), database) ? servers.subList(0, 1) : servers,
        server -> {
          for (TableId left : ddlService.working().list(server, database, WorkingTables.DRAFT)) {
            if (!left.table().endsWith(step.marker().table())) {
              continue;
            }
            // A deposed leader would find its successor's draft table here.
            confirm.run();
            if (!has(server, left, step.marker())) {
              RenameGuard guard = guard(server);
              rename(guard, () -> guard.retire(left, step.target(), step.keep()));
            } else if (!placed) {
              Ddl.onEach(
                  servers,
                  each ->
                      each.execute(
                          "KILL QUERY WHERE startsWith(query_id, %s) AND user = currentUser()"
                              .formatted(Sql.text(fillId(step)))));
              ddl.drop(List.of(server), left);
            }
          }
        });
  }

  private void fill(List<Server> due, TableId draft, DdlStep.Create step) {
    StagingTable stage = step.reads();
    Layout from = step.from();
    Server server =
        due.stream()
            .filter(
                each ->
                    stage == null
                        ? from == null || each.has(from.target())
                        : each.has(stage.table()))
            .findFirst()
            .orElse(due.get(0));
    if (group.replicates()) {
      TableId read = from == null ? step.target() : from.target();
      ReplicatedTables.requireCaughtUp(server, read);
      DdlExecutor.requireAltered(server, read, from == null ? step.replaces() : from.marker());
      if (TargetTables.isMutating(server, read)) {
        throw DdlExecutor.waiting("ClickHouse is still rewriting " + read);
      }
      Ddl.awaitStarted(due, List.of(draft));
      // An attempt on another replica may have filled the same path in Keeper.
      Ddl.run(server, "TRUNCATE TABLE " + Sql.name(draft), Map.of("max_table_size_to_drop", "0"));
    }
    if (stage != null && !ChangelogStagingWriter.isOn(server, stage)) {

      throw new ProblemException(
          new Problem(
              Code.TARGET_REJECTS,
              step.source(),
              "its staged snapshot is lost",
              "Run \"baton resync %s\".".formatted(step.source())));
    }
    Map<String, String> settings =
        new TreeMap<>(server.known(Inserts.forWholeTable(group.quorum(server, draft))));
    settings.putAll(server.known(CheckedCast.SETTINGS));
    settings.put(SqlClient.QUERY_ID, fillId(step) + UUID.randomUUID());
    server.executeLong("INSERT INTO " + Sql.name(draft) + " " + step.fill(), settings);
    // So that their readers don't see the table half empty.
    Ddl.onEach(due, each -> ReplicatedTables.sync(each.current(), draft));
  }

  private static String fillId(DdlStep.Create step) {
    return "rebuild-" + step.marker().table() + "-";
  }

  private void exclusively(Runnable work) {
    RenameLock lock = ddlService.lock();
    lock.run(
        () -> {
          // Whoever had the lock in between may have ended these guards.
          if (lock.turns() != lastTurn + 1) {
            guards.clear();
          }
          lastTurn = lock.turns();
          work.run();
        });
  }

  /** Takes a rename guard on each of these servers that must itself rename such a table. */
  private void onEach(List<Server> among, TableId table, Consumer<RenameGuard> step) {
    Ddl.onEach(ddl.recipients(among, table.database()), server -> step.accept(guard(server)));
  }

  /**
   * After a refusal the guard table may have either name, so the next statement takes a new guard.
   */
  private void rename(RenameGuard guard, Runnable statement) {
    guards.remove(guard.server());
    statement.run();
    guards.put(guard.server(), guard);
  }

  private RenameGuard guard(Server server) {
    RenameGuard guard = guards.get(server);
    if (guard == null) {
      // Through the queue, a rename guard ends those on all other servers.
      if (ddl.isQueued()) {
        guards.clear();
      }
      guard = RenameGuard.take(ddlService, server, RenameGuard.Reach.ALL, confirm);
      guards.put(server, guard);
    }
    return guard;
  }

  private static boolean has(Server server, TableId name, Marker marker) {
    return TargetTables.marker(server, name).filter(marker::sameTable).isPresent();
  }
}
