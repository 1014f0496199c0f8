package dev.baton.coordinator.election;

/** Lets a follower test a leader that it has lost touch with. */
public interface Challenger {
  /**
   * Has the leader prove through Keeper that it is alive, or lose the seat. Call it again and again
   * while the suspicion lasts: challenges are spaced out here. Does not block, and does nothing
   * unless {@code leader} holds the seat.
   */
  void suspect(Member leader, Suspicion why);
}
