package dev.baton.node.store;

import com.clickhouse.jdbc.Driver;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** Statements with parameters, on the servers of a group. Failures are a {@link Fault}. */
final class Jdbc {
  /** Makes a value of the current row. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final ServerGroup group;
  private final Duration timeout;
  private final Map<String, String> settings;
  private final Map<Replica, Connection> connections = new ConcurrentHashMap<>();

  Jdbc(ServerGroup group, Duration timeout, Map<String, String> settings) {
    this.group = group;
    this.timeout = timeout;
    this.settings = settings;
  }

  <T> List<T> select(Replica via, String sql, List<Object> values, RowReader<T> reader) {
    try (PreparedStatement statement = prepare(via, sql, values);
        ResultSet rows = statement.executeQuery()) {
      List<T> result = new ArrayList<>();
      while (rows.next()) {
        result.add(reader.read(rows));
      }
      return result;
    } catch (SQLException e) {
      throw Fault.of(via, e);
    }
  }

  /** A row by the names of its columns. */
  static Map<String, String> asText(ResultSet row) throws SQLException {
    Map<String, String> columns = new HashMap<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      columns.put(row.getMetaData().getColumnLabel(i), row.getString(i));
    }
    return columns;
  }

  void update(Replica via, String sql, List<Object> values) {
    try (PreparedStatement statement = prepare(via, sql, values)) {
      statement.execute();
    } catch (SQLException e) {
      throw Fault.of(via, e);
    }
  }

  void rehearse(Replica via, String sql, List<Object> values) {
    try {
      prepare(via, sql, values).close();
    } catch (SQLException e) {
      throw Fault.of(via, e);
    }
  }

  void append(TableId table, Map<String, Object> row) {
    append(table, List.of(row));
  }

  /**
   * Adds rows that have the same columns through the replica in use, under the same quorum as the
   * targets' rows.
   */
  void append(TableId table, List<Map<String, Object>> rows) {
    Replica via = group.active().replica();
    int quorum = group.quorum(via, table);
    Map<String, Object> first = rows.get(0);
    update(
        via,
        insert(table, first, quorum > 1 ? " SETTINGS insert_quorum = " + quorum : "")
            + (", (" + marks(first.size()) + ")").repeat(rows.size() - 1),
        rows.stream().flatMap(row -> first.keySet().stream().<Object>map(row::get)).toList());
  }

  static String insert(TableId table, Map<String, Object> row, String settings) {
    return "INSERT INTO %s (%s)%s VALUES (%s)"
        .formatted(Sql.name(table), String.join(", ", row.keySet()), settings, marks(row.size()));
  }

  static String marks(int parameters) {
    return String.join(", ", Collections.nCopies(parameters, "?"));
  }

  private PreparedStatement prepare(Replica via, String sql, List<Object> values)
      throws SQLException {
    PreparedStatement statement = connection(via).prepareStatement(sql);
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement;
  }

  /** A connection is only a pool of HTTP sockets: it outlives failures, and threads share it. */
  private Connection connection(Replica via) {
    return connections.computeIfAbsent(via, this::connect);
  }

  private Connection connect(Replica via) {
    Properties properties = new Properties();
    properties.setProperty("user", group.login().user());
    properties.setProperty("password", group.login().password().reveal());
    properties.setProperty("compress", "false");
    properties.setProperty("retry", "0");
    properties.setProperty("max_open_connections", "64");
    properties.setProperty("http_keep_alive_timeout", "2500");
    properties.setProperty("socket_tcp_nodelay", "true");
    properties.setProperty("connection_timeout", "2000");
    properties.setProperty("socket_timeout", Long.toString(timeout.toMillis()));
    // Spares the driver its own question to the server; no time is read through it.
    properties.setProperty("server_time_zone", "UTC");
    properties.setProperty("clickhouse_setting_async_insert", "0");
    properties.setProperty("clickhouse_setting_use_query_cache", "0");
    properties.setProperty("clickhouse_setting_wait_end_of_query", "1");
    settings.forEach((name, value) -> properties.setProperty("clickhouse_setting_" + name, value));
    if (via.url().startsWith("https")) {
      properties.put("ssl_context", group.login().tls().context());
      properties.setProperty("ssl_mode", Server.sslMode(group.login()).name());
    }
    try {
      return new Driver().connect("jdbc:clickhouse:" + via.url(), properties);
    } catch (SQLException e) {
      throw Fault.of(via, e);
    }
  }
}
