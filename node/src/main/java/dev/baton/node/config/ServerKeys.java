package dev.baton.node.config;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.TargetSettings.Acks;
import dev.baton.node.config.TargetSettings.Compression;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads how to reach MySQL and ClickHouse. */
final class ServerKeys {
  static final Secret NO_PASSWORD = new Secret("");
  private static final int MAX_SOCKET_BUFFER = 1 << 30;

  private ServerKeys() {}

  static SourceSettings source(Values values) {
    values.require(Key.SOURCE_HOSTS, "the host of MySQL");
    values.require(Key.SOURCE_USER, "a MySQL user that may read the tables and the binlog");
    int port = values.integer(Key.SOURCE_PORT, 1, 65535);
    return new SourceSettings(
        values.list(Key.SOURCE_HOSTS, text -> mysqlServer(text, port)).stream().distinct().toList(),
        values.text(Key.SOURCE_USER),
        values.secret(Key.SOURCE_PASSWORD).orElse(NO_PASSWORD),
        TlsKeys.mysql(values),
        values.integer(Key.SEND_BUFFER, 0, MAX_SOCKET_BUFFER),
        values.integer(Key.RECEIVE_BUFFER, 0, MAX_SOCKET_BUFFER),
        values.text(Key.SNAPSHOT_MODE).equalsIgnoreCase("when_needed"),
        values.secret(Key.HASH_SALT).orElse(NO_PASSWORD));
  }

  static TargetSettings target(Values values) {
    Key key = Key.TARGET_URLS;
    List<ClickHouseUrl> urls;
    if (values.has(Key.CONNECTOR_HOST) && !values.has(key)) {
      key = Key.CONNECTOR_HOST;
      values.require(key, "the host of ClickHouse");
      urls = ConnectorKeys.target(values);
    } else {
      values.require(key, "the replicas' HTTP addresses, such as http://127.0.0.1:8123");
      urls = urls(values, key);
      Stream.of(Key.CONNECTOR_HOST, Key.CONNECTOR_PORT)
          .forEach(other -> values.warn(other, "is ignored: clickhouse.server.urls is set too."));
    }
    if (urls.stream().anyMatch(url -> !url.database().isEmpty())) {
      values.reject(
          key, "has a path. Remove it; clickhouse.database.override.map chooses the databases.");
    }
    TlsKeys.requireHttps(values, key, servers(urls));
    return new TargetSettings(
        new Servers(
            servers(urls),
            values.text(Key.TARGET_USER),
            values.secret(Key.TARGET_PASSWORD).orElse(NO_PASSWORD),
            TlsKeys.clickHouse(values)),
        values.optional(Key.TARGET_CLUSTER),
        acks(values),
        values.choice(Key.COMPRESSION, Compression.class),
        values.integer(Key.PARALLEL_INSERTS, 1, 256),
        values.millis(Key.REQUEST_TIMEOUT, 100),
        values.millis(Key.RETRY_BACKOFF, 1),
        values.integer(Key.SEND_BUFFER, 0, MAX_SOCKET_BUFFER),
        values.integer(Key.RECEIVE_BUFFER, 0, MAX_SOCKET_BUFFER));
  }

  static TableId table(Values values, Key key, String database) {
    String name = values.text(key);
    if (!name.matches("([\\w$-]+\\.)?[\\w$-]+")) {
      values.reject(key, "must be database.table, in letters, digits and underscores.");
    }
    int dot = name.indexOf('.');
    return new TableId(dot >= 0 ? name.substring(0, dot) : database, name.substring(dot + 1));
  }

  static List<ClickHouseUrl> urls(Values values, Key key) {
    List<ClickHouseUrl> urls = values.list(key, ClickHouseUrl::parse);
    if (urls.stream().anyMatch(ClickHouseUrl::tuned)) {
      values.warn(
          key, "has parameters other than ssl=true, which are ignored. See clickhouse.ssl.mode.");
    }
    return urls;
  }

  private static Address mysqlServer(String text, int defaultPort) {
    return Address.parse(text, defaultPort)
        .orElseThrow(() -> new BadValue("is not an address. Write host, or host:port,host:port."));
  }

  static List<URI> servers(List<ClickHouseUrl> urls) {
    return urls.stream().map(ClickHouseUrl::server).distinct().toList();
  }

  private static Acks acks(Values values) {
    if (values.text(Key.ACKS).equals("0")) {
      values.reject(
          Key.ACKS, "can't be 0: rows that nobody acknowledged may be lost. Use 1 or auto.");
    }
    String acks = values.choice(Key.ACKS, "auto", "1", "quorum", "all");
    return acks.equals("1") ? Acks.ONE : Acks.valueOf(acks.toUpperCase(Locale.ROOT));
  }
}
