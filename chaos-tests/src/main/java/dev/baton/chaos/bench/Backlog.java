package dev.baton.chaos.bench;

import static dev.baton.chaos.terminal.Screen.count;

import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.terminal.Screen;

/**
 * A load that lies at the end of the binlog, where it can be read again and again.
 *
 * @param before the transactions that precede it
 * @param file the binlog file that it begins
 */
record Backlog(Load load, String before, String file) {
  static Backlog write(Load load, MySql mysql, Screen screen) {
    Backlog backlog = new Backlog(load, mysql.position(), mysql.rotateBinlog());
    load.write(mysql, done -> screen.live(count(done) + " changes written"));
    return backlog;
  }

  /** From the same start, once the rest of a larger load has followed. */
  Backlog upTo(Load whole) {
    return new Backlog(whole, before, file);
  }

  long changes() {
    return load.changes();
  }
}
