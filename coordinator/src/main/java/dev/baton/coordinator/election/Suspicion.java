package dev.baton.coordinator.election;

/** Why a follower doubts its leader. */
public enum Suspicion {
  /** The stream to it broke, as it does when a process dies. */
  GONE,
  /** The stream is open, but nothing comes, as when a process is frozen or cut off. */
  SILENT
}
