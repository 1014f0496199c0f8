package dev.baton.coordinator.election;

import java.io.IOException;

/** One row that all nodes can read and swap. Its methods block, for a few seconds at most. */
public interface ElectionRow {
  /**
   * The row as it was at one moment.
   *
   * @param revision 0 if there is none
   * @param nowMillis that moment, by the server's clock
   */
  record Value(long revision, String text, long nowMillis) {}

  Value read() throws IOException;

  /**
   * Writes the next revision if the row still has this one, and gives the row as it is afterwards,
   * whoever wrote it. After a failure, the write may yet land.
   */
  Value swap(long revision, String text) throws IOException;
}
