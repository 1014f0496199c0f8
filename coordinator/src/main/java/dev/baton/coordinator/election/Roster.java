package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
import java.util.List;
import java.util.Optional;

/** The cluster's nodes, as last seen. No method blocks, and any thread may call. */
public interface Roster {
  /** Those with a session, which outlasts a killed node by seconds. Sorted by id. */
  List<Member> members();

  /** The members, and the nodes that went down in the last hour, sorted by id. */
  List<KnownNode> nodes();

  /** Whether one member has ever heard from another. */
  boolean hasHadFollowers();

  /** Tells of each heartbeat of another member, and of a lack of them. */
  void setAnswering(NodeId id, boolean answering);

  /** The node that holds the election's seat. */
  Optional<Member> seated();

  /** Whether {@link #members} is being kept up to date. If not, it is only the last known. */
  boolean current();

  /** Tells the others whether this node could lead. An able node gets an empty seat first. */
  void setAble(boolean able);

  /** What is wrong with the election: Keeper out of reach, or two live nodes with one id. */
  List<Problem> problems();
}
