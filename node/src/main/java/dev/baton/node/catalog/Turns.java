package dev.baton.node.catalog;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Orders the amendments of sources that share targets. A method that fails throws a {@link
 * ProblemException}.
 */
public interface Turns {
  /** For a source that has its targets to itself. */
  Turns ALONE =
      new Turns() {
        @Override
        public Peers latest() {
          return Peers.NONE;
        }

        @Override
        public Peers read() {
          return Peers.NONE;
        }

        @Override
        public Optional<Catalog> unnamed() {
          return Optional.empty();
        }

        @Override
        public boolean isOwed(Ledger ledger) {
          return false;
        }

        @Override
        public void take(Peers seen, Ledger ledger) {}
      };

  /** Another source has planned since this one looked, so this one plans again. */
  final class Missed extends ProblemException {
    private static final long serialVersionUID = 1;

    private final int sources;

    public Missed(int sources) {
      super(
          Code.SCHEMA_CHANGE_WAITING,
          "other sources change their targets each time before this one has planned its own change",
          "Baton keeps trying. To let it through, run \"baton pause --source NAME\" on the others for a moment.");
      this.sources = sources;
    }

    /** Keeps the sources that missed a turn from all planning again at once. */
    public void pause() throws InterruptedException {
      Thread.sleep(ThreadLocalRandom.current().nextLong(20, 100L * Math.max(2, sources)));
    }
  }

  /** As last read. It does not block. */
  Peers latest();

  Peers read();

  /** The last catalog of the source that the cluster had before its sources had names. */
  Optional<Catalog> unnamed();

  /**
   * Whether this source took the last turn and has made no amendment since, for which the others
   * wait.
   */
  boolean isOwed(Ledger ledger);

  /**
   * Takes the turn after {@code seen}'s, for the amendment that follows {@code ledger}. Throws
   * {@link Missed} if that turn is taken.
   */
  void take(Peers seen, Ledger ledger);
}
