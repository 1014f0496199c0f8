package dev.baton.node.batch;

/** The binlog no longer gives what an earlier leader, or an earlier connection, made of it. */
final class Diverged extends RuntimeException {
  private static final long serialVersionUID = 1;

  Diverged(String why) {
    super(why);
  }
}
