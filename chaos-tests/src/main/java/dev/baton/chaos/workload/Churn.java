package dev.baton.chaos.workload;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Commits seeded transactions in the background until it is closed. It keeps no record of them. */
public final class Churn implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(2);

  private final AtomicLong commits = new AtomicLong();
  private final CompletableFuture<Void> running;
  private volatile boolean open = true;

  private Churn(MySql mysql, Random random, Function<Random, String> transaction) {
    running =
        CompletableFuture.runAsync(
            () -> write(mysql, random, transaction),
            task -> {
              Thread thread = new Thread(task, "churn");
              thread.setDaemon(true);
              thread.start();
            });
  }

  /** {@code transaction} gives the statements of each. Returns once the first is committed. */
  public static Churn start(MySql mysql, long seed, Function<Random, String> transaction) {
    Churn churn = new Churn(mysql, new Random(seed), transaction);
    Await.until("a first transaction", () -> churn.commits() > 0 || churn.running.isDone());
    return churn;
  }

  public long commits() {
    return commits.get();
  }

  /** Throws what has ended it early. */
  @Override
  public void close() {
    open = false;
    try {
      running.join();
    } catch (CompletionException e) {
      throw new Failure("The writer has stopped", e);
    }
  }

  private void write(MySql mysql, Random random, Function<Random, String> transaction) {
    try (Connection connection = mysql.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (open) {
        statement.execute(transaction.apply(random));
        connection.commit();
        commits.incrementAndGet();
        Uninterruptibles.sleepUninterruptibly(PAUSE);
      }
    } catch (SQLException e) {
      throw new Failure("MySQL refused a transaction", e);
    }
  }
}
