package dev.baton.chaos.bench;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** Writes transactions of 700 inserts, 250 updates and 50 deletes to one table, from a seed. */
final class Backlog {
  static final String DATABASE = "bench";
  static final String TABLE = "changes";
  static final int PER_TRANSACTION = 1000;
  private static final String NAME = DATABASE + "." + TABLE;
  private static final int INSERTS = 700;
  private static final int UPDATES = 250;
  private static final int DELETES = 50;

  private final MySql mysql;
  private final SplittableRandom random = new SplittableRandom(1);

  /** Each transaction inserts a block of consecutive ids. */
  private long blocks;

  private Backlog(MySql mysql) {
    this.mysql = mysql;
  }

  /** Creates the table with one block, so that the first transaction has rows to change. */
  static Backlog create(MySql mysql) {
    Backlog backlog = new Backlog(mysql);
    mysql.execute(
        "CREATE DATABASE " + DATABASE,
        """
        CREATE TABLE %s (
          id BIGINT PRIMARY KEY, k INT NOT NULL, amount DECIMAL(12,2) NOT NULL,
          ts DATETIME(6) NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL)
        """
            .formatted(NAME),
        backlog.insertBlock());
    return backlog;
  }

  /** Commits so many changes, and tells after each transaction how many are done. */
  void write(long changes, LongConsumer progress) {
    try (Connection connection = mysql.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setEscapeProcessing(false);
      for (long done = PER_TRANSACTION; done <= changes; done += PER_TRANSACTION) {
        // Deletes take the start of each block, and updates stay clear of it.
        long deleted = (blocks - 1) * INSERTS;
        long updated =
            random.nextLong(blocks) * INSERTS + random.nextInt(DELETES, INSERTS - UPDATES + 1);
        int rows = statement.executeUpdate(insertBlock());
        rows +=
            statement.executeUpdate(
                "UPDATE "
                    + NAME
                    + " SET k = k + 1, amount = amount + 1, ts = ts + INTERVAL 1 DAY"
                    + range(updated, UPDATES));
        rows += statement.executeUpdate("DELETE FROM " + NAME + range(deleted, DELETES));
        if (rows != PER_TRANSACTION) {
          throw new Failure("A transaction of the backlog changed " + rows + " rows");
        }
        connection.commit();
        progress.accept(done);
      }
    } catch (SQLException e) {
      throw new Failure("Can't write the backlog", e);
    }
  }

  private static String range(long first, int count) {
    return " WHERE id >= " + first + " AND id < " + (first + count);
  }

  private String insertBlock() {
    StringBuilder sql = new StringBuilder("INSERT INTO " + NAME + " VALUES ");
    for (int i = 0; i < INSERTS; i++) {
      sql.append(i == 0 ? "(" : ",(").append(blocks * INSERTS + i);
      sql.append(',').append(random.nextInt(1_000_000));
      digits(sql.append(',').append(random.nextInt(1_000_000)).append('.'), 2);
      sql.append(",'2025-06-").append(random.nextInt(1, 31)).append(' ').append(random.nextInt(24));
      sql.append(':').append(random.nextInt(60)).append(':').append(random.nextInt(60));
      digits(sql.append('.'), 6);
      digits(sql.append("','"), 120);
      digits(sql.append("','"), 60);
      sql.append("')");
    }
    blocks++;
    return sql.toString();
  }

  private void digits(StringBuilder sql, int count) {
    for (int i = 0; i < count; i++) {
      sql.append((char) ('0' + random.nextInt(10)));
    }
  }
}
