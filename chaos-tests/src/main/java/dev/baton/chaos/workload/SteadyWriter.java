package dev.baton.chaos.workload;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the tables {@code orders} and {@code payments}, both in each transaction, and knows
 * exactly which changes were committed, also when MySQL goes away during a commit.
 */
public final class SteadyWriter implements AutoCloseable {
  public static final List<String> TABLES = Shop.TABLES;
  private static final int STATEMENTS_PER_TABLE = 4;
  private static final int MAX_ATTEMPTS = 10;

  private final String database;
  private final Shop shop;
  private final List<Change> committed = new ArrayList<>();
  private volatile MySql mysql;
  private volatile boolean writing;
  private @Nullable Connection connection;
  private CompletableFuture<?> background = CompletableFuture.completedFuture(true);

  private SteadyWriter(MySql mysql, String database, long seed) {
    this.mysql = mysql;
    this.database = database;
    shop = new Shop(database, seed);
  }

  /** Creates the database if need be, and the tables with so many rows each, which no view sees. */
  public static SteadyWriter create(MySql mysql, String database, int rows, long seed) {
    String name = MySql.quote(database);
    mysql.execute("CREATE DATABASE IF NOT EXISTS " + name, "USE " + name, Shop.SCHEMA);
    SteadyWriter writer = new SteadyWriter(mysql, database, seed);
    try (Connection loading = mysql.connect()) {
      loading.setAutoCommit(false);
      for (int i = 0; i < rows * TABLES.size(); i++) {
        writer.shop.insert(loading, TABLES.get(i % TABLES.size()));
      }
      loading.commit();
    } catch (SQLException e) {
      throw new Failure("Can't load " + database, e);
    }
    return writer;
  }

  public String database() {
    return database;
  }

  /** Commits so many transactions of about nine changes each, and returns. */
  public void write(int transactions) {
    for (int i = 0; i < transactions; i++) {
      commitOne();
    }
  }

  /** Writes in the background, with 20 ms between transactions. */
  public SteadyWriter start() {
    return start(Duration.ofMillis(20));
  }

  public SteadyWriter start(Duration pause) {
    stop();
    writing = true;
    background =
        CompletableFuture.runAsync(
            () -> {
              while (writing) {
                commitOne();
                Uninterruptibles.sleepUninterruptibly(pause);
              }
            },
            task -> {
              Thread thread = new Thread(task, "steady-writer");
              thread.setDaemon(true);
              thread.start();
            });
    return this;
  }

  /** Waits until the background has committed so many more changes. */
  public void awaitMore(int changes) {
    long goal = count() + changes;
    Await.until(changes + " more changes", () -> count() >= goal || background.isDone());
    if (count() < goal) {
      stop();
      throw new Failure("The writer doesn't run");
    }
  }

  /** Stops the background after its current transaction, and throws what ended it early. */
  public void stop() {
    writing = false;
    try {
      background.join();
    } catch (CompletionException e) {
      throw new Failure("The writer has stopped", e);
    }
  }

  /** Writes to another server once the connection to the current one is lost. */
  public void moveTo(MySql promoted) {
    mysql = promoted;
  }

  /** How many rows a view must have seen. A changed key counts as two. */
  public long count() {
    synchronized (committed) {
      return committed.size();
    }
  }

  public List<Change> changes() {
    synchronized (committed) {
      return List.copyOf(committed);
    }
  }

  @Override
  public void close() {
    try {
      stop();
    } finally {
      disconnect();
    }
  }

  private synchronized void commitOne() {
    List<Change> inDoubt = List.of();
    for (int attempt = 1; ; attempt++) {
      try {
        Connection current = connection();
        if (inDoubt.isEmpty() || !shop.wasCommitted(current, inDoubt.get(0))) {
          inDoubt = shop.change(current, STATEMENTS_PER_TABLE);
        }
        current.commit();
        synchronized (committed) {
          committed.addAll(inDoubt);
        }
        return;
      } catch (SQLException e) {
        disconnect();
        if (attempt == MAX_ATTEMPTS) {
          throw new Failure("The writer can't commit", e);
        }
      }
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = Await.value("MySQL to take the writer back", Await.PATIENCE, this::tryConnect);
      connection.setAutoCommit(false);
    }
    return connection;
  }

  private Optional<Connection> tryConnect() {
    try {
      return Optional.of(mysql.connect());
    } catch (SQLException down) {
      return Optional.empty();
    }
  }

  private synchronized void disconnect() {
    try {
      if (connection != null) {
        connection.abort(Runnable::run);
      }
    } catch (SQLException e) {
      throw new Failure("Can't close the writer's connection", e);
    } finally {
      connection = null;
    }
  }
}
