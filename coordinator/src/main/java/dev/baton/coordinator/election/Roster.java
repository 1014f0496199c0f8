package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
import java.util.List;
import java.util.Optional;

/** The live nodes, as last seen. No method blocks, and any thread may call. */
public interface Roster {
  /** Sorted by id. */
  List<Member> members();

  /** The node that holds the election's seat. */
  Optional<Member> seated();

  /** Whether {@link #members} is being kept up to date. If not, it is only the last known. */
  boolean current();

  /** Tells the others whether this node could lead. An able node gets an empty seat first. */
  void setAble(boolean able);

  /** What is wrong with the election: Keeper out of reach, or two live nodes with one id. */
  List<Problem> problems();
}
