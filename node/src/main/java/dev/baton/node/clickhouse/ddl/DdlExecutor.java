package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.MarkerSql;
import dev.baton.node.clickhouse.sink.Sink;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Poll;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Runs the steps of a DDL plan on one shard. Each statement is a compare-and-set, so another leader
 * may do so too.
 */
final class DdlExecutor {

  /** A longer wait is reported, and the DDL plan is then taken up again. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final DdlService ddlService;
  private final KeptRows kept;
  private final ServerGroup group;
  private final TargetTables targets;
  private final Sink sink;
  private final Supplier<Ledger> ledger;
  private final List<Server> servers;
  private final TableSwapper swapper;
  private final StagePublisher publisher;

  /** The first of the servers is the one that is most likely to have every table. */
  DdlExecutor(
      DdlService ddlService,
      List<Server> servers,
      TargetTables targets,
      Sink sink,
      Supplier<Ledger> ledger) {
    this.servers = servers;
    this.ddlService = ddlService;
    this.kept = new KeptRows(ddlService);
    this.group = ddlService.group();
    this.targets = targets;
    this.sink = sink;
    this.ledger = ledger;
    this.publisher = new StagePublisher(ddlService, servers, ledger);
    this.swapper =
        new TableSwapper(ddlService, servers, () -> ddlService.confirmEpoch(ledger.get()));
  }

  ServerGroup group() {
    return group;
  }

  List<Server> servers() {
    return servers;
  }

  /** Waits for the inserts that must end before a plan begins. */
  void settle(DdlPlan ddlPlan) throws InterruptedException {
    // The fence is checked only as an insert begins, and one that stalls would land after the DDL.
    if (!ddlPlan.settle().isEmpty()) {
      await("an earlier insert is still running", () -> !sink.isInserting(ddlPlan.settle()));
    }
    Set<TableId> reshaped = ddlPlan.reshaped();
    if (ddlService.sharesTargets() && !reshaped.isEmpty()) {
      await("another source's insert is still running", () -> !sink.isAnySourceInserting(reshaped));
    }
  }

  /** Gives a table to the replicas that have missed the step which made it. */
  void bring(TableId name, Marker marker) {
    ddlService.bring(Map.of(name, marker), ledger.get());
  }

  /** False if ClickHouse refuses one of them, which each alone will then show. */
  boolean tryTogether(List<DdlStep.Create> fresh) {
    try {
      swapper.createAll(fresh);
      return true;
    } catch (Fault fault) {
      if (fault.kind() != Fault.Kind.REJECTED) {
        throw fault;
      }
      return false;
    }
  }

  /** Does all but give a rebuilt table its name, and gives what does that. */
  Runnable prepare(DdlStep.Create step) {
    return swapper.prepare(step.on(group.number()));
  }

  /** Any step that each shard can take by itself. */
  void perform(DdlStep step, DdlPlan whole) throws InterruptedException {
    if (step instanceof DdlStep.Follow follow) {
      requireFollowed(follow, whole);

    } else if (step instanceof DdlStep.Move move) {
      swapper.move(move);
    } else if (step instanceof DdlStep.Retire retire) {
      swapper.retire(retire);
    } else if (step instanceof DdlStep.Alter alter) {
      alter(alter);
    } else if (step instanceof DdlStep.Empty empty) {
      empty(empty);
    } else if (step instanceof DdlStep.KeepHistory keep) {
      Server server = holder(keep.target(), keep.marker());
      if (isAt(server, keep.target(), keep.marker())) {
        kept.keep(
            server,
            keep.target(),
            keep.marker(),
            keep.upTo(),
            "WHERE " + TargetTables.rowsOf(keep.tenant()));
      }
    } else if (step instanceof DdlStep.Publish publish) {
      publisher.publish(publish);
    } else if (step instanceof DdlStep.Cancel cancel) {
      Layout changelog = cancel.layout();
      Server server = holder(changelog.target(), changelog.marker());
      if (isAt(server, changelog.target(), changelog.marker())) {
        publisher.cancel(cancel, server);
      }
    } else if (step instanceof DdlStep.Attach attach) {
      group.ddl().create(servers, "MATERIALIZED VIEW", attach.view(), attach.definition());
      // So that no insert goes through a server that has yet to get it.
      Ddl.onEach(servers, group::readViews);
    }
  }

  /**
   * The other source's plan may have been refused. When a plan is run again, its own later steps
   * may be done.
   */
  private void requireFollowed(DdlStep.Follow step, DdlPlan whole) {
    Set<Marker> expected = Sets.union(Set.of(step.marker()), DdlPlan.markers(whole.steps()));
    if (step.marker().exists()
        && group.alive().stream()
            .flatMap(server -> TargetTables.marker(server, step.target()).stream())
            .noneMatch(expected::contains)) {
      throw group.replicates() && !group.allAnswer()
          ? waiting(
              "only a replica that is away can have another source's change of " + step.target())
          : new ProblemException(
              TargetTables.replaced(step.source(), step.target(), step.marker()));
    }
  }

  private void alter(DdlStep.Alter step) throws InterruptedException {
    Server server = holder(step.target(), step.from());
    if (!isDue(server, step)) {
      return;
    }
    // Marking touches no column, so it need not wait for what a user has begun.
    if (step.changesColumns()) {
      awaitMutations(server, step.target());
    }
    List<String> clauses = new ArrayList<>(List.of(MarkerSql.swap(step.from(), step.to())));
    boolean apart = Ddl.replicatesDdl(server, step.target().database());
    try {
      for (String clause : step.clauses()) {
        if (clause.startsWith("MODIFY COMMENT ")) {
          // No replica passes it on.
          Ddl.onEach(
              apart ? List.of(server) : servers,
              each -> alter(each, step.target(), List.of(clause)));
          continue;
        }
        // Such a database refuses these beside the marker's. Sent again, they change nothing.
        if (apart
            && (clause.startsWith("MODIFY SETTING ") || clause.startsWith("COMMENT COLUMN "))) {
          alter(server, step.target(), List.of(clause));
        } else {
          clauses.add(clause);
        }
      }
      alter(server, step.target(), clauses);
    } catch (Fault fault) {
      // The same statement, sent earlier, may just have won.
      if (!fault.answered() || isDue(server, step)) {
        throw fault;
      }
    }
    await("%s does not show its ALTER yet".formatted(step.target()), () -> !isDue(server, step));
  }

  /** Rewriting a column may take hours, and the table takes rows meanwhile. */
  private static void alter(Server server, TableId target, List<String> clauses) {
    Ddl.run(
        server,
        "ALTER TABLE %s %s".formatted(Sql.name(target), String.join(", ", clauses)),
        Map.of("alter_sync", "0", "mutations_sync", "0", "flatten_nested", "0"));
  }

  /** The first server that has this very table; if none has, the first. */
  private Server holder(TableId target, Marker marker) {
    return servers.size() == 1
        ? servers.get(0)
        : servers.stream()
            .filter(
                server ->
                    TargetTables.marker(server, target)
                        .filter(found -> !marker.exists() || found.sameTable(marker))
                        .isPresent())
            .findFirst()
            .orElse(servers.get(0));
  }

  private static boolean isDue(Server server, DdlStep.Alter step) {
    return isAt(server, step.target(), step.from());
  }

  private static boolean isAt(Server server, TableId target, Marker marker) {
    return requireAltered(server, target, marker).filter(marker::equals).isPresent();
  }

  /** The marker that a server shows. Throws if it is still on its way to this one. */
  static Optional<Marker> requireAltered(Server server, TableId target, Marker marker) {
    Optional<Marker> found = TargetTables.marker(server, target);
    if (found.filter(it -> it.sameTable(marker) && it.step() < marker.step()).isPresent()) {
      throw waiting("%s is behind with the ALTERs of %s".formatted(server, target));
    }
    return found;
  }

  private void empty(DdlStep.Empty step) throws InterruptedException {
    Layout layout = step.layout();
    Server server = holder(layout.target(), layout.marker());
    if (!isAt(server, layout.target(), layout.marker())) {
      return;
    }
    awaitMutations(server, layout.target());
    targets.deleteBefore(server, layout, step.before());
    await(
        layout.target() + " is still being emptied",
        () -> !TargetTables.holdsRowsBefore(server, layout, step.before()));
  }

  /** ClickHouse refuses to drop or rename a column that a mutation has yet to rewrite. */
  private static void awaitMutations(Server server, TableId target) throws InterruptedException {
    await(
        "ClickHouse is still rewriting " + target, () -> !TargetTables.isMutating(server, target));
  }

  private static void await(String why, BooleanSupplier over) throws InterruptedException {
    if (!Poll.until(Deadline.after(PATIENCE), over)) {
      throw waiting(why);
    }
  }

  static ProblemException waiting(String why) {
    return new ProblemException(
        Code.SCHEMA_CHANGE_WAITING,
        "a schema change waits: " + why,
        "Baton goes on as soon as ClickHouse is done.");
  }
}
