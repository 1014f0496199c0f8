package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Programs;
import dev.baton.chaos.proxy.TcpProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The replicas of one or more shards, each a {@code clickhouse server} process. All are hosts of
 * the cluster {@link #CLUSTER}.
 */
public final class ReplicaSet implements AutoCloseable {
  public static final String CLUSTER = "main";

  /**
   * A part that only a dead replica has holds up its table until that replica's session has
   * expired, and any fetch from it has timed out. ClickHouse's defaults are 30 s for each.
   */
  private static final String CONFIG =
      """
      <clickhouse>
        <logger><level>warning</level><console>1</console></logger>
        <path>%1$s/data/</path>
        <listen_host>%2$s</listen_host>
        <http_port>%3$d</http_port>
        <tcp_port>%4$d</tcp_port>
        <interserver_http_host>%2$s</interserver_http_host>
        <interserver_http_port>%5$d</interserver_http_port>
        <users_config>%1$s/users.xml</users_config>
        <timezone>UTC</timezone>
        <macros><shard>%10$d</shard><replica>%6$s</replica></macros>
        <zookeeper>%7$s<session_timeout_ms>3000</session_timeout_ms></zookeeper>
        <replicated_fetches_http_receive_timeout>3</replicated_fetches_http_receive_timeout>
        <remote_servers>
          <%8$s>%9$s</%8$s>
        </remote_servers>
        <distributed_ddl><path>/clickhouse/task_queue/ddl</path></distributed_ddl>
        <keeper_map_path_prefix>/keeper_map</keeper_map_path_prefix>
        <access_control_improvements>
          <select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
          <on_cluster_queries_require_cluster_grant>true</on_cluster_queries_require_cluster_grant>
        </access_control_improvements>
      </clickhouse>
      """;

  /** Hosts ask each other as the user {@code default}. */
  private static final String USERS =
      """
      <clickhouse>
        <profiles><default/></profiles>
        <quotas><default/></quotas>
        <users>
          <default><password/><networks><ip>127.0.0.1</ip></networks></default>
          <%1$s>
            <password>%2$s</password>
            <networks><ip>127.0.0.1</ip></networks>
            <access_management>1</access_management>
            <named_collection_control>1</named_collection_control>
          </%1$s>
          %3$s
        </users>
      </clickhouse>
      """
          .formatted(ClickHouse.ADMIN, ClickHouse.PASSWORD, LeastGrants.user("127.0.0.1"));

  private record Member(
      String name,
      int shard,
      Path folder,
      NativeServer server,
      Address tcp,
      Address interserver,
      List<TcpProxy> keeperLinks) {}

  private final Path program;
  private final List<? extends Server> keepers;
  private final Path folder;
  private final Path logs;
  private final Map<ClickHouse, Member> members = new LinkedHashMap<>();
  private UnaryOperator<String> edit = UnaryOperator.identity();

  /** One for each shard that {@link #CLUSTER} lists. */
  private List<Integer> weights;

  /** Launches so many for each shard, and does not wait for them. */
  ReplicaSet(
      Path program, List<? extends Server> keepers, List<Integer> sizes, Path folder, Path logs) {
    this.program = program;
    this.keepers = keepers;
    this.folder = folder;
    this.logs = logs;
    weights = Collections.nCopies(sizes.size(), 1);
    IntStream.range(0, sizes.size())
        .forEach(shard -> IntStream.range(0, sizes.get(shard)).forEach(unused -> join(shard + 1)));
    configure();
    members.values().forEach(member -> member.server().launch());
  }

  /** The program that {@code BATON_CLICKHOUSE} names, or else {@code clickhouse} on the PATH. */
  static Optional<Path> findProgram() {
    String named = System.getenv().getOrDefault("BATON_CLICKHOUSE", "");
    if (named.isEmpty()) {
      return Programs.find("clickhouse");
    }
    Path file = Programs.find(named).orElse(Path.of(named).toAbsolutePath());
    if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
      throw new Failure("BATON_CLICKHOUSE is '" + named + "'. Set it to the clickhouse program.");
    }
    return Optional.of(file);
  }

  public List<ClickHouse> all() {
    return List.copyOf(members.keySet());
  }

  /** The proxies through which one replica, and nobody else, reaches ZooKeeper. */
  public List<TcpProxy> keeperLinks(ClickHouse replica) {
    return member(replica).keeperLinks();
  }

  /**
   * Kills a replica and empties its disk. It starts again under its old name. It waits for the old
   * session to end: a server that finds its loopback address claimed never runs an ON CLUSTER
   * statement.
   */
  public void wipe(ClickHouse replica) {
    replica.server().kill();
    Folders.delete(member(replica).folder().resolve("data"));
    ClickHouse other = all().stream().filter(it -> !it.equals(replica)).findFirst().orElseThrow();
    String claim = member(replica).tcp().toString().replace(".", "%2E");
    String sql =
        "SELECT count() FROM system.zookeeper WHERE path = '/clickhouse/task_queue/replicas/%s'"
            .formatted(claim);
    Await.until("the old session to end", () -> other.number(sql) == 0);
  }

  /** Starts one more, and restarts the others so that they know of it. */
  public ClickHouse add() {
    ClickHouse added = join(1);
    reconfigure(edit);
    return added;
  }

  /** The replicas of a shard, which counts from 1. */
  public List<ClickHouse> of(int shard) {
    return all().stream().filter(it -> member(it).shard() == shard).toList();
  }

  /**
   * Starts a further shard of one server. It alone lists itself in the cluster, until {@link
   * #weigh}.
   */
  public ClickHouse addShard() {
    weights = Stream.concat(weights.stream(), Stream.of(1)).toList();
    ClickHouse added = join(weights.size());
    configure(member(added), edit);
    added.server().start();
    return added;
  }

  /** Has the cluster list so many shards with these weights, and restarts each server in turn. */
  public void weigh(Integer... next) {
    weights = List.of(next);
    reconfigure(edit);
  }

  /** Restarts each in turn, with the text of its configuration and of its users changed. */
  public void reconfigure(UnaryOperator<String> change) {
    edit = change;
    configure();
    for (ClickHouse replica : all()) {
      replica.server().kill();
      replica.server().start();
      replica.awaitWritable();
    }
  }

  /** Restarts one with the text of its configuration and of its users changed. */
  public void reconfigure(ClickHouse replica, UnaryOperator<String> change) {
    replica.server().kill();
    configure(member(replica), change);
    replica.server().start();
  }

  void heal() {
    for (Member member : members.values()) {
      member.keeperLinks().forEach(TcpProxy::pass);
      member.server().launch();
    }
  }

  @Override
  public void close() {
    for (Member member : members.values()) {
      member.server().kill();
      member.keeperLinks().forEach(TcpProxy::close);
    }
  }

  private ClickHouse join(int shard) {
    String name = "r" + (members.size() + 1);
    Path own = Folders.create(folder.resolve(name));
    List<String> command =
        List.of(
            "env",
            // Otherwise the server is a child of the process that signals reach.
            "CLICKHOUSE_WATCHDOG_ENABLE=0",
            program.toString(),
            "server",
            "--config-file=" + own.resolve("config.xml"));
    NativeServer server =
        new NativeServer(name, Address.free(), command, logs, ClickHouse::answers);
    List<TcpProxy> links = keepers.stream().map(it -> TcpProxy.before(it.address())).toList();
    ClickHouse replica = new ClickHouse(server);
    members.put(
        replica, new Member(name, shard, own, server, Address.free(), Address.free(), links));
    return replica;
  }

  private void configure() {
    members.values().forEach(member -> configure(member, edit));
  }

  private void configure(Member member, UnaryOperator<String> change) {
    Address http = member.server().address();
    String config =
        CONFIG.formatted(
            member.folder(),
            http.host(),
            http.port(),
            member.tcp().port(),
            member.interserver().port(),
            member.name(),
            elements("node", member.keeperLinks().stream().map(TcpProxy::address)),
            CLUSTER,
            IntStream.rangeClosed(1, weights.size())
                .mapToObj(
                    shard ->
                        "<shard><weight>%d</weight>%s</shard>"
                            .formatted(
                                weights.get(shard - 1),
                                elements(
                                    "replica", of(shard).stream().map(it -> member(it).tcp()))))
                .collect(Collectors.joining()),
            member.shard());
    Folders.write(member.folder().resolve("config.xml"), change.apply(config));
    Folders.write(member.folder().resolve("users.xml"), change.apply(USERS));
  }

  private Member member(ClickHouse replica) {
    return Objects.requireNonNull(members.get(replica));
  }

  private static String elements(String tag, Stream<Address> addresses) {
    return addresses
        .map(
            at ->
                "<%1$s><host>%2$s</host><port>%3$d</port></%1$s>"
                    .formatted(tag, at.host(), at.port()))
        .collect(Collectors.joining());
  }
}
