package dev.baton.node.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.CompressionMethod;
import com.clickhouse.client.api.enums.SSLMode;
import com.clickhouse.client.api.insert.InsertResponse;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import dev.baton.coordinator.io.Replica;
import dev.baton.node.config.Servers;
import dev.baton.node.config.TargetSettings;
import dev.baton.node.config.TargetSettings.Compression;
import dev.baton.node.tls.Tls;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One address of ClickHouse. Requests block, are never retried here, and fail as {@link Fault}. */
public final class Server implements AutoCloseable {
  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

  private final Replica replica;
  private final Compression compression;
  private final Duration requestTimeout;
  private final Client client;

  Server(Replica replica, Servers login, TargetSettings settings) {
    this.replica = replica;
    this.compression = settings.compression();
    this.requestTimeout = settings.requestTimeout();
    Client.Builder builder =
        new Client.Builder()
            .addEndpoint(replica.url())
            .setUsername(login.user())
            .setPassword(login.password().reveal())
            .setClientName("baton")
            .setMaxRetries(0)
            .setMaxConnections(256)
            .setConnectTimeout(CONNECT_TIMEOUT.toMillis())
            .setSocketTimeout(requestTimeout.toMillis())
            // Below the server's own idle limit, so that no request meets a closing connection.
            .setKeepAliveTimeout(2500, ChronoUnit.MILLIS)
            .setSocketTcpNodelay(true)
            .setSocketKeepAlive(true)
            .useAsyncRequests(false)
            .compressServerResponse(false)
            .compressionMethod(
                compression == Compression.ZSTD ? CompressionMethod.ZSTD : CompressionMethod.LZ4);
    if (replica.url().startsWith("https")) {
      builder.setSSLContext(login.tls().context()).setSSLMode(sslMode(login));
    }
    if (settings.sendBufferBytes() > 0) {
      builder.setSocketSndbuf(settings.sendBufferBytes());
    }
    if (settings.receiveBufferBytes() > 0) {
      builder.setSocketRcvbuf(settings.receiveBufferBytes());
    }
    this.client = builder.build();
  }

  /** The context makes every check. This only keeps the client from adding one of the name. */
  public static SSLMode sslMode(Servers login) {
    return login.tls().mode() == Tls.Mode.VERIFY_IDENTITY ? SSLMode.STRICT : SSLMode.VERIFY_CA;
  }

  public Replica replica() {
    return replica;
  }

  /** The rows of a SELECT, as text. */
  public List<List<String>> select(String sql) {
    return select(sql, requestTimeout);
  }

  public List<List<String>> select(String sql, Duration timeout) {
    return TabSeparated.parse(send(sql + " FORMAT TabSeparated", timeout, Map.of()));
  }

  /** The single value of a SELECT. */
  public String value(String sql) {
    return select(sql).get(0).get(0);
  }

  /** The answer to a statement that takes no FORMAT. */
  public String answer(String sql) {
    return send(sql, requestTimeout, Map.of()).strip();
  }

  public void execute(String sql) {
    send(sql, requestTimeout, Map.of());
  }

  /** How {@link #open} gives its rows. */
  public enum Format {
    TEXT,
    BINARY
  }

  /** The rows of a SELECT as they arrive, in TabSeparated or RowBinary. The caller closes it. */
  public InputStream open(
      String sql, Format format, Duration timeout, Map<String, String> settings) {
    ClickHouseFormat wire =
        format == Format.TEXT ? ClickHouseFormat.TabSeparated : ClickHouseFormat.RowBinary;
    QuerySettings request = new QuerySettings().setFormat(wire).waitEndOfQuery(true);
    settings.forEach(request::serverSetting);
    request.setNetworkTimeout(timeout.toMillis(), ChronoUnit.MILLIS);
    try {
      QueryResponse response = client.query(sql + " FORMAT " + wire, request).join();
      InputStream rows =
          new FilterInputStream(response.getInputStream()) {
            @Override
            public void close() {
              try {
                response.close();
              } catch (Exception e) {
                throw Fault.of(replica, e);
              }
            }
          };
      if (!isClickHouse(response.getResponseHeaders())) {
        rows.close();
        throw stranger();
      }
      return rows;
    } catch (IOException | RuntimeException e) {
      throw Fault.of(replica, e);
    }
  }

  public void execute(String sql, Map<String, String> settings) {
    send(sql, requestTimeout, settings);
  }

  void execute(String sql, Map<String, String> settings, Duration timeout) {
    send(sql, timeout, settings);
  }

  /** Runs an INSERT that reads its rows on the server, under a name in system.processes. */
  public void insertSelect(String sql, String queryId, Map<String, String> settings) {
    send(sql, requestTimeout, settings, new QuerySettings().setQueryId(queryId));
  }

  /** Runs DDL with ON CLUSTER. Hosts that fail it, or are down and run it later, are no error. */
  void enqueue(String sql) {
    send(
        sql,
        requestTimeout,
        Map.of("distributed_ddl_task_timeout", "5", "distributed_ddl_output_mode", "never_throw"));
  }

  /**
   * Inserts rows of RowBinary.
   *
   * @param into what stands between {@code INSERT INTO} and {@code FORMAT}
   */
  public void insert(String into, String queryId, Map<String, String> settings, Upload rows) {
    Compression chosen = rows.choose(compression);
    InsertSettings request = new InsertSettings().setQueryId(queryId);
    settings.forEach(request::serverSetting);
    request.serverSetting("wait_end_of_query", "1");
    switch (chosen) {
      case AUTO, LZ4, ZSTD -> request.compressClientRequest(true);
      case GZIP -> request.appCompressedData(true, "gzip");
      case NONE -> request.compressClientRequest(false);
    }
    try (InsertResponse answer =
        client
            .insert(into, out -> rows.writeTo(out, chosen), ClickHouseFormat.RowBinary, request)
            .join()) {
      requireClickHouse(answer.getResponseHeaders());
    } catch (IOException | RuntimeException e) {
      throw Fault.of(replica, e);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  /** A balancer's maintenance page says 200 too, and must not pass for an acknowledgement. */
  private static void requireClickHouse(Map<String, String> headers) throws IOException {
    if (!isClickHouse(headers)) {
      throw stranger();
    }
  }

  private static boolean isClickHouse(Map<String, String> headers) {
    return headers.keySet().stream()
        .anyMatch(name -> name.toLowerCase(Locale.ROOT).startsWith("x-clickhouse-"));
  }

  private static IOException stranger() {
    return new IOException(
        "the answer has no X-ClickHouse header, so another server gave it, or a proxy strips them");
  }

  private String send(String sql, Duration timeout, Map<String, String> serverSettings) {
    return send(sql, timeout, serverSettings, new QuerySettings());
  }

  private String send(
      String sql, Duration timeout, Map<String, String> serverSettings, QuerySettings settings) {
    // Without waiting for the end, an error can follow a status of 200 and pass for a row.
    settings.setFormat(ClickHouseFormat.TabSeparated).waitEndOfQuery(true);
    serverSettings.forEach(settings::serverSetting);
    settings.setNetworkTimeout(timeout.toMillis(), ChronoUnit.MILLIS);
    try (QueryResponse response = client.query(sql, settings).join()) {
      requireClickHouse(response.getResponseHeaders());
      return new String(response.getInputStream().readAllBytes(), UTF_8);
    } catch (Exception e) {
      throw Fault.of(replica, e);
    }
  }
}
