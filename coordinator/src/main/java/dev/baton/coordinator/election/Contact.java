package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last reading of Keeper, and how far it can be trusted. Logs each change once. */
final class Contact {
  /** Several ticks, and enough to connect or to move to another server. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private static final Logger LOG = LoggerFactory.getLogger(Contact.class);

  private final Tree tree;
  private final Supplier<Duration> clock;
  private Reading reading;
  private Duration readAt;
  private boolean inTouch;
  private boolean warned;
  private Problem failure;

  Contact(Tree tree, Reading initial, Supplier<Duration> clock) {
    this.tree = tree;
    this.clock = clock;
    reading = initial;
    failure = silence();
    readAt = clock.get();
  }

  synchronized void read(Reading next) {
    if (!inTouch) {
      LOG.info("In touch with {}", tree);
    }
    next.duplicates().stream()
        .filter(problem -> !reading.duplicates().contains(problem))
        .forEach(problem -> LOG.warn("{}", problem));
    reading = next;
    readAt = clock.get();
    inTouch = true;
    warned = false;
    failure = silence();
  }

  void failed(IOException why) {
    Problem problem = tree.problem(why);
    // The stream needs no Keeper, so even a refusal is only a notice here.
    failed(Problem.of(Code.KEEPER_UNREACHABLE, problem.message(), problem.fix()));
  }

  private synchronized void failed(Problem why) {
    failure = why;
    if (inTouch || overdue()) {
      warnOnce();
    }
  }

  private void warnOnce() {
    if (!warned) {
      LOG.warn("{}", failure);
    }
    warned = true;
    inTouch = false;
  }

  synchronized Reading reading() {
    return reading;
  }

  synchronized boolean current() {
    return inTouch && !overdue();
  }

  synchronized List<Problem> problems() {
    List<Problem> problems = new ArrayList<>(reading.duplicates());
    if (overdue()) {
      // The election's thread may be stuck in a request, with no failure to report yet.
      warnOnce();
      problems.add(failure);
    }
    return List.copyOf(problems);
  }

  private Problem silence() {
    return tree.problem(
        new IOException("this node has not heard from it for over " + GRACE.toSeconds() + " s"));
  }

  private boolean overdue() {
    return clock.get().minus(readAt).compareTo(GRACE) > 0;
  }
}
