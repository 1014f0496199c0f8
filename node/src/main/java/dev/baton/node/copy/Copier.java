package dev.baton.node.copy;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.Copy;
import dev.baton.node.catalog.Entry;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Works off the running copies of the committed catalog, whenever this node leads. */
public final class Copier implements AutoCloseable {
  private static final Duration IDLE = Duration.ofMillis(100);

  private final Supplier<Optional<Term>> term;
  private final CopyTools tools;
  private final List<Thread> threads = new ArrayList<>();
  private Map<CopyId, TableCopy> copies = new LinkedHashMap<>();

  public Copier(Supplier<Optional<Term>> term, CopyTools tools) {
    this.term = term;
    this.tools = tools;
  }

  public void start() {
    for (int i = 0; i < tools.settings().threads(); i++) {
      Link link = new Link(tools.source());
      threads.add(Threads.repeat("copy", () -> IDLE, () -> work(link)));
    }
  }

  public synchronized List<Problem> problems() {
    return copies.values().stream().flatMap(copy -> copy.problem().stream()).toList();
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  private void work(Link link) throws InterruptedException {
    try (link) {
      for (TableCopy copy = next(); copy != null; copy = next()) {
        copy.step(link);
      }
    }
  }

  /** The copies are taken in order, so that tables finish one after another. */
  private synchronized @Nullable TableCopy next() {
    Map<CopyId, TableCopy> wanted = new LinkedHashMap<>();
    Term current = term.get().orElse(null);
    Committed committed = current == null ? null : current.committed().get().orElse(null);
    if (current != null && committed != null && !committed.ledger().paused()) {
      for (Entry.Live live : committed.catalog().live()) {
        if (live.copy() instanceof Copy.Running running) {
          CopyId id = new CopyId(current, live.id(), running);
          TableCopy known = copies.get(id);
          wanted.put(id, known == null ? new TableCopy(id, live, tools) : known);
        }
      }
    }
    copies = wanted;
    return wanted.values().stream().filter(TableCopy::isReady).findFirst().orElse(null);
  }
}
