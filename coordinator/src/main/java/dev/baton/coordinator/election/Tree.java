package dev.baton.coordinator.election;

import dev.baton.coordinator.problem.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Where the election keeps its nodes: in {@link Keeper}, or in a {@link RowTree}. Nothing is tried
 * twice: after an {@link IOException} the caller reads again and decides anew. One thread calls it.
 */
interface Tree extends AutoCloseable {
  /**
   * A node's content and its metadata.
   *
   * @param session with which it ends; 0 if it is persistent
   * @param writtenMillis when it was last written, by the server's clock
   */
  record Node(Fields fields, int version, long session, long writtenMillis) {
    <T> Reading.Owned<T> holding(T value) {
      return new Reading.Owned<>(value, session);
    }
  }

  enum Mode {
    PERSISTENT,
    /** Persistent, and open to all even if there is a password. */
    SHARED,
    EPHEMERAL
  }

  sealed interface Op {}

  record Create(String path, Mode mode, Fields content) implements Op {}

  /** A {@code version} of -1 matches any. */
  record Update(String path, int version, Fields content) implements Op {}

  record Delete(String path) implements Op {}

  /** Begins to connect. */
  void start();

  /** Called before each round of reads. */
  void refresh() throws IOException;

  /** Differs between two calls if the link was lost or made in between. */
  int linkChanges();

  long session() throws IOException;

  Optional<Node> read(String path) throws IOException;

  /** Sorted; empty if {@code path} doesn't exist. */
  Optional<List<String>> children(String path) throws IOException;

  /** Applies all or none. False if another writer came first. */
  boolean write(List<Op> operations) throws IOException;

  /** Closes a node to all others, if there is a password. */
  void protect(String path) throws IOException;

  /** How often it must be read for a change to be noticed; zero if it tells of changes. */
  Duration pollInterval();

  /** What a failure means to the user. */
  Problem problem(IOException failure);

  /** Ends the session. May block, unless the thread is interrupted. */
  @Override
  void close();
}
