package dev.baton.chaos.stack;

import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * MySQL, ZooKeeper and one ClickHouse as local processes, with their data in a temporary folder.
 */
public final class NativeStack implements Stack {
  private static final String DATABASES =
      "SELECT name FROM system.databases"
          + " WHERE lower(name) NOT IN ('default', 'system', 'information_schema')";

  private final Path folder = Folders.temporary();
  private final Path logs = Folders.logs("servers");
  private final Path addedFolder = folder.resolve("added");
  private final List<NativeServer> added = new ArrayList<>();
  private final Path mysqlHome;
  private final Path chdb;
  private final List<NativeServer> keepers;
  private final ClickHouse clickhouse;
  private MySql mysql;

  private NativeStack(Path mysqlHome, Path chdb, int ensemble) {
    this.mysqlHome = mysqlHome;
    this.chdb = chdb;
    keepers = NativeZooKeeper.create("zookeeper", ensemble, "", folder.resolve("zookeeper"), logs);
    keepers.forEach(NativeServer::launch);
    Path data = Folders.create(folder.resolve("clickhouse"));
    NativeServer target = NativeClickHouse.create("clickhouse", chdb, keepers, data, logs);
    target.launch();
    clickhouse = new ClickHouse(target);
    mysql = addMySql("mysql");
  }

  public static NativeStack start(Progress progress) {
    return start(progress, 1);
  }

  /** Starts a stack whose ZooKeeper ensemble has so many members. */
  public static NativeStack start(Progress progress, int ensemble) {
    Downloads downloads = new Downloads(progress);
    Path mysqlHome = downloads.mysql();
    Path chdb = downloads.clickhouse();
    progress.report("Starting MySQL, ZooKeeper and ClickHouse");
    NativeStack stack = new NativeStack(mysqlHome, chdb, ensemble);
    try {
      stack.heal();
      return stack;
    } catch (RuntimeException e) {
      stack.close();
      throw e;
    }
  }

  /** Starts another, empty MySQL with further options for mysqld. It ends with the stack. */
  public MySql addMySql(String name, String... options) {
    Path data = Folders.create(addedFolder.resolve(name));
    Server server = add(NativeMySql.create(name, mysqlHome, data, logs, List.of(options)));
    server.start();
    return new MySql(server);
  }

  /** Starts another, empty ClickHouse on the same ZooKeeper. It ends with the stack. */
  public ClickHouse addClickHouse(String name) {
    return addClickHouse(name, UnaryOperator.identity());
  }

  /** The same, with the text of its configuration and of its users changed. */
  public ClickHouse addClickHouse(String name, UnaryOperator<String> edit) {
    Path data = Folders.create(addedFolder.resolve(name));
    Server server = add(NativeClickHouse.create(name, chdb, keepers, data, logs));
    for (Path file : List.of(data.resolve("config.xml"), data.resolve("users.xml"))) {
      Folders.write(file, edit.apply(new Log(file).text()));
    }
    server.start();
    return new ClickHouse(server);
  }

  /** Starts a ZooKeeper of its own, with further lines for zoo.cfg. It ends with the stack. */
  public Server addKeeper(String name, String settings) {
    Server server =
        add(NativeZooKeeper.create(name, 1, settings, addedFolder.resolve(name), logs).get(0));
    server.start();
    return server;
  }

  /**
   * Makes it nearly as good as new, and sooner: added servers end, MySQL is replaced, and
   * ClickHouse loses its databases. ZooKeeper still remembers the names of earlier clusters.
   */
  public void renew() {
    added.forEach(Server::kill);
    added.clear();
    Folders.delete(addedFolder);
    mysql = addMySql("mysql");
    heal();
    for (List<String> row : clickhouse.rows(DATABASES)) {
      clickhouse.execute("DROP DATABASE " + ClickHouse.quote(row.get(0)) + " SYNC");
    }
  }

  private NativeServer add(NativeServer server) {
    added.add(server);
    server.launch();
    return server;
  }

  @Override
  public MySql mysql() {
    return mysql;
  }

  public Path mysqlbinlog() {
    return mysqlHome.resolve("bin/mysqlbinlog");
  }

  @Override
  public String mysqlClient() {
    return mysqlHome.resolve("bin/mysql").toString();
  }

  @Override
  public List<Server> keepers() {
    return List.copyOf(keepers);
  }

  @Override
  public List<ClickHouse> replicas() {
    return List.of(clickhouse, clickhouse);
  }

  @Override
  public Map<String, String> settings() {
    return Map.of();
  }

  @Override
  public String deduplicatingEngine(String orderBy) {
    return "MergeTree ORDER BY "
        + orderBy
        + " SETTINGS non_replicated_deduplication_window = 10000";
  }

  @Override
  public void heal() {
    keepers.forEach(NativeServer::launch);
    Stack.super.heal();
  }

  @Override
  public void close() {
    added.forEach(Server::kill);
    clickhouse.server().kill();
    keepers.forEach(Server::kill);
    Folders.delete(folder);
  }
}
