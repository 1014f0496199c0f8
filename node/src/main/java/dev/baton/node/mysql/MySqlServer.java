package dev.baton.node.mysql;

import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Address;
import dev.baton.node.config.SourceSettings;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.tls.Refusals;
import dev.baton.node.util.Deadline;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One server of the source's replica set. */
public final class MySqlServer {
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration LISTING_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration LIST_EVERY = Duration.ofSeconds(10);

  /**
   * The variable that limits a statement's time: in milliseconds on MySQL, and in seconds on
   * MariaDB.
   */
  private static final String TIME_LIMIT =
      "/*!50708 max_execution_time *//*M! max_statement_time */";

  /**
   * In any other mode the driver takes a backslash in a name for an escape, and misplaces values.
   * The server's own defaults for the others may cut a result short.
   */
  private static final String SESSION =
      "sql_mode='NO_BACKSLASH_ESCAPES',net_write_timeout=600,sql_select_limit=18446744073709551615,"
          + TIME_LIMIT
          + "=0";

  private static final Set<Integer> DENIED =
      Set.of(1044, 1045, 1130, 1142, 1143, 1227, 1820, 1862, 3118);
  private static final int WANTS_TLS = 3159;

  /** As the JDBC driver and the binlog client put it. */
  private static final Pattern NO_TLS =
      Pattern.compile("SSL Connection required, but not|does not support SSL");

  private final Address address;
  private final SourceSettings settings;
  private final Object opening = new Object();
  private final Predicate<TableId> captured;
  private final Supplier<Set<TableId>> replicated;
  private final BooleanSupplier offsets;

  private @Nullable Connection probe;

  /** Both hold while the probe's connection does, since only a restart undoes them. */
  private volatile Predicate<String> logged = database -> true;

  private volatile boolean memoryTablesOpened;

  private long openedAt;

  /** Its own captured tables. They are listed only while it has a replication filter. */
  private Set<TableId> tables = Set.of();

  private Deadline nextListing = Deadline.now();
  private volatile Set<TableId> leftOut = Set.of();
  private @Nullable SourcePosition executed;
  private volatile MySqlSource.Advance advance;
  private volatile @Nullable ServerState last;
  private volatile @Nullable Problem fault;
  private volatile Retention retention = new Retention(Retention.SECONDS, Optional.empty());

  /**
   * Asks nothing yet.
   *
   * @param replicated the captured tables that are streamed, which this server may not even have
   * @param offsets whether a position that has offsets is in use
   * @param startNanos the same for all servers
   */
  MySqlServer(
      Address address,
      SourceSettings settings,
      Predicate<TableId> captured,
      Supplier<Set<TableId>> replicated,
      BooleanSupplier offsets,
      long startNanos) {
    this.offsets = offsets;
    this.captured = captured;
    this.replicated = replicated;
    this.advance = new MySqlSource.Advance(new GtidSet(), startNanos);
    this.openedAt = startNanos;
    this.address = address;
    this.settings = settings;
  }

  public Address address() {
    return address;
  }

  public SourceSettings settings() {
    return settings;
  }

  /** What it said when it was last asked; empty if it failed then. */
  public Optional<ServerState> last() {
    return Optional.ofNullable(last);
  }

  /** As it last said. */
  public Retention retention() {
    return retention;
  }

  /** The captured tables whose changes its filters left out, when it was last asked. */
  public Set<TableId> leftOut() {
    return leftOut;
  }

  /** The databases whose changes it logs, as it last said. */
  Predicate<String> logged() {
    return logged;
  }

  MySqlSource.Advance advance() {
    return advance;
  }

  /**
   * Has it log, once after each restart, that its MEMORY tables are empty. Gives when that was
   * done.
   */
  long openMemoryTables() {
    synchronized (opening) {
      if (!memoryTablesOpened) {
        // Set first, so that a restart meanwhile clears it.
        memoryTablesOpened = true;
        try (Connection connection = connect(LISTING_TIMEOUT)) {
          MemoryTables.open(connection, captured);
        } catch (SQLException e) {
          memoryTablesOpened = false;
          throw problem(e);
        }
        openedAt = System.nanoTime();
      }
      return openedAt;
    }
  }

  Optional<Problem> fault() {
    return Optional.ofNullable(fault);
  }

  /** Asks it now, over a connection that is kept open. Throws what is wrong with it. */
  public ServerState refresh() {
    return refresh(false);
  }

  /** The same, with its retention too: a round trip that only the periodic probe has time for. */
  void survey() {
    refresh(true);
  }

  private synchronized ServerState refresh(boolean rereadRetention) {
    boolean kept = probe != null;
    try {
      if (probe == null) {
        probe = connect(PROBE_TIMEOUT);
        SourceCheck.require(probe, address);
        retention = Retention.read(probe);
        logged = SourceCheck.loggedDatabases(probe);
        memoryTablesOpened = false;
      } else if (rereadRetention) {
        retention = retention.reread(probe);
      }
      ServerState state = state(probe);
      requireUnfiltered(probe, state);
      if (executed != null && !executed.includes(state.executed())) {
        advance = new MySqlSource.Advance(state.executed().minus(executed), state.nanos());
      }
      executed = state.executed();
      last = state;
      fault = null;
      return state;
    } catch (SQLException e) {
      drop();
      if (kept) {
        // The server may be back already from whatever broke the old connection.
        return refresh(rereadRetention);
      }
      throw failed(problem(e));
    } catch (ProblemException e) {
      drop();
      throw failed(e);
    }
  }

  /** A replica that is the only server is the source itself, whatever it takes from others. */
  private void requireUnfiltered(Connection connection, ServerState state) throws SQLException {
    List<ReplicationFilter> filters =
        settings.servers().size() > 1 && state.role() != ServerState.Role.PRIMARY
            ? ReplicationFilter.read(connection, state.foldsCase())
            : List.of();
    if (!filters.isEmpty() && nextListing.hasPassed()) {
      tables = ask(LISTING_TIMEOUT, other -> DefinitionReader.names(other, "TRUE", captured));
      nextListing = Deadline.after(LIST_EVERY);
    }
    Set<TableId> streamed = replicated.get();
    NavigableSet<TableId> missed = new TreeSet<>();
    if (!filters.isEmpty()) {
      missed.addAll(ReplicationFilter.leftOut(filters, Sets.union(tables, streamed)));
    }
    streamed.stream().filter(table -> !logged.test(table.database())).forEach(missed::add);
    missed.removeIf(captured.negate());
    leftOut = missed;
    if (!missed.isEmpty()) {
      throw new ProblemException(ReplicationFilter.problem(address, missed));
    }
  }

  /** A new connection, whose reads fail after {@code silence} without a byte. */
  public Connection connect(Duration silence) throws SQLException {
    return link(silence).connection();
  }

  /** The same, with the sockets under it. */
  public TlsSockets.Link link(Duration silence) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", settings.user());
    properties.setProperty("password", settings.password().reveal());

    properties.setProperty("allowPublicKeyRetrieval", "true");
    properties.setProperty("characterEncoding", "UTF-8");
    properties.setProperty("connectTimeout", Long.toString(PROBE_TIMEOUT.toMillis()));
    properties.setProperty("socketTimeout", Long.toString(silence.toMillis()));
    properties.setProperty("tcpSndBuf", Integer.toString(settings.sendBufferBytes()));
    properties.setProperty("tcpRcvBuf", Integer.toString(settings.receiveBufferBytes()));
    properties.setProperty("maxAllowedPacket", Integer.toString(1 << 30));
    // Names may hold braces, which JDBC would take for escapes.
    properties.setProperty("enableEscapeProcessing", "false");
    properties.setProperty("processEscapeCodesForPrepStmts", "false");
    properties.setProperty("sessionVariables", SESSION);
    properties.setProperty("authenticationPlugins", Ed25519Login.class.getName());
    return TlsSockets.connect(address, settings.tls(), properties);
  }

  /** What is asked over one connection. */
  public interface Question<T> {
    T ask(Connection connection) throws SQLException;
  }

  /** Asks over a connection of its own, and throws a failure as this server's problem. */
  public <T> T ask(Duration timeout, Question<T> question) {
    try (Connection connection = connect(timeout)) {
      return question.ask(connection);
    } catch (SQLException e) {
      throw problem(e);
    }
  }

  /** The same over the connection that is kept open, for a question that is answered at once. */
  synchronized <T> T askBriefly(Question<T> question) {
    if (probe == null) {
      refresh();
    }
    try {
      return question.ask(Objects.requireNonNull(probe));
    } catch (SQLException e) {
      drop();
      throw problem(e);
    }
  }

  public ProblemException problem(SQLException failure) {
    return problem(failure.getErrorCode(), failure);
  }

  public ProblemException problem(int errorCode, Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String reason =
        Objects.requireNonNullElse(root.getMessage(), "the connection was closed")
            .replaceAll("\\s+", " ")
            .replaceAll("\\.? ?$", "");
    Refusals tls = new Refusals("MySQL at " + address, "database.ssl");
    Optional<Problem> refusal =
        NO_TLS.matcher(reason).find() ? Optional.of(tls.offersNone()) : tls.in(failure);
    if (errorCode == WANTS_TLS) {
      refusal =
          Optional.of(
              Problem.of(
                  Code.TLS_REFUSED,
                  "MySQL at %s takes only TLS".formatted(address),
                  "Set database.ssl.mode to verify_identity."));
    }
    if (refusal.isPresent()) {
      return new ProblemException(refusal.get(), failure);
    }
    return new ProblemException(
        DENIED.contains(errorCode)
            ? Problem.of(
                Code.ACCESS_DENIED,
                "MySQL at %s refuses Baton's user: %s".formatted(address, reason),
                "Correct database.user and database.password. The user needs SELECT, REPLICATION"
                    + " SLAVE and REPLICATION CLIENT. If it must show a certificate, set database.ssl.keystore.")
            : Problem.of(
                Code.SOURCE_UNREACHABLE,
                "MySQL at %s fails: %s".formatted(address, reason),
                "Baton keeps trying, and goes on as soon as it is back."),
        failure);
  }

  /** Of the server that a connection leads to. */
  public ServerState state(Connection connection) throws SQLException {
    Flavor.History history = flavor(connection).history(connection, offsets.getAsBoolean());
    try (PreparedStatement statement =
            connection.prepareStatement(
                "SELECT @@global.read_only + 0, @@global.lower_case_table_names, UNIX_TIMESTAMP(NOW(6)) * 1000000");
        ResultSet row = statement.executeQuery()) {
      long nanos = System.nanoTime();
      row.next();
      return new ServerState(
          history.uuid(),
          history.executed(),
          history.purged(),
          history.committing(),
          history.gtids(),
          ReplicaChannel.role(ReplicaChannel.read(connection), row.getBoolean(1)),
          row.getBoolean(1),
          row.getInt(2) != 0,
          row.getLong(3),
          nanos);
    }
  }

  /** All that it has executed, once reads over this connection show that. */
  public SourcePosition shown(Connection connection) throws SQLException {
    GtidSet executed = flavor(connection).history(connection, offsets.getAsBoolean()).executed();
    if (!awaitExecuted(connection, executed)) {
      throw new SQLException("it has logged commits that it doesn't finish");
    }
    return executed;
  }

  /** Includes each transaction whose rows a read has shown so far. */
  public SourcePosition seen(Connection connection) throws SQLException {
    flavor(connection).awaitCounted(connection);
    return flavor(connection).history(connection, offsets.getAsBoolean()).executed();
  }

  /** The start of the latest binlog file that none of these GTIDs precedes. Of MySQL. */
  public BinlogOffset fileOf(GtidSet gtids) {
    return ask(LISTING_TIMEOUT, connection -> MySqlFlavor.fileOf(connection, gtids));
  }

  /** Whether reads show these transactions, or do within a second. */
  static boolean awaitExecuted(Connection connection, SourcePosition transactions)
      throws SQLException {
    return flavor(connection).awaitExecuted(connection, (GtidSet) transactions);
  }

  /** Throws unless reads over this connection show all that was applied at a position. */
  public static void requireReached(Connection connection, Position position) throws SQLException {
    if (!awaitExecuted(connection, GtidSet.touchedAt(position))) {
      throw new SQLException("it is behind the stream");
    }
  }

  /** Has the server end each statement of this connection that takes longer. */
  public static void limitStatements(Connection connection, Duration most) throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.execute("SET SESSION " + TIME_LIMIT + " = " + most.toMillis() + " /*M! / 1000 */");
    }
  }

  static Flavor flavor(Connection connection) throws SQLException {
    return ServerVersion.of(connection).flavor();
  }

  /** Closes a connection at once, without reading what is still on its way. */
  public static void abort(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw new IllegalStateException("closing a socket does not fail", e);
    }
  }

  private ProblemException failed(ProblemException why) {
    last = null;
    fault = why.problem();
    return why;
  }

  private void drop() {
    if (probe != null) {
      abort(probe);
      probe = null;
    }
  }
}
