package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** MySQL, ZooKeeper and ClickHouse as local processes, with their data in a temporary folder. */
public final class NativeStack implements Stack {
  /** Holds Baton's own tables in the layout {@link Layout#CLOUD}. */
  private static final String CLOUD_DATABASE = "cloud";

  private final Path folder = Folders.temporary();
  private final Path logs = Folders.logs("servers");
  private final Path dataFolder = folder.resolve("data");

  /** All but the replicas. */
  private final List<NativeServer> servers = new ArrayList<>();

  private final Downloads downloads;

  private final int ensemble;
  private List<NativeServer> keepers = List.of();
  private List<ClickHouse> embedded = List.of();
  private @Nullable ReplicaSet replicas;
  private @Nullable Server balancer;
  private @Nullable MySql mysql;
  private Layout layout = Layout.ONE_SERVER;
  private SourceKind kind = SourceKind.usual();
  private String mysqlName = "mysql";

  private NativeStack(Progress progress, int ensemble) {
    this.downloads = new Downloads(progress);

    this.ensemble = ensemble;
  }

  /** Whether this machine has the program that replicas need. */
  public static boolean hasReplicas() {
    return ReplicaSet.findProgram().isPresent();
  }

  /** Starts a stack whose ZooKeeper ensemble has so many members. */
  public static NativeStack start(Progress progress, int ensemble, Layout layout) {
    NativeStack stack = new NativeStack(progress, ensemble);
    progress.report(
        "Starting MySQL, ZooKeeper and "
            + (layout == Layout.ONE_SERVER
                ? "ClickHouse"
                : layout == Layout.SHARDS
                    ? "two shards of ClickHouse"
                    : "three replicas of ClickHouse"));
    try {
      stack.renew(layout);
      return stack;
    } catch (RuntimeException e) {
      stack.close();
      throw e;
    }
  }

  /** Replaces every server by an empty one. */
  public void renew(Layout next) {
    kill();
    Folders.delete(dataFolder);
    keepers =
        NativeZooKeeper.create("zookeeper", ensemble, "", dataFolder.resolve("zookeeper"), logs);
    keepers.forEach(this::add);
    kind = SourceKind.usual();
    mysqlName = "mysql";
    mysql = new MySql(launchMySql(mysqlName, List.of()));
    // A replica that starts without ZooKeeper is slow to try again.
    keepers.forEach(Server::start);
    layout = next;
    if (next == Layout.ONE_SERVER) {
      embedded = List.of(addClickHouse("clickhouse"));
    } else {
      Path program = ReplicaSet.findProgram().orElseThrow(() -> new Failure(WITHOUT_REPLICAS));
      replicas =
          new ReplicaSet(
              program,
              keepers,
              next == Layout.SHARDS ? List.of(2, 2) : List.of(3),
              dataFolder,
              logs);
    }
    heal();
    use(next);
  }

  /** Tells the clusters that are made from now on of the same servers in another way. */
  public void use(Layout next) {
    if (replicates() == (next == Layout.ONE_SERVER)
        || (layout == Layout.SHARDS) != (next == Layout.SHARDS)) {
      throw new Failure("These servers can't have the layout " + next);
    }
    layout = next;
    if (balancer != null) {
      balancer.kill();
    }
    balancer =
        switch (next) {
          case HAPROXY, CLOUD -> addBalancer(Balancer.HAPROXY, UnaryOperator.identity());
          case NGINX -> addBalancer(Balancer.NGINX, UnaryOperator.identity());
          case URLS, CLUSTER, SHARDS, REPLICATED_DATABASE, ONE_SERVER -> null;
        };
    if (next == Layout.CLOUD) {
      prepareDatabase(CLOUD_DATABASE);
    }
  }

  /**
   * Replaces the source by an empty one of this kind, for the clusters that are made from now on.
   */
  public void use(SourceKind next) {
    if (!next.equals(kind)) {
      mysql().server().kill();
      kind = next;
      mysqlName = "mysql-" + servers.size();
      mysql = addMySql(mysqlName);
    }
  }

  /** Stops the source cleanly, and starts a later release at its address and on its data. */
  public void upgrade(SourceKind next) {
    mysql().execute("SET GLOBAL innodb_fast_shutdown = 0");
    mysql().server().stop();
    kind = next;
    restartMySql();
  }

  /** Kills the source, and starts another, empty server at its address. */
  public void replaceMySql() {
    mysql().server().kill();
    mysqlName = "mysql-" + servers.size();
    NativeMySql.fill(
        kind,
        downloads,
        Folders.create(dataFolder.resolve(mysqlName)),
        logs.resolve(mysqlName + ".log"));
    restartMySql();
  }

  private void restartMySql() {
    Server server =
        add(
            NativeMySql.server(
                mysqlName,
                kind,
                downloads,
                dataFolder.resolve(mysqlName),
                mysql().server().address(),
                logs,
                List.of()));
    server.start();
    mysql = new MySql(server);
  }

  public SourceKind kind() {
    return kind;
  }

  /** Of a stack that replicates. */
  public ReplicaSet replicaSet() {
    return Objects.requireNonNull(replicas);
  }

  /** Starts a load balancer before the replicas, with its configuration's text changed. */
  public Server addBalancer(Balancer kind, UnaryOperator<String> edit) {
    Path own = Folders.create(dataFolder.resolve("balancer-" + servers.size()));
    Server server = add(kind.create(Stack.super.addresses(), edit, own, logs));
    server.start();
    return server;
  }

  /** Starts another, empty MySQL with further options for mysqld. It ends with the stack. */
  public MySql addMySql(String name, String... options) {
    Server server = launchMySql(name, List.of(options));
    server.start();
    return new MySql(server);
  }

  /** Starts an embedded, empty ClickHouse on the same ZooKeeper. It ends with the stack. */
  public ClickHouse addClickHouse(String name) {
    return addClickHouse(name, UnaryOperator.identity());
  }

  /** The same, with the text of its configuration and of its users changed. */
  public ClickHouse addClickHouse(String name, UnaryOperator<String> edit) {
    Path data = Folders.create(dataFolder.resolve(name));
    NativeServer server =
        EmbeddedClickHouse.create(name, downloads.clickhouse(), keepers, data, logs);
    for (Path file : List.of(data.resolve("config.xml"), data.resolve("users.xml"))) {
      Folders.write(file, edit.apply(new Log(file).text()));
    }
    add(server).start();
    return new ClickHouse(server);
  }

  /** Starts a ZooKeeper of its own, with further lines for zoo.cfg. It ends with the stack. */
  public Server addKeeper(String name, String settings) {
    Server server =
        add(NativeZooKeeper.create(name, 1, settings, dataFolder.resolve(name), logs).get(0));
    server.start();
    return server;
  }

  /** How many requests the ensemble has received, from nodes and from ClickHouse. */
  public long keeperRequests() {
    return keepers.stream().mapToLong(it -> NativeZooKeeper.requests(it.address())).sum();
  }

  public Path mysqlbinlog() {
    return downloads.source(kind).resolve("bin/mysqlbinlog");
  }

  @Override
  public MySql mysql() {
    return Objects.requireNonNull(mysql);
  }

  @Override
  public String mysqlClient() {
    return downloads.source(kind).resolve("bin/mysql").toString();
  }

  @Override
  public List<Server> keepers() {
    return List.copyOf(keepers);
  }

  @Override
  public List<ClickHouse> replicas() {
    return replicas == null ? embedded : replicas.all();
  }

  @Override
  public List<Address> addresses() {
    if (balancer != null) {
      return List.of(balancer.address());
    }
    List<Address> own = Stack.super.addresses();
    return replicates() ? own : Collections.nCopies(2, own.get(0));
  }

  @Override
  public Layout layout() {
    return layout;
  }

  @Override
  public Map<String, String> settings() {
    return switch (layout) {
      case CLUSTER, HAPROXY, SHARDS -> Map.of("clickhouse.cluster", ReplicaSet.CLUSTER);
      case CLOUD ->
          Map.of(
              "offset.storage.jdbc.offset.table.name",
              CLOUD_DATABASE + ".state",
              "schema.history.internal.jdbc.schema.history.table.name",
              CLOUD_DATABASE + ".schema_history");
      case URLS, REPLICATED_DATABASE, NGINX, ONE_SERVER -> Map.of();
    };
  }

  @Override
  public void heal() {
    keepers.forEach(NativeServer::launch);
    if (replicas != null) {
      replicas.heal();
    }
    Stack.super.heal();
  }

  @Override
  public void close() {
    kill();
    Folders.delete(folder);
  }

  private NativeServer launchMySql(String name, List<String> options) {
    Path own = Folders.create(dataFolder.resolve(name));
    NativeMySql.fill(kind, downloads, own, logs.resolve(name + ".log"));
    return add(NativeMySql.server(name, kind, downloads, own, Address.free(), logs, options));
  }

  private NativeServer add(NativeServer server) {
    servers.add(server);
    server.launch();
    return server;
  }

  private void kill() {
    if (replicas != null) {
      replicas.close();
    }
    servers.forEach(Server::kill);
    servers.clear();
    replicas = null;
    balancer = null;
  }
}
