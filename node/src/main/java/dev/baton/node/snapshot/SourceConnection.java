package dev.baton.node.snapshot;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.codec.SessionZone;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One thread's connection to MySQL for reading tables, opened when it is needed. */
public final class SourceConnection implements AutoCloseable {
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private final MySqlSource source;
  private @Nullable MySqlServer server;
  private @Nullable Connection connection;
  private String uuid = "";

  /** The statement that sets the session's zone, as it is wanted and as it was last run. */
  private String zone = "";

  private String zoneSet = "";

  public SourceConnection(MySqlSource source) {
    this.source = source;
  }

  /** A new connection goes to a server that has reached {@code position}. */
  public Connection open(Position position) throws SQLException {
    return connection != null
        ? inZone(connection)
        : open(source.choose(source.touchedAt(position)).server());
  }

  /** A new connection goes to this server. */
  public Connection open(MySqlServer chosen) throws SQLException {
    if (connection == null) {
      server = chosen;
      connection = server.connect(SILENCE);
      try (java.sql.Statement statement = connection.createStatement()) {
        // Whatever the server's defaults: a read must show committed rows only.
        statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");

        // A verification holds its snapshot open, and idle, while ClickHouse reads its side.
        statement.execute("SET SESSION wait_timeout = 86400");
        for (String setup : RowEncoder.SESSION_SETUP) {
          statement.execute(setup);
        }
      }
      uuid = server.state(connection).uuid();
      zoneSet = "";
    }
    return inZone(connection);
  }

  /** From its next opening on, the session is fit to read this table. */
  public void prepareFor(TableDefinition table) {
    zone = SessionZone.setting(table);
  }

  private Connection inZone(Connection open) throws SQLException {
    if (!zone.equals(zoneSet)) {
      try (java.sql.Statement statement = open.createStatement()) {
        statement.execute(zone);
      }
      zoneSet = zone;
    }
    return open;
  }

  /** Of the server that the open connection leads to. */
  String uuid() {
    return uuid;
  }

  /** The one that it was last opened to. */
  public MySqlServer server() {
    return Objects.requireNonNull(server);
  }

  public Problem problem(SQLException failure) {
    return server().problem(failure).problem();
  }

  @Override
  public void close() {
    if (connection != null) {
      MySqlServer.abort(connection);
      connection = null;
    }
  }
}
