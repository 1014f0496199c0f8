package dev.baton.node.catalog;

/**
 * Tells whether shared targets may have forgotten the tokens of inserts that one source has yet to
 * repeat, because other sources have inserted so much meanwhile.
 */
public interface TokenWindow {
  /** For a source that has its targets to itself. */
  TokenWindow OWN =
      new TokenWindow() {
        @Override
        public void watch(CommittedState now) {}

        @Override
        public boolean mayHavePassed(CommittedState now) {
          return false;
        }

        @Override
        public boolean hasPassed(Backlog backlog) {
          return false;
        }
      };

  /** Called each second by a leader. */
  void watch(CommittedState now);

  /** For any pending batch or backlog. It asks ClickHouse. */
  boolean mayHavePassed(CommittedState now);

  /** For a backlog's range, as {@link #watch} last found. */
  boolean hasPassed(Backlog backlog);
}
