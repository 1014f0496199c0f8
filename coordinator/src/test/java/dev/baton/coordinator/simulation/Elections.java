package dev.baton.coordinator.simulation;

import dev.baton.coordinator.election.Election;

/** How the nodes of a run pick their leader. */
interface Elections {
  Election electionFor(Host host);

  /** Has the others doubt the holder of the seat, who may hear nothing for so many milliseconds. */
  void unseat(int deafFor);
}
