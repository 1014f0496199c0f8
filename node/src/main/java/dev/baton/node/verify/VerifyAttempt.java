package dev.baton.node.verify;

import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.catalog.TableState;
import dev.baton.node.checksum.VerifyException;
import dev.baton.node.clickhouse.verify.TargetReader;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.mysql.MySqlServer;
import dev.baton.node.snapshot.SourceConnection;
import dev.baton.node.targets.Layout;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/**
 * One attempt to verify one table, with a connection to MySQL. It is void once the table changes in
 * the catalog.
 */
final class VerifyAttempt implements AutoCloseable {
  private static final String SAVEPOINT = "baton";

  final TableState.Live entry;
  final LeaderStream stream;
  final VerifyServices services;
  private final SourceConnection link;
  private Duration sourceTime = Duration.ZERO;

  VerifyAttempt(TableState.Live entry, LeaderStream stream, VerifyServices services) {
    this.entry = entry;
    this.stream = stream;
    this.services = services;
    this.link = new SourceConnection(services.source());
    link.prepareFor(entry.definition());
  }

  /** The state of the stream, if the table is still as it was when this attempt began. */
  CommittedState committed() {
    CommittedState now = stream.committed();
    if (!entry.equals(now.catalog().tables().get(entry.id())) || now.isBehind(entry.id())) {
      throw VerifyException.passing("its definition or state keeps changing");
    }
    return now;
  }

  Connection connection() throws SQLException {
    long started = System.nanoTime();
    Connection open = link.open(committed().ledger().committed().position());
    waitedForSource(started);
    return open;
  }

  /** Counts the time since this value of {@link System#nanoTime} as MySQL's work. */
  void waitedForSource(long started) {
    sourceTime = sourceTime.plusNanos(System.nanoTime() - started);
  }

  Duration sourceTime() {
    return sourceTime;
  }

  TargetReader reader(Layout layout) {
    return services
        .readers()
        .open(
            entry.definition(),
            layout,
            layout.mapping().masking(entry.id(), services.source().hashSalt()),
            this::committed);
  }

  RowEncoder encoder(Layout layout) {
    return layout.encoder(
        entry.definition(), committed().catalog().dates(), services.source().hashSalt());
  }

  /**
   * What follows each condition on the source, so that it has no rows that the filter keeps out.
   */
  String andFilter() {
    return entry.layout().mapping().andFilter(entry.definition());
  }

  /** Whether the target keeps rows that the source has lost. */
  boolean isArchive() {
    return committed().catalog().capture().archives(entry.id());
  }

  Problem problem(SQLException failure) {
    return link.problem(failure);
  }

  /** The committed counter. Reads that follow show every change up to it. */
  Version counter() throws SQLException {
    Mark mark = committed().ledger().committed();
    MySqlServer.requireReached(connection(), mark.position());
    return mark.version();
  }

  /** Whether a row with this version was neither streamed nor copied, since none goes so high. */
  boolean isForeign(long version) {
    Version highest = stream.committed().ledger().highestVersion();
    return Long.compareUnsigned(version, highest.forSnapshot()) > 0;
  }

  /**
   * Waits until ClickHouse has every change that a read has shown so far, or a consistent read
   * holds.
   */
  void awaitStream() throws SQLException, InterruptedException {
    Connection open = connection();
    stream.awaitStream(link.server().seen(open));
    committed();
  }

  /** The same, and until the reader's replica has them too. */
  void awaitStream(TargetReader reader) throws SQLException, InterruptedException {
    awaitStream();
    reader.awaitFetches();
  }

  /** From now on, reads show one moment, which includes every change up to the counter given. */
  Version openSnapshot() throws SQLException {
    Version counter = counter();
    execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    execute("SAVEPOINT " + SAVEPOINT);
    return counter;
  }

  /**
   * Keeps the consistent read, but gives up its metadata lock, behind which DDL and all after it
   * queue.
   */
  void yieldToDdl() throws SQLException, InterruptedException {
    execute("ROLLBACK TO SAVEPOINT " + SAVEPOINT);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  void closeSnapshot() throws SQLException {
    execute("ROLLBACK");
  }

  @Override
  public void close() {
    link.close();
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection().createStatement()) {
      statement.execute(sql);
    }
  }
}
