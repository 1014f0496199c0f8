package dev.baton.coordinator.election;

import dev.baton.coordinator.election.Reading.Owned;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's part in the election. Each step reads Keeper and makes the move that is due, so a lost
 * watch or a write of unknown outcome needs no handling of its own. One thread calls it.
 */
final class Reconciler {
  /** The longest time between two steps. */
  static final Duration TICK = Duration.ofSeconds(1);

  /** After a move, won or lost. A watch usually brings the next step sooner. */
  private static final Duration SOON = Duration.ofMillis(10);

  /** Longer than the two seconds that ZooKeeper's client may sleep between attempts. */
  private static final Duration HEAD_START = Duration.ofSeconds(3);

  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

  private final Run run;
  private final Tree tree;
  private final Board board;
  private final Registry registry;
  private final Tenure tenure;
  private final Patience patience;
  private final Prosecutor prosecutor;
  private final Supplier<Duration> clock;

  private boolean entered;
  private int link;
  private int misses;
  private long seatSession;
  private int vacantTerm = -1;
  private Duration vacantSince = Duration.ZERO;
  private Duration headStartEnds = Duration.ZERO;

  Reconciler(
      Tree tree,
      String cluster,
      Run run,
      Tenure tenure,
      Doubt doubt,
      Liveness liveness,
      Duration sessionTimeout,
      Supplier<Duration> clock) {
    this.tree = tree;
    this.run = run;
    this.tenure = tenure;
    this.clock = clock;
    board = new Board(tree, cluster);
    registry = new Registry(tree, board, liveness, clock);
    patience = new Patience(sessionTimeout, tree.pollInterval().multipliedBy(2));
    prosecutor = new Prosecutor(board, doubt, patience, clock);
  }

  /** Returns how soon the next step is due, if nothing changes before. */
  Duration step(Member member, Consumer<Reading> publish) throws IOException {
    tree.refresh();
    int linkBefore = tree.linkChanges();
    long session = tree.session();
    Optional<List<Challenge>> challenges = board.challenges();
    answer(challenges.orElse(List.of()));
    Optional<Reading> read = board.read();
    if (challenges.isEmpty() || read.isEmpty()) {
      board.layOut();
      return SOON;
    }
    if (linkBefore != tree.linkChanges() || session != tree.session()) {
      return SOON;
    }
    if (!entered && !tenure.standing()) {
      // Its API doesn't listen yet, so as a member it would be taken for down.
      publish.accept(read.get());
      return TICK;
    }
    noteLink(linkBefore);

    Reading reading = read.get();
    Presence self = new Presence(run, member, misses);
    // A new session writes before it trusts a reading: its server may lag until then.
    if (!present(reading, self, session)) {
      return SOON;
    }
    publish.accept(reading);
    if (patience.observe(reading.presences(), clock.get())) {
      LOG.warn("Live leaders keep missing challenges: deadlines are now {}x", patience.factor());
    }
    prosecutor.withdraw(reading, challenges.get(), run);
    Duration next = contend(reading, challenges.get(), self, session);
    // The registry must not hold up a change of leader.
    if (!next.equals(SOON)) {
      registry.update(reading, member);
    }
    return next;
  }

  /** The last step: frees the seat, if it is this node's, and leaves the registry. */
  void retire(NodeId self) throws IOException {
    tree.refresh();
    Optional<Reading> reading = board.read();
    Optional<Handover> note = tenure.resignation();
    if (reading.isPresent() && note.isPresent()) {
      resign(reading.get(), note.get());
    }
    if (entered) {
      registry.remove(self);
    }
  }

  private void answer(List<Challenge> challenges) throws IOException {
    for (Challenge challenge : challenges) {
      if (challenge.holder().equals(run) && !tenure.silent(clock.get())) {
        board.remove(challenge);
      }
    }
  }

  /** What cut this node off from Keeper may have cut the holder off too, and may still. */
  private void noteLink(int current) {
    if (entered && current != link) {
      prosecutor.abandon();
      headStartEnds = clock.get().plus(HEAD_START);
    }
    link = current;
  }

  /** Returns whether Keeper shows {@code self} as it is. If not, writes it. */
  private boolean present(Reading reading, Presence self, long session) throws IOException {
    Optional<Owned<Presence>> entry = reading.entry(run);
    entered |= entry.isPresent();
    if (entry.isEmpty()) {
      // Only a newcomer removes its namesakes, so two live ones don't fight.
      List<Run> namesakes =
          reading.presences().stream()
              .filter(other -> !entered && other.id().equals(self.id()))
              .map(Presence::run)
              .toList();
      entered |= enter(self, namesakes);
    } else if (entry.get().session() != session) {
      enter(self, List.of(run));
    } else if (!entry.get().value().equals(self)) {
      board.update(self);
    } else {
      return true;
    }
    return false;
  }

  private boolean enter(Presence self, List<Run> stale) throws IOException {
    // Even beside a running cluster: an earlier release lays out no registry.
    board.layOut();
    board.protect();
    return board.enter(self, stale, registry.registering(self.member()));
  }

  private Duration contend(Reading reading, List<Challenge> challenges, Presence self, long session)
      throws IOException {
    Optional<Handover> note = tenure.resignation();
    if (note.isPresent()) {
      resign(reading, note.get());
      return SOON;
    }
    Optional<Claim> latest = reading.seat().map(Owned::value).or(() -> reading.term().last());
    if (latest.isPresent() && !latest.get().run().equals(run) && depose(latest.get(), session)) {
      return SOON;
    }
    if (!tenure.standing() || tenure.silent(clock.get())) {
      return TICK;
    }
    if (reading.seat().isEmpty()) {
      return fill(reading, self);
    }
    Owned<Claim> seat = reading.seat().get();
    if (seat.value().run().equals(run)) {
      return hold(reading, seat, session);
    }
    Duration headStart = headStartEnds.minus(clock.get());
    return headStart.isNegative()
        ? prosecutor.pursue(reading, challenges, seat.value(), self)
        : headStart;
  }

  private void resign(Reading reading, Handover note) throws IOException {
    Optional<Claim> mine = reading.term().last().filter(last -> last.run().equals(run));
    if (mine.isEmpty() || reading.term().handover().isPresent()) {
      tenure.resigned();
    } else if (board.leave(reading, mine.get(), note)) {
      LOG.info("Resigned: {}", note.why());
      tenure.resigned();
    }
  }

  private boolean depose(Claim successor, long session) {
    if (!tenure.unseated(successor.id() + " took over: " + successor.why())) {
      return false;
    }
    LOG.warn("Lost the election to {}: {}", successor.id(), successor.why());
    // While its session lasts, only a challenge takes the seat from a holder.
    if (session == seatSession) {
      misses++;
    }
    return true;
  }

  private Duration hold(Reading reading, Owned<Claim> seat, long session) throws IOException {
    if (seat.session() != session) {
      board.take(reading, seat.value());
      return SOON;
    }
    seatSession = session;
    if (tenure.seated(seat.value().why())) {
      LOG.info("Won the election: {}", seat.value().why());
    }
    return TICK;
  }

  private Duration fill(Reading reading, Presence self) throws IOException {
    Duration now = clock.get();
    if (vacantTerm != reading.term().version()) {
      vacantTerm = reading.term().version();
      vacantSince = now;
    }
    if (!tenure.holding()) {
      Duration turn = vacantSince.plus(Precedence.beforeTaking(reading, self));
      if (reading.term().handover().isEmpty() && headStartEnds.compareTo(turn) > 0) {
        turn = headStartEnds;
      }
      if (turn.compareTo(now) > 0) {
        return turn.minus(now);
      }
    }
    board.take(reading, new Claim(run, self.id(), Precedence.reason(reading)));
    return SOON;
  }
}
