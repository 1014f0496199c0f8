package dev.baton.chaos.stack;

import dev.baton.chaos.process.Folders;
import dev.baton.chaos.proxy.TcpProxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Three ClickHouse 18.16 servers that really replicate, as the targets of another stack. That
 * stack's current ClickHouse keeps the ledger and the history, and it outlives this one.
 *
 * <p>Each server knows the clusters {@code one_shard} and {@code two_shards}. Only their shapes are
 * of use: they list nothing but the server itself.
 */
public final class ReplicatedStack implements Stack {
  private static final int REPLICAS = 3;

  private final Path folder = Folders.temporary();
  private final Path logs = Folders.logs("replicas");
  private final Map<ClickHouse, List<TcpProxy>> keeperLinks = new LinkedHashMap<>();
  private final Stack base;
  private final Path packages;
  private final List<ClickHouse> replicas;

  private ReplicatedStack(Stack base, Path packages) {
    this.base = base;
    this.packages = packages;
    replicas = IntStream.rangeClosed(1, REPLICAS).mapToObj(i -> launch("r" + i, "1")).toList();
  }

  /** Why these servers can't be had on this machine, if that is so. */
  public static Optional<String> obstacle() {
    return DebianPackages.obstacle();
  }

  public static ReplicatedStack start(Stack base, Progress progress) {
    Path packages = DebianPackages.unpack(progress);
    progress.report("Starting three replicas of ClickHouse 18.16");
    ReplicatedStack stack = new ReplicatedStack(base, packages);
    try {
      stack.heal();
      return stack;
    } catch (RuntimeException e) {
      stack.close();
      throw e;
    }
  }

  /** Starts a server that is none of the {@link #replicas}. It ends with the stack. */
  public ClickHouse addShard(String shard) {
    ClickHouse added = launch("shard-" + shard, shard);
    added.server().start();
    return added;
  }

  /** The proxies through which one server, and nobody else, reaches ZooKeeper. */
  public List<TcpProxy> keeperLinks(ClickHouse server) {
    return Objects.requireNonNull(keeperLinks.get(server));
  }

  /** The path and the replica name of a replicated table, as arguments of its engine. */
  public String replicaArguments(String database, String table) {
    // The other stack's ZooKeeper may still remember earlier servers.
    String path = "/%s/{shard}/%s/%s".formatted(folder.getFileName(), database, table);
    return ClickHouse.literal(path) + ", '{replica}'";
  }

  @Override
  public MySql mysql() {
    return base.mysql();
  }

  @Override
  public List<Server> keepers() {
    return base.keepers();
  }

  @Override
  public List<ClickHouse> replicas() {
    return replicas;
  }

  @Override
  public Map<String, String> settings() {
    String current = base.clickhouse().server().address().url();
    return Map.of("offset.storage.jdbc.url", current, "schema.history.internal.jdbc.url", current);
  }

  @Override
  public String deduplicatingEngine(String orderBy) {
    return "ReplicatedMergeTree('/%s/{shard}/{database}/{table}', '{replica}') ORDER BY %s"
        .formatted(folder.getFileName(), orderBy);
  }

  @Override
  public void heal() {
    base.heal();
    keeperLinks.values().forEach(links -> links.forEach(TcpProxy::pass));
    replicas.forEach(replica -> replica.server().start());
  }

  @Override
  public void truncate(String table) {
    clickhouse().execute("TRUNCATE TABLE " + table);
    onEveryReplica("SYSTEM SYNC REPLICA " + table);
  }

  @Override
  public void dropDatabase(String name) {
    base.dropDatabase(name);
    onEveryReplica("DROP DATABASE IF EXISTS " + ClickHouse.quote(name));
  }

  @Override
  public void close() {
    keeperLinks.forEach(
        (server, links) -> {
          server.server().kill();
          links.forEach(TcpProxy::close);
        });
    Folders.delete(folder);
  }

  private ClickHouse launch(String name, String shard) {
    List<TcpProxy> links = new ArrayList<>();
    base.keepers().forEach(keeper -> links.add(TcpProxy.before(keeper.address())));
    NativeServer server =
        DebianClickHouse.create(
            name,
            shard,
            packages,
            links.stream().map(TcpProxy::address).toList(),
            Folders.create(folder.resolve(name)),
            logs);
    ClickHouse clickhouse = new ClickHouse(server);
    keeperLinks.put(clickhouse, List.copyOf(links));
    server.launch();
    return clickhouse;
  }
}
