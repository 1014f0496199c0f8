package dev.baton.chaos.stack;

import dev.baton.chaos.process.Failure;
import java.util.List;
import java.util.Map;

/** The servers that a cluster needs, running on this machine until the stack is closed. */
public interface Stack extends AutoCloseable {
  /** Starts the stack that {@code BATON_STACK} names, or else the first that can run here. */
  static Stack start(Progress progress) {
    return start(progress, 1);
  }

  /** The same, with so many ZooKeepers if the stack is the native one. */
  static Stack start(Progress progress, int ensemble) {
    String choice = System.getenv().getOrDefault("BATON_STACK", "");
    if (!List.of("", "native", "docker").contains(choice)) {
      throw new Failure("BATON_STACK is '" + choice + "'. Set it to 'native' or 'docker'.");
    }
    List<String> missing = Downloads.missingTools();
    if (!choice.equals("docker") && missing.isEmpty()) {
      return NativeStack.start(progress, ensemble);
    }
    if (!choice.equals("native") && DockerStack.isAvailable()) {
      return DockerStack.start(progress);
    }
    String install = "Install " + String.join(", and ", missing);
    throw new Failure(
        switch (choice) {
          case "docker" -> "BATON_STACK is 'docker', but no Docker engine answers. Start one.";
          case "native" -> "The servers can't be fetched. " + install + ".";
          default -> "The servers can't be fetched. " + install + "; or start Docker.";
        });
  }

  MySql mysql();

  /** The members of the Keeper or ZooKeeper ensemble. */
  List<Server> keepers();

  /** The server behind each replica address. The native stack names its one server twice. */
  List<ClickHouse> replicas();

  /** What nodes need in their configuration besides addresses and passwords. */
  Map<String, String> settings();

  /** The engine clause of a table that holds the same rows on all replicas and drops repeats. */
  String deduplicatingEngine(String orderBy);

  /** The command that starts a {@code mysql} shell. */
  default String mysqlClient() {
    return "mysql";
  }

  /** The first replica, to read from. */
  default ClickHouse clickhouse() {
    return replicas().get(0);
  }

  /** Runs a statement once on each ClickHouse server. */
  default void onEveryReplica(String sql) {
    replicas().stream().distinct().forEach(replica -> replica.execute(sql));
  }

  /** Brings back every server that was stopped, killed or frozen. */
  default void heal() {
    keepers().forEach(Server::start);
    replicas().forEach(replica -> replica.server().start());
    mysql().server().start();
  }

  /** Empties a target on every replica, and waits for that. */
  default void truncate(String table) {
    clickhouse().execute("TRUNCATE TABLE " + table + " SYNC");
  }

  /** Removes a database from the source and from the target. */
  default void dropDatabase(String name) {
    mysql().execute("DROP DATABASE IF EXISTS " + MySql.quote(name));
    onEveryReplica("DROP DATABASE IF EXISTS " + ClickHouse.quote(name) + " SYNC");
  }

  @Override
  void close();
}
