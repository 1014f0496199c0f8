package dev.baton.chaos.workload;

import dev.baton.chaos.stack.MySql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A shop's two tables, and seeded transactions that insert, update, delete and re-key in both. */
final class Shop {
  static final List<String> TABLES = List.of("orders", "payments");
  static final String SCHEMA =
      """
      CREATE TABLE orders (
        id BIGINT PRIMARY KEY, revision BIGINT NOT NULL, amount DECIMAL(10,2) NOT NULL,
        state ENUM('new', 'paid', 'shipped') NOT NULL, note VARCHAR(40),
        changed DATETIME(3) NOT NULL DEFAULT NOW(3) ON UPDATE NOW(3));
      CREATE TABLE payments (
        id BIGINT PRIMARY KEY, revision BIGINT NOT NULL, amount DECIMAL(10,2) NOT NULL,
        state ENUM('pending', 'settled', 'refunded') NOT NULL, note VARCHAR(40),
        changed TIMESTAMP(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6))
      """;
  private static final List<String> NOTES =
      List.of("", "gift", "it's urgent", "für Zoë", "🚚 by noon");

  private final String database;
  private final Random random;

  /** The source of ids and revisions alike. */
  private long counter;

  Shop(String database, long seed) {
    this.database = database;
    random = new Random(seed);
  }

  /** Runs a transaction's statements, but doesn't commit. Its first change is an insert. */
  List<Change> change(Connection connection, int statementsPerTable) throws SQLException {
    long newestOld = counter;
    List<Change> changes = new ArrayList<>();
    for (String table : TABLES) {
      changes.add(insert(connection, table));
      for (int i = 1; i < statementsPerTable; i++) {
        changes.addAll(changeAny(connection, table, newestOld));
      }
    }
    return changes;
  }

  Change insert(Connection connection, String table) throws SQLException {
    long id = ++counter;
    String sql =
        "INSERT INTO "
            + name(table)
            + " (id, revision, amount, state, note) VALUES (?, ?, ?, 1, NULLIF(?, ''))";
    run(connection, sql, id, id, amount(), NOTES.get(random.nextInt(NOTES.size())));
    return new Change(table, id, id);
  }

  /** Whether the transaction that began with this insert was committed. Waits for its end. */
  boolean wasCommitted(Connection connection, Change first) throws SQLException {
    String sql = "SELECT 1 FROM " + name(first.table()) + " WHERE id = ? FOR SHARE";
    return firstNumber(connection, sql, first.id()) != 0;
  }

  private List<Change> changeAny(Connection connection, String table, long newestOld)
      throws SQLException {
    int choice = random.nextInt(10);
    String pick = "SELECT id FROM " + name(table) + " WHERE id >= ? ORDER BY id LIMIT 1";
    long id = firstNumber(connection, pick, random.nextLong(newestOld + 1));
    // The transaction's own rows are left alone, as its first tells whether the commit happened.
    if (id == 0 || id > newestOld || choice < 3) {
      return List.of(insert(connection, table));
    }
    if (choice < 5) {
      run(connection, "DELETE FROM " + name(table) + " WHERE id = ?", id);
      return List.of(Change.delete(table, id));
    }
    long revision = ++counter;
    long newId = choice == 5 ? revision : id;
    run(
        connection,
        "UPDATE " + name(table) + " SET id = ?, revision = ?, amount = ?, state = ? WHERE id = ?",
        newId,
        revision,
        amount(),
        1 + random.nextInt(3),
        id);
    Change written = new Change(table, newId, revision);
    return newId == id ? List.of(written) : List.of(Change.delete(table, id), written);
  }

  private BigDecimal amount() {
    return BigDecimal.valueOf(random.nextInt(100_000), 2);
  }

  private String name(String table) {
    return MySql.quote(database) + "." + table;
  }

  private static void run(Connection connection, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.executeUpdate();
    }
  }

  private static long firstNumber(Connection connection, String sql, long value)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setLong(1, value);
      try (ResultSet result = statement.executeQuery()) {
        return result.next() ? result.getLong(1) : 0;
      }
    }
  }
}
