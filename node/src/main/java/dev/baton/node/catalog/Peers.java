package dev.baton.node.catalog;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Shards;
import dev.baton.node.targets.DdlPlan;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Sharing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The committed catalogs of a cluster's sources, as one of them sees the others. Sources take turns
 * to plan, and each plans against the targets as all earlier plans will leave them.
 */
public final class Peers {
  /** Of a source that shares no targets. */
  public static final Peers NONE = new Peers("", 0, Map.of());

  /** Later than any block that is spooled when a plan is committed. */
  private static final Version LAST = new Version(Long.MAX_VALUE - 1);

  /** A plan that another source has yet to finish. */
  public record Pending(Catalog catalog, DdlPlan plan) {}

  private final String self;
  private final long turn;
  private final Map<String, Catalog> catalogs;
  private final Supplier<Map<String, Backlogs>> queues;
  private final Supplier<ListMultimap<TableId, Writer>> writers;

  private record Writer(String source, TableState.Live table) {}

  /**
   * @param turn the last that these catalogs are known to include
   * @param catalogs by source
   */
  public Peers(String self, long turn, Map<String, Catalog> catalogs) {
    this.self = self;
    this.turn = turn;
    this.catalogs = ImmutableSortedMap.copyOf(catalogs);
    this.queues =
        Suppliers.memoize(
            () -> ImmutableMap.copyOf(Maps.transformValues(this.catalogs, it -> it.queue(LAST))));
    this.writers = Suppliers.memoize(this::index);
  }

  private Peers(String self, Peers all) {
    this.self = self;
    this.turn = all.turn;
    this.catalogs = all.catalogs;
    this.queues = all.queues;
    this.writers = all.writers;
  }

  /** The same, as another source sees it. */
  public Peers seenBy(String source) {
    return new Peers(source, this);
  }

  public long turn() {
    return turn;
  }

  /** Whether the others take this source into account. */
  public boolean knowsSelf() {
    return self.isEmpty() || catalogs.containsKey(self);
  }

  /** Whether any source, this one too, has a plan to finish. */
  public boolean hasPlans() {
    return queues.get().values().stream().anyMatch(queue -> !queue.plans().isEmpty());
  }

  /** The latest that any source has taken up. All others take them up before they plan. */
  public Shards shards() {
    return catalogs.values().stream()
        .map(it -> it.capture().shards())
        .max(Comparator.comparingInt(Shards::change))
        .orElse(Shards.NONE);
  }

  /** Whether no source has started. */
  public boolean isEmpty() {
    return catalogs.isEmpty();
  }

  public Collection<Catalog> catalogs() {
    return catalogs.values();
  }

  /** The tables that take rows, of all sources. */
  public Set<TableId> targets() {
    return catalogs.values().stream()
        .flatMap(it -> it.targets().stream())
        .collect(Collectors.toSet());
  }

  /** In the order of their turns. */
  public List<Pending> pending() {
    List<Pending> pending = new ArrayList<>();
    catalogs.forEach(
        (source, catalog) -> {
          if (!source.equals(self)) {
            queue(source).plans().forEach(it -> pending.add(new Pending(catalog, it.plan())));
          }
        });
    pending.sort(Comparator.comparingLong(it -> it.plan().turn()));
    return pending;
  }

  /** For the planner of this source, whose tables have that prefix. */
  public Sharing sharing(String prefix) {
    return prefix.isEmpty()
        ? Sharing.NONE
        : new Sharing(
            prefix,
            turn + 1,
            pending().stream().map(Pending::plan).toList(),
            name ->
                others(name)
                    .flatMap(it -> it.table().layouts().stream())
                    .filter(it -> it.target().equals(name))
                    .map(Layout::marker)
                    .findFirst());
  }

  /** The other sources' live tables that are written to a target. */
  public List<TableState.Live> writers(TableId target) {
    return others(target).map(Writer::table).toList();
  }

  /**
   * The source that a plan of this one must wait for: one that has an earlier plan for the same
   * targets, or that may still insert into a target which the plan reshapes.
   */
  public Optional<String> awaitedBy(DdlPlan plan) {
    if (plan.turn() == 0) {
      return Optional.empty();
    } else if (turn < plan.turn() - 1) {
      return Optional.of("that planned last");
    }
    Set<TableId> own = plan.sources();
    for (String source : catalogs.keySet()) {
      if (!source.equals(self)
          && own.stream()
              .anyMatch(
                  it ->
                      first(source, it)
                          .filter(other -> other.plan().turn() < plan.turn())
                          .isPresent())) {
        return Optional.of(source);
      }
    }
    return plan.reshaped().stream()
        .flatMap(
            queue ->
                others(queue)
                    .map(Writer::source)
                    .distinct()
                    .filter(source -> !hasStopped(source, queue)))
        .findFirst();
  }

  /** Its rows wait behind a plan, and it has none from before that in the spool. */
  private boolean hasStopped(String source, TableId queue) {
    return first(source, queue)
        .filter(plan -> !queue(source).blocking(plan).contains(queue))
        .isPresent();
  }

  private Optional<DeferredPlan> first(String source, TableId queue) {
    Backlogs work = queue(source);
    return work.hasPlans(queue)
        ? work.plans().stream().filter(it -> it.plan().sources().contains(queue)).findFirst()
        : Optional.empty();
  }

  private Backlogs queue(String source) {
    return queues.get().getOrDefault(source, Backlogs.NONE);
  }

  private Stream<Writer> others(TableId name) {
    return writers.get().get(name).stream().filter(it -> !it.source().equals(self));
  }

  /** By target, view and queue. */
  private ListMultimap<TableId, Writer> index() {
    ImmutableListMultimap.Builder<TableId, Writer> index = ImmutableListMultimap.builder();
    catalogs.forEach(
        (source, catalog) -> {
          for (TableState.Live live : catalog.live()) {
            Writer writer = new Writer(source, live);
            index.put(live.queue(), writer);
            live.layouts().forEach(layout -> index.put(layout.target(), writer));
          }
        });
    return index.build();
  }
}
