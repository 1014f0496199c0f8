package dev.baton.chaos.proxy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Faults for single requests to ClickHouse, at whichever replica address they arrive. A request
 * passes the traps in the order in which they were set.
 */
public final class Traps implements AutoCloseable {
  private static final int ALWAYS = Integer.MAX_VALUE;

  private final List<Trap> traps = new CopyOnWriteArrayList<>();

  /** Holds the next matching request before the server sees it. */
  public Hold holdRequest(Predicate<Request> matcher) {
    return set(new Hold(matcher, false));
  }

  /** Lets the server run the next matching request, and holds its answer. */
  public Hold holdAnswer(Predicate<Request> matcher) {
    return set(new Hold(matcher, true));
  }

  /** Lets the server run so many matching requests, and closes their connections unanswered. */
  public Trap dropAnswers(Predicate<Request> matcher, int times) {
    return set(
        new Trap(
            matcher,
            times,
            (request, next) -> {
              next.send(request);
              throw new IOException("Dropped");
            }));
  }

  /** Lets every matching request wait before the server sees it. */
  public Trap delay(Predicate<Request> matcher, Duration time) {
    return set(
        new Trap(
            matcher,
            ALWAYS,
            (request, next) -> {
              Uninterruptibles.sleepUninterruptibly(time);
              return next.send(request);
            }));
  }

  /** Answers every matching request with this ClickHouse error, in the server's stead. */
  public Trap fail(Predicate<Request> matcher, int code, String message) {
    return fail(matcher, ALWAYS, code, message);
  }

  /** The same, for only so many. */
  public Trap fail(Predicate<Request> matcher, int times, int code, String message) {
    return set(new Trap(matcher, times, (request, next) -> Answer.error(code, message)));
  }

  /** Answers every matching request with 200 and a page, as a balancer may for a lost server. */
  public Trap showPage(Predicate<Request> matcher) {
    return set(new Trap(matcher, ALWAYS, (request, next) -> Answer.page("<p>Back soon</p>")));
  }

  /** Edits the query parameters of every matching request. */
  public Trap rewrite(Predicate<Request> matcher, Consumer<Map<String, String>> edit) {
    return set(
        new Trap(matcher, ALWAYS, (request, next) -> next.send(request.withParameters(edit))));
  }

  /** Replaces a piece of SQL in every request that carries it in its body. */
  public Trap replace(String sql, String replacement) {
    return set(
        new Trap(
            Request.containing(sql),
            ALWAYS,
            (request, next) -> next.send(request.replacing(sql, replacement))));
  }

  /** Only records the matching requests. */
  public Trap watch(Predicate<Request> matcher) {
    return set(new Trap(matcher, ALWAYS, (request, next) -> next.send(request)));
  }

  /** Removes all traps, and drops what they hold. */
  @Override
  public void close() {
    traps.forEach(Trap::close);
    traps.clear();
  }

  Answer apply(Request request, Trap.Next server) throws IOException {
    List<Trap> set = List.copyOf(traps);
    Trap.Next chain = server;
    for (int i = set.size() - 1; i >= 0; i--) {
      Trap trap = set.get(i);
      Trap.Next rest = chain;
      chain = passing -> trap.apply(passing, rest);
    }
    return chain.send(request);
  }

  private <T extends Trap> T set(T trap) {
    traps.add(trap);
    return trap;
  }
}
