package dev.baton.chaos.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.SteadyWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** What {@code --keep} leaves running, and how to reach it. */
record Playground(Screen screen, Cluster cluster, SteadyWriter writer) {
  /** Never returns: Ctrl-C ends the JVM, and all that it started. */
  void stayOpen() {
    writer.start(Duration.ofSeconds(1));
    String config = shown(cluster.configFile());
    screen.step("Look around, from another terminal in this folder");
    hint("The cluster", "./baton status --watch --config " + config);
    hint("A planned change of leader", "./baton switchover --config " + config);
    hint(
        "MySQL, at " + cluster.stack().mysql().server().address(),
        cluster.stack().mysqlClient() + " --defaults-file=" + shown(mysqlLogin()) + " shop");
    hint(
        "ClickHouse, at " + cluster.stack().clickhouse().server().address().url(),
        "curl -K " + shown(clickhouseLogin()) + " -d 'SELECT count() FROM shop.orders FINAL'");
    screen.aside("The nodes, each with the status page");
    for (Node node : cluster.nodes()) {
      screen.line("  %s  pid %d  %s".formatted(node, node.pid(), node.http().url()));
    }
    screen.line("");
    screen.line("The shop gets a transaction each second. Ctrl-C stops and removes everything.");
    Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
  }

  private void hint(String what, String command) {
    screen.aside(what);
    screen.line("  " + command);
  }

  private Path mysqlLogin() {
    Address at = cluster.stack().mysql().server().address();
    return Folders.write(
        cluster.configFile().resolveSibling("mysql.cnf"),
        """
        [client]
        host=%s
        port=%d
        user=root
        password=%s
        get-server-public-key
        default-character-set=utf8mb4
        """
            .formatted(at.host(), at.port(), MySql.ROOT_PASSWORD));
  }

  private Path clickhouseLogin() {
    return Folders.write(
        cluster.configFile().resolveSibling("clickhouse.curl"),
        "silent\nurl = %s\nuser = %s:%s\n"
            .formatted(
                cluster.stack().clickhouse().server().address().url(),
                ClickHouse.ADMIN,
                ClickHouse.PASSWORD));
  }

  private static String shown(Path file) {
    Path here = Path.of("").toAbsolutePath();
    return (file.startsWith(here) ? here.relativize(file) : file).toString();
  }
}
