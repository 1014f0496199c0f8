package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Failure;
import java.util.List;
import java.util.Map;

/** The servers that a cluster needs, running on this machine until the stack is closed. */
public interface Stack extends AutoCloseable {
  /** What a stack of the layout {@link Layout#ONE_SERVER} can't show, and how to get a full one. */
  String WITHOUT_REPLICAS =
      "This is one embedded ClickHouse behind two addresses, so replication, quorums and load"
          + " balancers are left out. For three replicas, put the clickhouse program on the PATH,"
          + " name it in BATON_CLICKHOUSE, or start Docker.";

  /**
   * The engine clause of a table that drops repeats. {@link #execute} makes it a replicated one.
   */
  static String deduplicatingEngine(String orderBy) {
    return "MergeTree ORDER BY "
        + orderBy
        + " SETTINGS non_replicated_deduplication_window = 10000";
  }

  /** Starts the stack that {@code BATON_STACK} names, or else the best that can run here. */
  static Stack start(Progress progress) {
    return start(progress, 1);
  }

  /** The same, with so many ZooKeepers if the stack is the native one. */
  static Stack start(Progress progress, int ensemble) {
    String choice = System.getenv().getOrDefault("BATON_STACK", "");
    if (!List.of("", "native", "replicas", "embedded", "docker").contains(choice)) {
      throw new Failure(
          "BATON_STACK is '" + choice + "'. Set it to native, replicas, embedded or docker.");
    }
    boolean replicas = !choice.equals("embedded") && NativeStack.hasReplicas();
    List<String> missing = Downloads.missingTools(!replicas);
    if (choice.equals("replicas") && !replicas) {
      throw new Failure(
          "BATON_STACK is 'replicas', but there is no clickhouse program. Put it on the PATH, or name it in BATON_CLICKHOUSE.");
    }
    if (choice.equals("docker") || (choice.isEmpty() && !(replicas && missing.isEmpty()))) {
      if (DockerStack.isAvailable()) {
        return DockerStack.start(progress);
      }
      if (!choice.isEmpty()) {
        throw new Failure("BATON_STACK is 'docker', but no Docker engine answers. Start one.");
      }
    }
    if (!missing.isEmpty()) {
      throw new Failure(
          "The servers can't be fetched. Install %s%s."
              .formatted(
                  String.join(", and ", missing), choice.isEmpty() ? "; or start Docker" : ""));
    }
    if (!replicas) {
      progress.report(WITHOUT_REPLICAS);
    }
    return NativeStack.start(progress, ensemble, replicas ? Layout.URLS : Layout.ONE_SERVER);
  }

  MySql mysql();

  /** The members of the Keeper or ZooKeeper ensemble. */
  List<Server> keepers();

  /** Each ClickHouse server. */
  List<ClickHouse> replicas();

  Layout layout();

  /** What nodes need in their configuration besides addresses and passwords. */
  Map<String, String> settings();

  /** The addresses of ClickHouse that nodes are given. */
  default List<Address> addresses() {
    return replicas().stream().map(replica -> replica.server().address()).toList();
  }

  default boolean replicates() {
    return layout() != Layout.ONE_SERVER;
  }

  /** The command that starts a {@code mysql} shell. */
  default String mysqlClient() {
    return "mysql";
  }

  /** The first replica that is up, to read from. */
  default ClickHouse clickhouse() {
    return replicas().stream()
        .filter(it -> it.server().isUp())
        .findFirst()
        .orElse(replicas().get(0));
  }

  /** Runs a statement as it is on each ClickHouse server. */
  default void onEveryReplica(String sql) {
    replicas().forEach(replica -> replica.execute(sql));
  }

  /**
   * Runs a statement that is written for one server so that it holds on all: with a replicated
   * engine, and on each replica unless it reaches them by itself.
   */
  default void execute(String sql) {
    new Administrator(this).execute(sql);
  }

  /** The name of the table that holds a server's rows of this one. */
  default String local(String table) {
    return layout() == Layout.SHARDS ? table + "__local" : table;
  }

  /**
   * Creates a table, given as database.table. On shards that is a local one, and a Distributed one
   * over it.
   */
  default void createOnShards(String table, String definition) {
    execute("CREATE TABLE %s %s".formatted(local(table), definition));
    if (layout() == Layout.SHARDS) {
      onEveryReplica(
          "CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s)"
              .formatted(table, local(table), ReplicaSet.CLUSTER, local(table).replace('.', ',')));
    }
  }

  /** Creates the database of some targets, if the layout has its owner do that. */
  default void prepareDatabase(String name) {
    if (layout().replicatesDatabases()) {
      execute("CREATE DATABASE " + name);
    }
  }

  /** Brings back every server that was stopped, killed or frozen. */
  default void heal() {
    keepers().forEach(Server::start);
    replicas().forEach(replica -> replica.server().start());
    replicas().forEach(ClickHouse::awaitWritable);
    mysql().server().start();
  }

  /** Empties a target on every replica, and waits for that. */
  default void truncate(String table) {
    clickhouse().execute("TRUNCATE TABLE " + table + " SYNC SETTINGS alter_sync = 2");
  }

  /** Removes a database from the source and from the target. */
  default void dropDatabase(String name) {
    mysql().execute("DROP DATABASE IF EXISTS " + MySql.quote(name));
    onEveryReplica(
        "DROP DATABASE IF EXISTS "
            + ClickHouse.quote(name)
            + " SYNC SETTINGS max_table_size_to_drop = 0");
  }

  @Override
  void close();
}
