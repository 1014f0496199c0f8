package dev.baton.chaos.drill;

import dev.baton.chaos.process.Await;
import dev.baton.chaos.proxy.TcpProxy;
import dev.baton.chaos.stack.Server;
import dev.baton.chaos.terminal.Screen;

/** A source that goes away, and binlog links that break inside a transaction. */
final class MySqlFaults {
  private MySqlFaults() {}

  static void restart(Scene scene) {
    Server mysql = scene.stack().mysql().server();
    scene.fault("MySQL shuts down");
    mysql.stop();
    scene.awaitWaiting("SOURCE_UNREACHABLE");
    scene.repair("MySQL starts again");
    mysql.start();
  }

  static void linkCut(Scene scene) {
    TcpProxy link = stallInTransaction(scene);
    scene.fault("the link is cut");
    scene.requireFired(link.cut(), "a connection to cut");
    link.pass();
    scene.awaitFlow();
  }

  static void linkFrozen(Scene scene) {
    stallInTransaction(scene);
    scene.awaitFlow();
    scene.repair("the link delivers what it held");
  }

  /** Freezes the leader's link once a transaction's first batch has passed, but not its end. */
  private static TcpProxy stallInTransaction(Scene scene) {
    Bulk bulk = scene.rig().bulk();
    TcpProxy link = scene.leader().links().mysql();
    long before = bulk.seen();
    link.freezeAfter(Bulk.ROWS * Bulk.BINLOG_BYTES_PER_ROW * 85L / 100);
    bulk.change(0, Bulk.ROWS, 0);
    Await.until("the link to freeze", link::isFrozen);
    scene.fault("the binlog stalls inside a transaction of " + Screen.count(Bulk.ROWS) + " rows");
    Await.until("a part of the transaction", () -> bulk.seen() > before);
    scene.requireFired(bulk.seen() < before + Bulk.ROWS, "only a part of it in ClickHouse");
    return link;
  }
}
