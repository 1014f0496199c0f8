package dev.baton.chaos.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;

/** A ClickHouse server, and a way to query it that passes no proxy. */
public record ClickHouse(Server server) {
  /** The account that nodes use. Where the server has grants, it has only the documented ones. */
  public static final String USER = "baton";

  /** May do anything, and has the same password. */
  public static final String ADMIN = "admin";

  public static final String PASSWORD = "local-target";

  public static String quote(String identifier) {
    return "`" + identifier.replace("\\", "\\\\").replace("`", "\\`") + "`";
  }

  public static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  public void execute(String sql) {
    var unused = value(sql);
  }

  /** The whole answer, tab-separated, without its last line break. */
  public String value(String sql) {
    try (InputStream answer = open(sql)) {
      String text = new String(answer.readAllBytes(), UTF_8);
      return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
    } catch (IOException e) {
      throw new Failure("ClickHouse didn't answer " + sql, e);
    }
  }

  public long number(String sql) {
    return Long.parseLong(value(sql));
  }

  /** The rows of a query, with values escaped as in the TabSeparated format. */
  public List<List<String>> rows(String sql) {
    return value(sql).lines().map(Splitter.on('\t')::splitToList).toList();
  }

  /** Waits until a replicated table has what its other replicas have. Others need no wait. */
  public void sync(String database, String table) {
    String engine =
        value(
            "SELECT engine FROM system.tables WHERE database = %s AND name = %s"
                .formatted(literal(database), literal(table)));
    if (engine.startsWith("Replicated")) {
      execute("SYSTEM SYNC REPLICA " + quote(database) + "." + quote(table));
    }
  }

  /** The answer as it arrives. */
  public InputStream open(String sql) throws IOException {
    return open(server.address(), sql);
  }

  private static InputStream open(Address address, String sql) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(address.url() + "/").toURL().openConnection(Proxy.NO_PROXY);
    http.setReadTimeout((int) Await.PATIENCE.toMillis());
    http.setRequestProperty("X-ClickHouse-User", ADMIN);
    http.setRequestProperty("X-ClickHouse-Key", PASSWORD);
    http.setRequestProperty("Content-Type", "text/plain; charset=UTF-8");
    http.setDoOutput(true);
    try (OutputStream body = http.getOutputStream()) {
      body.write(sql.getBytes(UTF_8));
    }
    if (http.getResponseCode() != HttpURLConnection.HTTP_OK) {
      try (InputStream error = http.getErrorStream()) {
        throw new IOException(
            error == null
                ? http.getResponseMessage()
                : new String(error.readAllBytes(), UTF_8).strip());
      }
    }
    return http.getInputStream();
  }

  static boolean answers(Address address) {
    try (InputStream answer = open(address, "SELECT 1")) {
      return answer.read() == '1';
    } catch (IOException notYet) {
      return false;
    }
  }
}
