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
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** HTTP to one address of ClickHouse. It repeats nothing. */
final class Endpoint implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

  private final Replica replica;
  private final Compression compression;
  private final Duration requestTimeout;
  private final Client client;

  Endpoint(Replica replica, Servers login, TargetSettings settings) {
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
  private static SSLMode sslMode(Servers login) {
    return login.tls().mode() == Tls.Mode.VERIFY_IDENTITY ? SSLMode.STRICT : SSLMode.VERIFY_CA;
  }

  Replica replica() {
    return replica;
  }

  Duration requestTimeout() {
    return requestTimeout;
  }

  /** Sends to whichever server the address leads to. */
  SqlClient anyServer() {
    return new SqlClient(this) {
      @Override
      <T> T send(
          Map<String, String> settings,
          Duration timeout,
          Function<Map<String, String>, T> request) {
        return request.apply(settings);
      }
    };
  }

  String query(String sql, Map<String, String> settings, Duration timeout) {
    try (InputStream answer = open(sql, ClickHouseFormat.TabSeparated, settings, timeout)) {
      return new String(answer.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw Fault.of(replica, e);
    }
  }

  InputStream open(
      String sql, SqlClient.Format format, Map<String, String> settings, Duration timeout) {
    ClickHouseFormat wire =
        format == SqlClient.Format.TEXT
            ? ClickHouseFormat.TabSeparated
            : ClickHouseFormat.RowBinary;
    return open(sql + " FORMAT " + wire, wire, settings, timeout);
  }

  /**
   * The client puts the statement into the URL, which proxies limit to a few kilobytes. ClickHouse
   * reads on from the URL into the body, so a comment ends the client's part, and the body begins
   * with the rest.
   */
  void insert(String into, String source, Map<String, String> settings, Upload rows) {
    Compression chosen = rows.choose(compression);
    InsertSettings request = new InsertSettings();
    apply(settings, request::setQueryId, request::serverSetting);
    request.serverSetting("wait_end_of_query", "1");
    switch (chosen) {
      case AUTO, LZ4, ZSTD -> request.compressClientRequest(true);
      case GZIP -> request.appCompressedData(true, "gzip");
      case NONE -> request.compressClientRequest(false);
    }
    byte[] rest = (source + " FORMAT RowBinary\n").getBytes(UTF_8);
    try (InsertResponse answer =
        client
            .insert(
                into + " --",
                out -> rows.writeTo(out, rest, chosen),
                ClickHouseFormat.RowBinary,
                request)
            .join()) {
      requireClickHouse(answer.getResponseHeaders());
    } catch (IOException | RuntimeException e) {
      if (rows.isCancelled()) {
        // No fault of the server's.
        throw new CancellationException();
      }
      throw Fault.of(replica, e);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private InputStream open(
      String sql, ClickHouseFormat format, Map<String, String> settings, Duration timeout) {
    // Without waiting for the end, an error can follow a status of 200 and pass for a row.
    QuerySettings request = new QuerySettings().setFormat(format).waitEndOfQuery(true);
    apply(settings, request::setQueryId, request::serverSetting);
    request.setNetworkTimeout(timeout.toMillis(), ChronoUnit.MILLIS);
    try {
      QueryResponse response = client.query(sql, request).join();
      InputStream rows =
          new FilterInputStream(response.getInputStream()) {
            @Override
            public void close() throws IOException {
              try {
                response.close();
              } catch (Exception e) {
                throw new IOException(e);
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

  private static void apply(
      Map<String, String> settings, Consumer<String> queryId, BiConsumer<String, String> setting) {
    settings.forEach(
        (name, value) -> {
          if (name.equals(SqlClient.QUERY_ID)) {
            queryId.accept(value);
          } else {
            setting.accept(name, value);
          }
        });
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
}
