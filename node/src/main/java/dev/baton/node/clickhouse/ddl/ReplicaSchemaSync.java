package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings each replica the tables, names and settings that it lacks, as after it was down, wiped or
 * added. Only the leader does this.
 */
final class ReplicaSchemaSync {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaSchemaSync.class);

  /** A schema change may wait for a pass, so a server that lacks much takes several. */
  private static final Duration PASS = Duration.ofSeconds(1);

  private final DdlService ddlService;
  private final ServerGroup group;

  /**
   * What could not be brought to each server that has had a whole pass, and missed nothing since.
   */
  private final Map<Server, List<Problem>> synced = new ConcurrentHashMap<>();

  private volatile Epoch epoch = Ledger.ABSENT.epoch();

  ReplicaSchemaSync(DdlService ddlService) {
    this.ddlService = ddlService;
    this.group = ddlService.group();
  }

  List<Problem> problems() {

    return synced.entrySet().stream()
        .filter(server -> !server.getKey().isLost())
        .flatMap(server -> server.getValue().stream())
        .distinct()
        .toList();
  }

  /** Whether a healthy server has yet to have a whole pass. */
  synchronized boolean isDue(Ledger under) {
    return !epoch.equals(under.epoch()) || !synced.keySet().containsAll(group.healthy());
  }

  /** The healthy servers, first those that lack nothing. All others will have missed a DDL plan. */
  synchronized List<Server> participants(Ledger under) {
    begin(under);
    List<Server> servers = ranked();
    synced.keySet().retainAll(servers);
    return servers;
  }

  /** A server that has the tables under the names that {@code wanted} gives them. */
  Server reference(Map<TableId, Marker> wanted, Set<TableId> unsettled, Ledger under) {
    while (true) {
      Server best = ranked().get(0);
      if (epoch.equals(under.epoch()) && synced.containsKey(best)) {
        return best;
      }
      passWhole(wanted, unsettled, under, () -> ddlService.confirm(under));
    }
  }

  /**
   * A pass over all tables.
   *
   * @param unsettled the names that deferred plans change, which are left to those
   * @param confirm throws once the catalog wants other tables
   */
  synchronized void passWhole(
      Map<TableId, Marker> wanted, Set<TableId> unsettled, Ledger under, Runnable confirm) {
    Set<TableId> known = Sets.union(wanted.keySet(), unsettled);
    begin(under);
    ddlService
        .lock()
        .run(
            () -> {
              confirm.run();
              pass(
                  Maps.filterKeys(wanted, name -> !unsettled.contains(name)),
                  Optional.of(known),
                  confirm);
            });
  }

  /** A pass over the tables of a plan that has just run. */
  synchronized void passAfterPlan(Map<TableId, Marker> wanted, Ledger under) {
    begin(under);
    ddlService
        .lock()
        .run(() -> pass(wanted, Optional.empty(), () -> ddlService.confirmEpoch(under)));
  }

  /**
   * Gives each name, on each healthy server, the table that has its marker on another.
   *
   * @param wanted by name; a table without a marker is wanted as any server has it
   * @param all the names of all Baton's tables, so that one under another name may be a leftover
   */
  private void pass(Map<TableId, Marker> wanted, Optional<Set<TableId>> all, Runnable confirm) {
    List<Server> servers = ranked();
    Map<Server, ReplicaInventory> inventories = new LinkedHashMap<>();
    Ddl.onEach(
        servers, server -> inventories.put(server, ReplicaInventory.of(server, wanted.keySet())));
    for (ReplicaInventory here : inventories.values()) {
      Server server = here.server();
      List<ReplicaInventory> others =
          inventories.values().stream().filter(it -> !it.equals(here)).toList();
      ReplicaRepair repair = new ReplicaRepair(ddlService, here, others, confirm);
      try {
        boolean finished = repair.run(wanted, all, Deadline.after(PASS));
        TableSettings.raise(server, wanted.keySet());
        if (finished && all.isPresent()) {
          synced.put(server, repair.problems());
        } else if (!finished || !repair.problems().isEmpty()) {
          synced.remove(server);
        }
      } catch (ProblemException e) {
        synced.remove(server);
        if (server.equals(servers.get(0)) || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.warn("{} may lack a schema change, and gets it later: {}", server, e.getMessage());
      }
    }
  }

  private List<Server> ranked() {
    return group.healthy().stream()
        .sorted(
            Comparator.comparingInt(
                server ->
                    Optional.ofNullable(synced.get(server))
                        .map(List::size)
                        .orElse(Integer.MAX_VALUE)))
        .toList();
  }

  /** Another leader may have changed tables since this node last led. */
  private void begin(Ledger under) {
    if (!epoch.equals(under.epoch())) {
      synced.clear();
      epoch = under.epoch();
    }
    synced.keySet().removeIf(Server::isLost);
  }
}
