package dev.baton.node.server;

import com.google.common.base.Stopwatch;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.SnapshotState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlService;
import dev.baton.node.clickhouse.ddl.KeptRows;
import dev.baton.node.clickhouse.ddl.TargetDrift;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.monitor.BackgroundWork;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.node.targets.Layout;
import dev.baton.node.util.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps comparing the targets with the catalog while this node leads, and has those repaired that
 * somebody else has changed.
 */
final class TargetWatch implements BackgroundWork {
  static final Duration TICK = Duration.ofMillis(50);

  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);

  /** Each request that a load balancer hands to another server leaves an error in its log. */
  private static final Duration LEAST_BALANCED_PAUSE = Duration.ofSeconds(5);

  /** However many targets there are, looking at them takes at most this share of the time. */
  private static final int PAUSE_PER_WORK = 10;

  /** Each costs an ALTER, for which the stream waits a moment. */
  private static final int CLAIMED_AT_ONCE = 20;

  private final ClickHouseServices clickHouse;
  private final FeedFactory feeds;
  private final BooleanSupplier allUpgraded;
  private final int sources;
  private final Map<DdlService, TargetDrift> drifts = new HashMap<>();
  private volatile List<Problem> problems = List.of();
  private volatile Duration work = Duration.ZERO;
  private volatile @Nullable BinlogFeed lookedUnder;
  private Deadline next = Deadline.now();

  /** All {@code sources} together look at the targets about as often as one would. */
  TargetWatch(
      ClickHouseServices clickHouse, FeedFactory feeds, BooleanSupplier allUpgraded, int sources) {
    this.sources = Math.max(1, sources);
    this.clickHouse = clickHouse;
    this.feeds = feeds;
    this.allUpgraded = allUpgraded;
  }

  @Override
  public List<Problem> problems() {
    return problems;
  }

  @Override
  public boolean hasBegun() {
    return feeds.current().equals(Optional.ofNullable(lookedUnder));
  }

  /** Looks at once in each term, and not in a pause, during which targets are often worked on. */
  void roundIfDue() throws InterruptedException {
    BinlogFeed feed = feeds.current().filter(it -> it.committed().isPresent()).orElse(null);
    if (feed != null && (!feed.equals(lookedUnder) || next.hasPassed())) {
      try {
        if (feed.committed().filter(now -> !now.ledger().paused()).isPresent()) {
          round();
        }
      } finally {
        lookedUnder = feed;
        next = Deadline.after(pause());
      }
    }
  }

  private Duration pause() {
    return (clickHouse.targetServers.isBalanced() ? LEAST_BALANCED_PAUSE : LEAST_PAUSE)
        .plus(work.multipliedBy(PAUSE_PER_WORK))
        .multipliedBy(sources);
  }

  /** Returns once the snapshots are requested that the targets need. */
  synchronized void round() throws InterruptedException {
    BinlogFeed feed = feeds.current().orElse(null);
    Catalog catalog = feeds.committed().map(CommittedState::catalog).orElse(null);
    // A source that returns to the configuration first follows what the others have changed.
    if (feed == null || catalog == null || !clickHouse.turns.latest().knowsSelf()) {
      problems = List.of();
      return;
    }
    Stopwatch watch = Stopwatch.createStarted();
    List<DdlService> shards = clickHouse.ddlService.reachableShards(catalog.shards());
    shards.forEach(shard -> shard.prepareViews(catalog.targets()));
    Map<Layout, TableState.Live> tables = settled(catalog);
    Set<TableId> copying = new HashSet<>();
    tables.forEach(
        (layout, live) -> {
          if (!(live.snapshots().get(layout.target()) instanceof SnapshotState.None)) {
            copying.add(layout.target());
          }
        });
    Map<Layout, TargetDrift.Finding> findings =
        tables.isEmpty() ? Map.of() : look(shards, tables, copying, catalog);
    List<Problem> found =
        new ArrayList<>(
            shards.stream()
                .flatMap(shard -> new KeptRows(shard).problems().stream())
                .distinct()
                .toList());
    work = watch.elapsed();
    Map<Layout, TableState.Live> still =
        feeds.committed().map(now -> settled(now.catalog())).orElse(Map.of());
    Set<TableState.Live> changed = new HashSet<>();
    Set<TableId> altered = new HashSet<>();
    Set<TableState.Live> unclaimed = new HashSet<>();
    findings.forEach(
        (layout, finding) -> {
          TableState.Live live = still.get(layout);
          if (live == null || !live.equals(tables.get(layout))) {
            return;
          }
          if (finding == TargetDrift.Finding.GONE) {
            found.add(TargetTables.replaced(live.id(), layout));
          } else if (finding != TargetDrift.Finding.UNCLAIMED) {
            changed.add(live);
            if (finding == TargetDrift.Finding.CHANGED) {
              altered.add(layout.target());
            }
          } else if (!live.needsSnapshot()
              && unclaimed.size() < CLAIMED_AT_ONCE
              && allUpgraded.getAsBoolean()) {
            unclaimed.add(live);
          }
        });
    problems = List.copyOf(found);
    if (!changed.isEmpty() || !unclaimed.isEmpty()) {
      // If it no longer leads, the next leader finds them again.
      Optional<Boolean> unused =
          feeds.request(
              commands -> {
                commands.targetRepairs().apply(changed, altered, unclaimed);
                return true;
              });
    }
  }

  /**
   * Any table of a merged target may have rows removed from it, so such a target is compared only
   * while the whole catalog stays the same. What is found there holds for all its tables.
   */
  @SuppressWarnings("ReferenceEquality")
  private Map<Layout, TargetDrift.Finding> look(
      List<DdlService> shards,
      Map<Layout, TableState.Live> tables,
      Set<TableId> copying,
      Catalog catalog) {
    Map<TableId, Layout> watched = new HashMap<>();
    Map<Layout, Object> eras = new HashMap<>();
    tables.forEach(
        (layout, live) -> {
          if (watched.putIfAbsent(layout.target(), layout) == null) {
            eras.put(layout, live.merged() ? catalog : live);
          }
        });
    Map<Layout, TargetDrift.Finding> found = new HashMap<>();
    for (DdlService shard : shards) {
      drifts
          .computeIfAbsent(shard, TargetDrift::new)
          .look(eras, copying)
          .forEach(found::putIfAbsent);
    }
    boolean same = feeds.committed().filter(now -> now.catalog() == catalog).isPresent();
    Map<Layout, TargetDrift.Finding> findings = new HashMap<>();
    tables.forEach(
        (layout, live) ->
            Optional.ofNullable(found.get(watched.get(layout.target())))
                .filter(it -> same || !live.merged())
                .ifPresent(it -> findings.put(layout, it)));
    return findings;
  }

  /** The targets that take rows, and that no DDL plan is about to change. */
  private static Map<Layout, TableState.Live> settled(Catalog catalog) {
    Set<TableId> planned = catalog.ddlPlan().sources();
    Map<Layout, TableState.Live> tables = new HashMap<>();
    for (TableState.Live live : catalog.live()) {
      if (!planned.contains(live.queue()) && !catalog.backlogs().hasPlans(live.queue())) {
        live.written().stream()
            .filter(layout -> layout.marker().exists())
            .forEach(layout -> tables.put(layout, live));
      }
    }
    return tables;
  }
}
