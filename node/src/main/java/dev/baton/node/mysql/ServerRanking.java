package dev.baton.node.mysql;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Address;
import dev.baton.node.mysql.MySqlSource.Choice;
import dev.baton.node.mysql.ServerState.Role;
import dev.baton.node.source.SourcePosition;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells which server to read, from what they answered.
 *
 * @param needed the transactions that it must have
 * @param failures why the other servers gave no answer
 */
record ServerRanking(List<Choice> answers, SourcePosition needed, List<Problem> failures) {
  /** A server that gets nothing for this long, while another does, has been replaced. */
  private static final long QUIET_NANOS = Duration.ofSeconds(10).toNanos();

  /** Empty if none has all that is needed, or only one that new transactions don't reach. */
  Optional<Choice> best() {
    Choice first = ranked().stream().filter(this::hasNeeded).findFirst().orElse(null);
    if (first == null) {
      return Optional.empty();
    }
    Choice successor = successorOf(first).orElse(null);
    if (successor == null) {
      return Optional.of(first);
    }
    return Optional.of(successor).filter(it -> hasNeeded(it) && !isDoubtful(first, it));
  }

  /** The best server; or else it throws why there is none. */
  Choice require() {
    return best().orElseThrow(this::whyNone);
  }

  /** The same, among the servers that have the binlog of all but {@code complete}. */
  Choice requireStreamable(SourcePosition complete) {
    Choice best = require();
    // One that lacks what the best has purged will never get it.
    Choice chosen =
        Stream.concat(Stream.of(best), ranked().stream())
            .filter(it -> hasNeeded(it) && complete.includes(it.state().purged()))
            .filter(it -> it.state().executed().includes(best.state().purged()))
            .filter(
                it ->
                    it.equals(best)
                        || !complete.includes(it.state().executed())
                        || it.state().role() == Role.REPLICA)
            .findFirst()
            .orElseThrow(
                () ->
                    MySqlSource.purged(
                        best.server(), best.state().purged().minus(complete).brief()));
    SourcePosition errant = errant(chosen);
    // Once they are applied, the primary could never be read again.
    if (errant.count() > 0 && chosen.state().readOnly() && !failures.isEmpty()) {
      throw new ProblemException(
          Code.SOURCE_UNREACHABLE,
          "%s; and the replica at %s has the errant transactions %s"
              .formatted(failures.get(0).message(), chosen.server().address(), errant.brief()),
          "Baton waits until the other server is back, or this one is promoted.");
    }
    return chosen;
  }

  /** Whether some of what is needed is gone for good with a server that was replaced. */
  boolean lacks() {
    return best().isEmpty() && answers.stream().anyMatch(it -> !hasNeeded(it) && !mayCatchUp(it));
  }

  /** The best first. Of equals, the one that is named first. */
  private List<Choice> ranked() {
    Comparator<Choice> preference =
        Comparator.comparing((Choice it) -> it.state().role().rank())
            .thenComparing(it -> errant(it).count() == 0)
            .thenComparing(
                (one, other) ->
                    one.state().role() == Role.PRIMARY
                        ? Long.signum(one.advance().nanos() - other.advance().nanos())
                        : 0)
            .thenComparing(it -> ((GtidSet) it.state().executed()).withoutOffsets().count())
            .thenComparing(it -> it.state().role());
    return answers.stream().sorted(preference.reversed()).toList();
  }

  /** What was written on a server that is set up to replicate, and that nobody else has. */
  private SourcePosition errant(Choice server) {
    Role role = server.state().role();
    if (role == Role.PRIMARY || role == Role.READ_ONLY) {
      return new GtidSet();
    }
    SourcePosition errant = own(server).withoutOffsets().minus(needed);
    for (Choice other : answers) {
      if (!other.equals(server)) {
        errant = errant.minus(other.state().executed());
      }
    }
    return errant;
  }

  /** The server that gets the new transactions instead of this one. */
  private Optional<Choice> successorOf(Choice server) {
    return ranked().stream().filter(other -> succeeds(other, server)).findFirst();
  }

  private boolean succeeds(Choice other, Choice server) {
    ServerState state = server.state();
    if (state.role().rank() < Role.REPLICA.rank() && other.state().role() == Role.PRIMARY) {
      return !state.executed().includes(comparable(other.state().executed(), other, server));
    }
    long since = server.advance().nanos();
    if (state.nanos() - since <= QUIET_NANOS || other.advance().nanos() - since <= 0) {
      return false;
    }
    GtidSet news = comparable(other.advance().gained(), other, server).minus(state.executed());
    if (other.state().primary()) {
      return news.count() > 0;
    }
    // A replica may answer after its source, or run ahead of its sibling for a moment.
    return news.minus(own(other)).minus(news.from(state.uuid())).count() > 0
        && (state.role() != Role.REPLICA || errant(other).count() == 0);
  }

  /**
   * No server has another's offsets. They only show that one takes writes which a server that
   * doesn't replicate can't get.
   */
  private static GtidSet comparable(SourcePosition transactions, Choice of, Choice with) {
    return of.state().gtids() || with.state().role() == Role.REPLICA
        ? ((GtidSet) transactions).withoutOffsets()
        : (GtidSet) transactions;
  }

  /** Writes on a stopped replica may be errant ones, or those that follow its promotion. */
  private static boolean isDoubtful(Choice server, Choice successor) {
    return server.state().role() == Role.PRIMARY && successor.state().role() == Role.DETACHED;
  }

  /** A replica may yet catch up; a primary never will. */
  private ProblemException whyNone() {
    Optional<Choice> deadEnd = ranked().stream().filter(this::hasNeeded).findFirst();
    Choice behind =
        deadEnd
            .flatMap(this::successorOf)
            .or(() -> ranked().stream().filter(it -> it.state().primary()).findFirst())
            .or(() -> ranked().stream().filter(it -> failures.isEmpty()).findFirst())
            .orElse(null);
    if (behind == null) {
      return new ProblemException(failures.get(0));
    }
    Address address = behind.server().address();
    if (hasNeeded(behind)) {
      return new ProblemException(
          Code.SOURCE_MISCONFIGURED,
          "MySQL at %s is a stopped replica that gets writes, while the primary at %s gets none"
              .formatted(address, deadEnd.orElseThrow().server().address()),
          "Set read_only on the one that is not the primary, or take it out of database.hostname.");
    }
    String message =
        "MySQL at %s lacks %s, which Baton has applied"
            .formatted(address, needed.minus(behind.state().executed()).brief());
    if (mayCatchUp(behind) || behind.state().hasLogged(needed)) {
      return new ProblemException(
          Code.SOURCE_UNREACHABLE, message, "Baton waits for this server to catch up.");
    }
    return MySqlSource.lacking(
        message
            + deadEnd
                .map(it -> ", and its new transactions don't reach " + it.server().address())
                .orElse(""));
  }

  /** Offsets belong to one server, which is waited for if it is down. */
  private boolean mayCatchUp(Choice server) {
    return !server.state().primary() && (!((GtidSet) needed).hasOffsets() || !failures.isEmpty());
  }

  private boolean hasNeeded(Choice server) {
    return server.state().executed().includes(needed);
  }

  private static GtidSet own(Choice server) {
    return ((GtidSet) server.state().executed()).from(server.state().uuid());
  }
}
