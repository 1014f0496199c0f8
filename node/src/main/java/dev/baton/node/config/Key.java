package dev.baton.node.config;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every key but those of table rules, with its default. An empty default is none, or one that
 * depends on other things.
 */
enum Key implements ConfigKey {
  NAME("name", ""),
  NODE_ID("node.id", ""),
  GRPC_PORT("grpc.port", "7400"),
  HTTP_PORT("http.port", "7480"),
  BIND_ADDRESS("bind.address", "127.0.0.1"),
  ADVERTISED_HOST("advertised.host", ""),
  API_TOKEN("api.token", ""),
  API_TLS_MODE("api.tls.mode", "verify_identity"),
  API_TRUSTSTORE("api.tls.truststore", ""),
  API_TRUSTSTORE_PASSWORD("api.tls.truststore.password", ""),
  API_KEYSTORE("api.tls.keystore", ""),
  API_KEYSTORE_PASSWORD("api.tls.keystore.password", ""),
  API_KEY("api.tls.key", ""),
  API_CLIENT_AUTH("api.tls.client.auth", "false"),

  KEEPER_CONNECT("keeper.connect", ""),
  KEEPER_SSL_MODE("keeper.ssl.mode", "disabled"),
  KEEPER_TRUSTSTORE("keeper.ssl.truststore", ""),
  KEEPER_TRUSTSTORE_PASSWORD("keeper.ssl.truststore.password", ""),
  KEEPER_KEYSTORE("keeper.ssl.keystore", ""),
  KEEPER_KEYSTORE_PASSWORD("keeper.ssl.keystore.password", ""),
  KEEPER_KEY("keeper.ssl.key", ""),
  KEEPER_AUTH("keeper.auth", ""),
  SESSION_TIMEOUT("zookeeper.session.timeout.ms", "10000"),
  CONNECTION_TIMEOUT("zookeeper.connection.timeout.ms", "5000"),

  SOURCE_HOSTS("database.hostname", ""),
  SOURCE_PORT("database.port", "3306"),
  SOURCE_USER("database.user", ""),
  SOURCE_PASSWORD("database.password", ""),
  SOURCE_SSL_MODE("database.ssl.mode", "preferred"),
  SOURCE_TRUSTSTORE("database.ssl.truststore", ""),
  SOURCE_TRUSTSTORE_PASSWORD("database.ssl.truststore.password", ""),
  SOURCE_KEYSTORE("database.ssl.keystore", ""),
  SOURCE_KEYSTORE_PASSWORD("database.ssl.keystore.password", ""),
  SOURCE_KEY("database.ssl.key", ""),

  DATABASE_INCLUDE("database.include.list", ""),
  DATABASE_EXCLUDE("database.exclude.list", ""),
  TABLE_INCLUDE("table.include.list", ""),
  TABLE_EXCLUDE("table.exclude.list", ""),
  COLUMN_INCLUDE("column.include.list", ""),
  COLUMN_EXCLUDE("column.exclude.list", ""),
  CHANGELOGS("table.changelog.list", ""),
  DATABASE_OVERRIDES("clickhouse.database.override.map", ""),
  IGNORE_DELETE("ignore_delete", "false"),
  KEEP_DROPPED("disable.drop.truncate", "false"),
  HASH_SALT("hash.salt", ""),

  TARGET_URLS("clickhouse.server.urls", ""),
  TARGET_USER("clickhouse.server.user", "default"),
  TARGET_PASSWORD("clickhouse.server.password", ""),
  TARGET_SSL_MODE("clickhouse.ssl.mode", "verify_identity"),
  TARGET_TRUSTSTORE("clickhouse.ssl.truststore", ""),
  TARGET_TRUSTSTORE_PASSWORD("clickhouse.ssl.truststore.password", ""),
  TARGET_KEYSTORE("clickhouse.ssl.keystore", ""),
  TARGET_KEYSTORE_PASSWORD("clickhouse.ssl.keystore.password", ""),
  TARGET_KEY("clickhouse.ssl.key", ""),
  TARGET_CLUSTER("clickhouse.cluster", ""),
  ACKS("acks", "auto"),
  COMPRESSION("compression.type", "auto"),
  PARALLEL_INSERTS("thread.pool.size", "4"),
  REQUEST_TIMEOUT("request.timeout.ms", "60000"),
  RETRY_BACKOFF("retry.backoff.ms", "100"),
  SEND_BUFFER("socket.send.buffer.bytes", "0"),
  RECEIVE_BUFFER("socket.receive.buffer.bytes", "0"),

  LEDGER_URLS("offset.storage.jdbc.url", ""),
  LEDGER_USER("offset.storage.jdbc.user", ""),
  LEDGER_PASSWORD("offset.storage.jdbc.password", ""),
  LEDGER_TABLE("offset.storage.jdbc.offset.table.name", "baton.state"),
  HISTORY_URLS("schema.history.internal.jdbc.url", ""),
  HISTORY_USER("schema.history.internal.jdbc.user", ""),
  HISTORY_PASSWORD("schema.history.internal.jdbc.password", ""),
  HISTORY_TABLE("schema.history.internal.jdbc.schema.history.table.name", "baton.schema_history"),

  BUFFER_RECORDS("buffer.max.records", "2000000"),
  BUFFER_BYTES("buffer.max.bytes", ""),
  FLUSH_TIME("buffer.flush.time.ms", ""),
  HAND_OVER_EVENTS("max.batch.size", "2048"),
  READ_QUEUE_EVENTS("max.queue.size", "65536"),
  READ_QUEUE_BYTES("max.queue.size.in.bytes", ""),
  ENCODED_ROWS("sink.connector.max.queue.size", "8000000"),
  IN_FLIGHT_BATCHES("max.in.flight.batches", "4"),

  SNAPSHOT_MODE("snapshot.mode", "initial"),
  SNAPSHOT_INCLUDE("snapshot.include.collection.list", ""),
  SNAPSHOT_THREADS("snapshot.max.threads", "2"),
  CHUNK_ROWS("incremental.snapshot.chunk.size", ""),
  FETCH_ROWS("snapshot.fetch.size", "0"),
  SNAPSHOT_RATE("snapshot.max.rows.per.second", "0"),

  CONNECTOR_HOST("clickhouse.server.url", ""),
  CONNECTOR_PORT("clickhouse.server.port", ""),
  CONNECTOR_RAW_BYTES("persist.raw.bytes", "false"),
  CONNECTOR_BINARY("binary.handling.mode", "bytes"),
  CONNECTOR_SOURCE_ZONE("database.connectionTimeZone", ""),
  CONNECTOR_TARGET_ZONE("clickhouse.datetime.timezone", ""),
  CONNECTOR_FLUSH("offset.flush.interval.ms", "5000"),
  CONNECTOR_OFFSETS("offset.storage.jdbc.table.name", ""),
  CONNECTOR_PREFIX("topic.prefix", ""),
  VERIFY_INTERVAL("verify.interval", "6h"),
  LOG_LEVEL("log.level", "info"),
  LOG_FORMAT("log.format", "text");

  /** Other names that the files of Altinity's connector have for a key. Its own name wins. */
  static final Map<String, Key> SPELLINGS =
      Map.of(
          "clickhouse.server.pass", TARGET_PASSWORD,
          "database.connectionTimezone", CONNECTOR_SOURCE_ZONE,
          "database.serverTimezone", CONNECTOR_SOURCE_ZONE,
          "offset.storage.offset.storage.jdbc.offset.table.name", CONNECTOR_OFFSETS);

  private final String text;
  private final String fallback;

  Key(String text, String fallback) {
    this.text = text;
    this.fallback = fallback;
  }

  static Optional<Key> named(String name) {
    return Arrays.stream(values())
        .filter(key -> key.text.equals(name))
        .findAny()
        .or(() -> Optional.ofNullable(SPELLINGS.get(name)));
  }

  /** Whether there are keys below this name, as there are below {@code database}. */
  static boolean isSection(String name) {
    return Stream.concat(Arrays.stream(values()).map(Key::toString), SPELLINGS.keySet().stream())
            .anyMatch(key -> key.startsWith(name + "."))
        || IgnoredKey.isSection(name);
  }

  @Override
  public String fallback() {
    return fallback;
  }

  @Override
  public boolean secret() {
    return this == API_TOKEN
        || this == KEEPER_AUTH
        || this == HASH_SALT
        || text.endsWith(".password");
  }

  @Override
  public String toString() {
    return text;
  }
}
