package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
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

  private final String connect;
  private final Supplier<Duration> clock;
  private View view;
  private Duration readAt;
  private boolean inTouch;
  private boolean warned;
  private String failure = "it does not answer";

  Contact(String connect, View initial, Supplier<Duration> clock) {
    this.connect = connect;
    this.clock = clock;
    view = initial;
    readAt = clock.get();
  }

  synchronized void read(View next) {
    if (!inTouch) {
      LOG.info("In touch with Keeper at {}", connect);
    }
    next.duplicates().stream()
        .filter(problem -> !view.duplicates().contains(problem))
        .forEach(problem -> LOG.warn("{}", problem));
    view = next;
    readAt = clock.get();
    inTouch = true;
    warned = false;
    failure = "it does not answer";
  }

  synchronized void failed(String why) {
    failure = why;
    if (!warned && (inTouch || overdue())) {
      LOG.warn("{}", Keeper.unreachable(connect, why));
      warned = true;
    }
    inTouch = false;
  }

  synchronized View view() {
    return view;
  }

  synchronized boolean current() {
    return inTouch && !overdue();
  }

  synchronized List<Problem> problems() {
    List<Problem> problems = new ArrayList<>(view.duplicates());
    if (overdue()) {
      problems.add(Keeper.unreachable(connect, failure));
    }
    return List.copyOf(problems);
  }

  private boolean overdue() {
    return clock.get().minus(readAt).compareTo(GRACE) > 0;
  }
}
