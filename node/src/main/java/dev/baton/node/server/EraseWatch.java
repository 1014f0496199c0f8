package dev.baton.node.server;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.Erasure;
import dev.baton.node.monitor.BackgroundWork;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Tenant;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has the deleted rows erased from the targets that {@code erase.after} applies to, while this node
 * leads.
 */
final class EraseWatch implements BackgroundWork {
  static final Duration TICK = Duration.ofMillis(500);

  private static final Duration LEAST_OVERDUE = Duration.ofMinutes(1);

  /** When a target is looked at next, and when it is late if it has not been. */
  private record Turn(Deadline next, Deadline overdue) {}

  private final ClickHouseServices clickHouse;
  private final FeedFactory feeds;
  private final Map<TableId, Turn> turns = new ConcurrentHashMap<>();
  private @Nullable Catalog listedFrom;
  private List<Erasure> erasures = List.of();

  EraseWatch(ClickHouseServices clickHouse, FeedFactory feeds) {
    this.clickHouse = clickHouse;
    this.feeds = feeds;
  }

  /** One for each target that has the rule. */
  static List<Erasure> in(Catalog catalog) {
    Map<TableId, Erasure> all = new TreeMap<>();
    for (TableState.Live live : catalog.live()) {
      catalog
          .capture()
          .rulesOf(live.id())
          .eraseAfter()
          .ifPresent(
              after ->
                  live.written()
                      .forEach(
                          layout ->
                              all.putIfAbsent(
                                  layout.target(),
                                  new Erasure(live.queue(), layout, key(live, layout), after))));
    }
    return List.copyOf(all.values());
  }

  @Override
  public List<Problem> problems() {
    return Maps.filterValues(turns, turn -> turn.overdue().hasPassed()).keySet().stream()
        .sorted()
        .map(
            target ->
                Problem.of(
                    Code.ERASE_OVERDUE,
                    "%s may hold deleted rows for longer than erase.after".formatted(target),
                    "Baton erases them once the cluster runs, and the table is not halted, behind or in a snapshot."))
        .toList();
  }

  @SuppressWarnings("ReferenceEquality") // Comparing all tables is the cost to be spared.
  void round() throws InterruptedException {
    Catalog catalog = feeds.committed().map(CommittedState::catalog).orElse(null);
    if (catalog != listedFrom) {
      erasures = catalog == null ? List.of() : in(catalog);
      listedFrom = catalog;
      Map<TableId, Duration> limits = catalog == null ? Map.of() : limits(catalog, erasures);
      turns.keySet().retainAll(limits.keySet());
      limits.forEach(
          (target, after) -> turns.computeIfAbsent(target, first -> turn(after, Duration.ZERO)));
    }
    List<Erasure> due =
        erasures.stream()
            .filter(
                it -> Objects.requireNonNull(turns.get(it.layout().target())).next().hasPassed())
            .toList();
    for (Erasure erasure : due) {
      if (feeds.committed().filter(now -> isSettled(now, erasure)).isPresent()) {
        Turn next = turn(erasure.after(), erasure.interval());
        // A scan that fails is not repeated at once.
        turns.compute(
            erasure.layout().target(),
            (target, last) ->
                new Turn(
                    Deadline.after(Comparators.min(erasure.interval(), LEAST_OVERDUE)),
                    Objects.requireNonNull(last).overdue()));
        if (erase(erasure)) {
          turns.put(erasure.layout().target(), next);
        }
      }
    }
  }

  /** False if the table has changed meanwhile. */
  private boolean erase(Erasure erasure) throws InterruptedException {
    Long now =
        clickHouse.ddlService.shards(erasure.layout().shards()).stream()
            .flatMap(shard -> erasure.dueAt(shard.group().active()).stream())
            .findFirst()
            .orElse(null);
    return now == null
        || (!clickHouse.isCopiedByOthers(erasure.layout().target())
            && feeds
                .request(commands -> commands.targetRepairs().erase(erasure, now))
                .orElse(false));
  }

  /** By target, with those of halted tables, which are not erased and so become overdue. */
  private static Map<TableId, Duration> limits(Catalog catalog, List<Erasure> erasures) {
    Map<TableId, Duration> limits = new HashMap<>();
    for (Problem halt : catalog.problems()) {
      TableId table = Objects.requireNonNull(halt.table());
      catalog
          .capture()
          .rulesOf(table)
          .eraseAfter()
          .ifPresent(after -> limits.put(catalog.capture().target(table), after));
    }
    erasures.forEach(it -> limits.put(it.layout().target(), it.after()));
    return limits;
  }

  private static Turn turn(Duration after, Duration pause) {
    return new Turn(
        Deadline.after(pause), Deadline.after(Comparators.max(LEAST_OVERDUE, after.dividedBy(2))));
  }

  private static boolean isSettled(CommittedState now, Erasure erasure) {
    return !now.ledger().paused()
        && !now.isBehind(erasure.queue())
        && !now.catalog().awaitsPlan(erasure.layout().target())
        && now.catalog().presentNames(erasure.queue()).stream()
            .noneMatch(
                table ->
                    now.catalog().tables().get(table) instanceof TableState.Live live
                        && live.needsSnapshot());
  }

  private static List<String> key(TableState.Live live, Layout layout) {
    return live.keyed() && layout.equals(live.layout())
        ? List.of()
        : Stream.concat(
                layout.tenant().map(Tenant::column).stream(),
                (live.keyed() ? live.planned().key() : layout.columns()).stream())
            .toList();
  }
}
