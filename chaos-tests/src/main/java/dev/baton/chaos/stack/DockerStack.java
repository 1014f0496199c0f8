package dev.baton.chaos.stack;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.images.builder.Transferable;

/** MySQL, ClickHouse Keeper and three ClickHouse replicas in containers, through Testcontainers. */
final class DockerStack implements Stack {
  private static final String KEEPER =
      """
      <clickhouse>
        <listen_host>0.0.0.0</listen_host>
        <logger><console>1</console><level>warning</level></logger>
        <keeper_server>
          <tcp_port>9181</tcp_port>
          <server_id>1</server_id>
          <log_storage_path>/var/lib/clickhouse/coordination/log</log_storage_path>
          <snapshot_storage_path>/var/lib/clickhouse/coordination/snapshots</snapshot_storage_path>
          <coordination_settings><min_session_timeout_ms>3000</min_session_timeout_ms></coordination_settings>
          <raft_configuration>
            <server><id>1</id><hostname>localhost</hostname><port>9234</port></server>
          </raft_configuration>
        </keeper_server>
      </clickhouse>
      """;
  private static final String REPLICA =
      """
      <clickhouse>
        <interserver_http_host>%1$s</interserver_http_host>
        <zookeeper>
          <node><host>keeper</host><port>9181</port></node>
          <session_timeout_ms>3000</session_timeout_ms>
        </zookeeper>
        <replicated_fetches_http_receive_timeout>3</replicated_fetches_http_receive_timeout>
        <keeper_map_path_prefix>/keeper_map</keeper_map_path_prefix>
        <macros><shard>1</shard><replica>%1$s</replica></macros>
        <remote_servers>
          <local>
            <secret>%2$s</secret>
            <shard>
              <internal_replication>true</internal_replication>
              <replica><host>clickhouse-1</host><port>9000</port></replica>
              <replica><host>clickhouse-2</host><port>9000</port></replica>
              <replica><host>clickhouse-3</host><port>9000</port></replica>
            </shard>
          </local>
        </remote_servers>
      </clickhouse>
      """;

  private final Network network = Network.newNetwork();
  private final DockerServer keeper = keeper(network);
  private final DockerServer source = source();
  private final List<DockerServer> targets =
      Stream.of(1, 2, 3).map(number -> replica(network, "clickhouse-" + number)).toList();

  private DockerStack() {}

  static boolean isAvailable() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static DockerStack start(Progress progress) {
    progress.report("Starting MySQL, Keeper and ClickHouse in Docker; the first time pulls images");
    DockerStack stack = new DockerStack();
    stack.heal();
    return stack;
  }

  private static DockerServer source() {
    GenericContainer<?> container = new GenericContainer<>("mysql:" + SourceKind.usual().release());
    container.addEnv("MYSQL_ROOT_PASSWORD", MySql.ROOT_PASSWORD);
    container.withCopyToContainer(
        Transferable.of(MySql.CREATE_USER), "/docker-entrypoint-initdb.d/accounts.sql");
    container.setCommand(SourceKind.usual().options().toArray(String[]::new));
    return new DockerServer(container, 3306, MySql::answers);
  }

  private static DockerServer keeper(Network network) {
    GenericContainer<?> container = new GenericContainer<>("clickhouse/clickhouse-keeper:26.7");
    container.withNetwork(network).withNetworkAliases("keeper");
    container.withCopyToContainer(
        Transferable.of(KEEPER), "/etc/clickhouse-keeper/keeper_config.xml");
    return new DockerServer(container, 9181, NativeZooKeeper::answers);
  }

  private static DockerServer replica(Network network, String name) {
    GenericContainer<?> container = new GenericContainer<>("clickhouse/clickhouse-server:26.7");
    container.withNetwork(network).withNetworkAliases(name);
    container.addEnv("CLICKHOUSE_USER", ClickHouse.ADMIN);
    container.addEnv("CLICKHOUSE_PASSWORD", ClickHouse.PASSWORD);
    container.withCopyToContainer(
        Transferable.of(REPLICA.formatted(name, ClickHouse.PASSWORD)),
        "/etc/clickhouse-server/config.d/replica.xml");
    container.withCopyToContainer(
        Transferable.of("<clickhouse><users>" + LeastGrants.user("::/0") + "</users></clickhouse>"),
        "/etc/clickhouse-server/users.d/baton.xml");
    return new DockerServer(container, 8123, ClickHouse::answers);
  }

  @Override
  public MySql mysql() {
    return new MySql(source);
  }

  @Override
  public List<Server> keepers() {
    return List.of(keeper);
  }

  @Override
  public List<ClickHouse> replicas() {
    return targets.stream().map(ClickHouse::new).toList();
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("clickhouse.cluster", "local");
  }

  @Override
  public Layout layout() {
    return Layout.CLUSTER;
  }

  @Override
  public void close() {
    targets.forEach(DockerServer::remove);
    source.remove();
    keeper.remove();
    network.close();
  }
}
