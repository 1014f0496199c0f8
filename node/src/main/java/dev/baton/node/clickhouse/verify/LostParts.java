package dev.baton.node.clickhouse.verify;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.targets.Layout;
import dev.baton.node.util.Backoff;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the tables that lost rows with a replica. Keeper knows of every part that any replica took,
 * so the survivors name them, also to a leader that came later: first as parts that they fail to
 * fetch, and then as parts that they gave up. A table is due too if a replica may have woken with a
 * late insert.
 */
public final class LostParts {
  private static final Logger LOG = LoggerFactory.getLogger(LostParts.class);

  private static final Duration ASK_KEEPER_EVERY = Duration.ofSeconds(30);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(10);

  private final DdlService ddlService;
  private final Map<TableId, Backoff> due = new TreeMap<>();
  private final Map<ServerGroup, Map<TableId, String>> stuck = new HashMap<>();
  private final Map<ServerGroup, Map<TableId, String>> givenUp = new HashMap<>();
  private Deadline askKeeper = Deadline.now();

  LostParts(DdlService ddlService) {
    this.ddlService = ddlService;
  }

  /** The source tables that have lost parts and have not been {@link #verified} as equal. */
  public Set<TableId> due(Catalog catalog) {
    boolean asksKeeper = askKeeper.hasPassed();
    Set<String> late = new HashSet<>();
    for (DdlService shard : ddlService.reachableShards(catalog.shards())) {
      ServerGroup group = shard.group();
      if (group.lacksQuorum()) {
        Server server = group.active();
        stuck.put(
            group,
            note(stuck.getOrDefault(group, Map.of()), PendingFetches.stuck(server), catalog));
        if (asksKeeper) {
          givenUp.put(
              group,
              note(givenUp.getOrDefault(group, Map.of()), PendingFetches.givenUp(server), catalog));
          askKeeper = Deadline.after(ASK_KEEPER_EVERY);
        }
      }
      late.addAll(shard.sink().takeLateTargets());
    }
    for (TableState.Live live : late.isEmpty() ? List.<TableState.Live>of() : catalog.live()) {
      if (live.written().stream().anyMatch(layout -> late.contains(layout.marker().table()))) {
        due.put(live.id(), new Backoff(FIRST_RETRY, LONGEST_RETRY));
      }
    }
    // A halted table comes back through a snapshot.
    due.keySet().removeIf(table -> !(catalog.tables().get(table) instanceof TableState.Live));
    return due.entrySet().stream()
        .filter(table -> table.getValue().isDue())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  public void verified(TableId table) {
    due.remove(table);
  }

  public void notVerified(TableId table, String why) {
    Problem problem =
        new Problem(
            Code.ROWS_DIFFER,
            table,
            "it may have lost rows with a replica, and is not repaired yet: " + why,
            "Baton keeps trying.");
    LOG.warn("{}", problem);
    Optional.ofNullable(due.get(table)).ifPresent(backoff -> backoff.failed(problem));
  }

  private Map<TableId, String> note(
      Map<TableId, String> before, Map<TableId, String> now, Catalog catalog) {
    for (TableState.Live live : catalog.live()) {
      for (Layout layout : live.written()) {
        // Also when the parts turn up after all: a repaired changelog then has their rows twice.
        if (!Objects.equals(now.get(layout.target()), before.get(layout.target()))) {
          due.put(live.id(), new Backoff(FIRST_RETRY, LONGEST_RETRY));
        }
      }
    }
    return now;
  }
}
