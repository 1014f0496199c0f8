package dev.baton.node.copy;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works off the running copies of the committed catalog, whenever this node leads. */
public final class Copier implements AutoCloseable {
  private static final Duration BUSY = Duration.ofMillis(20);
  private static final Duration IDLE = Duration.ofMillis(100);
  private static final int TOO_MANY_RESTARTS = 3;

  private final CopyTools tools;
  private final Workload workload;
  private final Bookkeeper bookkeeper;
  private final List<Thread> threads = new ArrayList<>();

  public Copier(Supplier<Optional<Term>> term, CopyTools tools) {
    this.tools = tools;
    this.workload = new Workload(term);
    this.bookkeeper = new Bookkeeper(workload, tools);
  }

  public void start() {
    Supplier<Duration> pause = () -> workload.isEmpty() ? IDLE : BUSY;
    threads.add(Threads.repeat("copy-log", pause, bookkeeper::round));
    threads.add(Threads.repeat("copy-end", pause, new Finisher(workload, tools)::round));
    for (int i = 0; i < tools.settings().threads(); i++) {
      threads.add(Threads.repeat("copy", () -> Duration.ZERO, this::read));
    }
  }

  /** Of the copies that have started. */
  public Map<TableId, CopyProgress> progress() {
    return workload.copies().stream()
        .collect(Collectors.toMap(copy -> copy.id.table(), TableCopy::progress));
  }

  public List<Problem> problems() {
    List<Problem> problems = new ArrayList<>();
    bookkeeper
        .trouble()
        .ifPresent(why -> problems.add(heldUp(null, "copies can't be begun or recorded", why)));
    for (TableCopy copy : workload.copies()) {
      copy.trouble()
          .ifPresent(why -> problems.add(heldUp(copy.id.table(), "its copy is held up", why)));
    }
    workload
        .restarts()
        .forEach(
            (table, times) -> {
              if (times >= TOO_MANY_RESTARTS) {
                problems.add(
                    new Problem(
                        Code.COPY_FAILING,
                        table,
                        "its copy has had to start again %d times in a row".formatted(times),
                        "Hold off schema changes, TRUNCATE and resync of this table until it is copied."));
              }
            });
    return problems;
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  private void read() throws InterruptedException {
    workload.awaitWork();
    try (Link link = new Link(tools.source())) {
      for (Optional<Workload.Job> job = workload.take(); job.isPresent(); job = workload.take()) {
        new RangeReader(job.get().copy(), job.get().range(), tools, link).run(workload.pace());
      }
    }
  }

  private static Problem heldUp(@Nullable TableId table, String what, Problem why) {
    return new Problem(
        Code.COPY_FAILING, table, what + ": " + why.message(), "Baton keeps trying.");
  }
}
