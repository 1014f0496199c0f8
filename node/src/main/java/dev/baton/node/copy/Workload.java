package dev.baton.node.copy;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The copies that this node works on: those that run in the committed catalog, while it leads. */
final class Workload {
  /** Ranges come free without a signal, as when another reader has cut its own off one. */
  private static final long POLL_MILLIS = 5;

  /** A range that one reader has taken. */
  record Job(TableCopy copy, KeyRanges.Range range) {}

  private final Supplier<Optional<Term>> leadership;
  private final Map<TableId, TableCopy> copies = new LinkedHashMap<>();

  /** Small tables first, so that none waits for a large one. */
  private final SortedSet<TableCopy> unread =
      new TreeSet<>(
          Comparator.comparingLong((TableCopy copy) -> copy.estimate)
              .thenComparing(copy -> copy.id.table()));

  /** For each table, how many copies in a row were given up for another. */
  private final Map<TableId, Integer> restarts = new TreeMap<>();

  private @Nullable Catalog upToDateWith;
  private @Nullable Term term;
  private long backlog;
  private long busySince = System.nanoTime();

  Workload(Supplier<Optional<Term>> leadership) {
    this.leadership = leadership;
  }

  /** Drops the copies that are over, and gives the running ones that have yet to be added. */
  @SuppressWarnings("ReferenceEquality") // Comparing all tables is the cost to be spared.
  synchronized List<CopyId> refresh() {
    Term current = leadership.get().orElse(null);
    Catalog catalog =
        current == null ? null : current.committed().get().map(Committed::catalog).orElse(null);
    if (current == null || catalog == null || !current.equals(term)) {
      copies.clear();
      unread.clear();
      restarts.clear();
      upToDateWith = null;
      term = current;
    }
    if (current == null || catalog == null || catalog == upToDateWith) {
      return List.of();
    }
    dropOver(catalog);
    List<CopyId> fresh = new ArrayList<>();
    for (Entry.Live live : catalog.live()) {
      if (live.copy() instanceof Copy.Running running && !copies.containsKey(live.id())) {
        fresh.add(new CopyId(current, live.id(), running));
      }
    }
    upToDateWith = fresh.isEmpty() ? catalog : null;
    return fresh;
  }

  synchronized void add(List<TableCopy> fresh) {
    if (copies.isEmpty()) {
      backlog = 0;
      busySince = System.nanoTime();
    }
    for (TableCopy copy : fresh) {
      copies.put(copy.id.table(), copy);
      unread.add(copy);
      backlog += copy.estimate;
    }
    notifyAll();
  }

  /** Waits until there is something to read. */
  synchronized void awaitWork() throws InterruptedException {
    while (unread.isEmpty()) {
      wait();
    }
  }

  /** Waits for a range. Gives none once all copies are read. */
  synchronized Optional<Job> take() throws InterruptedException {
    while (!unread.isEmpty()) {
      for (Iterator<TableCopy> each = unread.iterator(); each.hasNext() && mayWrite(); ) {
        TableCopy copy = each.next();
        if (copy.isRead()) {
          each.remove();
        } else if (!copy.isResting() && copy.id.wanted().isPresent()) {
          Optional<KeyRanges.Range> range = copy.plan.take();
          if (range.isPresent()) {
            return Optional.of(new Job(copy, range.get()));
          }
        }
      }
      wait(mayWrite() ? POLL_MILLIS : 50 * POLL_MILLIS);
    }
    return Optional.empty();
  }

  synchronized List<TableCopy> copies() {
    return List.copyOf(copies.values());
  }

  synchronized boolean isEmpty() {
    return copies.isEmpty();
  }

  synchronized Map<TableId, Integer> restarts() {
    return new TreeMap<>(restarts);
  }

  synchronized Pace pace() {
    return new Pace(backlog, Duration.ofNanos(System.nanoTime() - busySince));
  }

  private boolean mayWrite() {
    return term != null && term.committed().get().filter(now -> !now.ledger().paused()).isPresent();
  }

  private void dropOver(Catalog catalog) {
    for (TableCopy copy : copies()) {
      if (!catalog.copying(copy.id.table(), copy.id.copy())) {
        copies.remove(copy.id.table());
        unread.remove(copy);
        restarts.merge(copy.id.table(), 1, Integer::sum);
      }
    }
    restarts
        .keySet()
        .removeIf(
            table ->
                !(catalog.tables().get(table) instanceof Entry.Live live)
                    || live.copy() instanceof Copy.None);
  }
}
