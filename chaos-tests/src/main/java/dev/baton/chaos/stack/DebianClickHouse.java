package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Sets up a ClickHouse 18.16 server from Debian's packages. */
final class DebianClickHouse {
  /** The others give up a dead replica's unfinished quorum only once its session has expired. */
  private static final int SESSION_TIMEOUT_MS = 3000;

  private static final String CONFIG =
      """
      <yandex>
        <logger><level>information</level><console>1</console></logger>
        <listen_host>%1$s</listen_host>
        <http_port>%2$d</http_port>
        <interserver_http_host>%1$s</interserver_http_host>
        <interserver_http_port>%3$d</interserver_http_port>
        <tcp_port>%4$d</tcp_port>
        <path>%5$s/data/</path>
        <users_config>%5$s/users.xml</users_config>
        <timezone>UTC</timezone>
        <mark_cache_size>67108864</mark_cache_size>
        <macros><shard>%6$s</shard><replica>%7$s</replica></macros>
        <zookeeper>
          %8$s
          <session_timeout_ms>%9$d</session_timeout_ms>
          <operation_timeout_ms>%9$d</operation_timeout_ms>
        </zookeeper>
        <remote_servers>
          <one_shard>%10$s</one_shard>
          <two_shards>%10$s%10$s</two_shards>
        </remote_servers>
      </yandex>
      """;
  private static final String USERS =
      """
      <yandex>
        <profiles><default><background_pool_size>4</background_pool_size></default></profiles>
        <quotas><default/></quotas>
        <users>
          <%1$s>
            <password>%2$s</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
          </%1$s>
          <%3$s>
            <password>%2$s</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
          </%3$s>
        </users>
      </yandex>
      """
          .formatted(ClickHouse.USER, ClickHouse.PASSWORD, ClickHouse.ADMIN);

  private DebianClickHouse() {}

  /** Its name is also its macro {@code {replica}}. */
  static NativeServer create(
      String name, String shard, Path root, List<Address> keepers, Path folder, Path logs) {
    Address http = Address.free();
    Address tcp = Address.free();
    Folders.write(folder.resolve("users.xml"), USERS);
    Path config =
        Folders.write(
            folder.resolve("config.xml"),
            CONFIG.formatted(
                http.host(),
                http.port(),
                Address.free().port(),
                tcp.port(),
                folder,
                shard,
                name,
                keepers.stream().map(at -> element("node", at)).collect(Collectors.joining()),
                SESSION_TIMEOUT_MS,
                "<shard>" + element("replica", tcp) + "</shard>"));
    String cpu = System.getProperty("os.arch").equals("aarch64") ? "aarch64" : "x86_64";
    List<String> command =
        List.of(
            "env",
            "LD_LIBRARY_PATH=%1$s/usr/lib/%2$s-linux-gnu:%1$s/lib/%2$s-linux-gnu:%1$s/usr/lib"
                .formatted(root, cpu),
            "TZ=UTC",
            "TZDIR=" + root.resolve("usr/share/zoneinfo"),
            root.resolve("usr/sbin/clickhouse-server").toString(),
            "--config-file=" + config);
    return new NativeServer(name, http, command, logs, ClickHouse::answers);
  }

  private static String element(String tag, Address at) {
    return "<%1$s><host>%2$s</host><port>%3$d</port></%1$s>".formatted(tag, at.host(), at.port());
  }
}
