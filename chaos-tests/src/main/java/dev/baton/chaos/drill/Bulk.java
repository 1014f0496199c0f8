package dev.baton.chaos.drill;

import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.Stack;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A table for large transactions, with a counting view of its own. Each transaction gives a range
 * of rows a revision that no other has, so the view can be checked without a list of changes.
 */
final class Bulk {
  static final String TABLE = "stock";

  /** Far below the default, so that a transaction larger than a batch is quick to write. */
  static final int BATCH_ROWS = 100_000;

  /** Half as many again as a batch holds, so that a change of all is split. */
  static final int ROWS = BATCH_ROWS * 3 / 2;

  /** What a changed row with an empty label takes in the binlog: two images of 11 bytes. */
  static final int BINLOG_BYTES_PER_ROW = 22;

  private final Stack stack;
  private final String database;
  private final AtomicInteger revisions = new AtomicInteger();
  private final Map<Integer, Integer> committed = new ConcurrentHashMap<>();

  private Bulk(Stack stack, String database) {
    this.stack = stack;
    this.database = database;
  }

  static Bulk create(Stack stack, String database) {
    stack.mysql().createNumbers();
    stack
        .mysql()
        .execute(
            "USE " + MySql.quote(database),
            """
            CREATE TABLE %1$s (
              id INT UNSIGNED PRIMARY KEY, revision INT NOT NULL, label VARCHAR(1000) NOT NULL);
            INSERT INTO %1$s SELECT n - 1, 0, '' FROM numbers.s WHERE n <= %2$d
            """
                .formatted(TABLE, ROWS));
    return new Bulk(stack, database);
  }

  void attachView() {
    stack.execute(
        """
        CREATE TABLE %s (id UInt32, revision Int32, copied Bool, at DateTime64(3) DEFAULT now64(3))
        ENGINE = %s
        """
            .formatted(seenTable(), Stack.deduplicatingEngine("revision")));
    stack.execute(
        """
        CREATE MATERIALIZED VIEW %1$s.%2$s_view TO %3$s AS
        SELECT id, revision, _version %% 2 = 1 AS copied FROM %1$s.%2$s
        """
            .formatted(ClickHouse.quote(database), TABLE, seenTable()));
  }

  /** Changes so many rows in one transaction, giving each a random label of an even length. */
  void change(int first, int rows, int labelLength) {
    int revision = revisions.incrementAndGet();
    String label = labelLength == 0 ? "''" : "HEX(RANDOM_BYTES(" + labelLength / 2 + "))";
    stack
        .mysql()
        .execute(
            "UPDATE %s.%s SET revision = %d, label = %s WHERE id >= %d AND id < %d"
                .formatted(MySql.quote(database), TABLE, revision, label, first, first + rows));
    committed.put(revision, rows);
  }

  /** How many rows the view has seen. */
  long seen() {
    return stack.clickhouse().number("SELECT count() FROM " + seenTable());
  }

  long copied() {
    return stack.clickhouse().number("SELECT countIf(copied) FROM " + seenTable());
  }

  /** A query for the time, {@code at}, of each row that the view has seen. */
  String arrivals() {
    return "SELECT at FROM " + seenTable();
  }

  /** Of the replica on which it is worst. */
  Rows tally() {
    return stack.replicas().stream()
        .map(this::tally)
        .max(Comparator.comparing(rows -> rows.lost() + rows.duplicated()))
        .orElseThrow();
  }

  private Rows tally(ClickHouse replica) {
    replica.sync(database, TABLE + "_seen");
    long expected = committed.values().stream().mapToLong(rows -> rows).sum();
    long found = 0;
    long seen = 0;
    String sql = "SELECT revision, groupBitmap(id), count() FROM %s WHERE NOT copied GROUP BY 1";
    for (List<String> row : replica.rows(sql.formatted(seenTable()))) {
      int due = committed.getOrDefault(Integer.parseInt(row.get(0)), 0);
      found += Math.min(due, Long.parseLong(row.get(1)));
      seen += Long.parseLong(row.get(2));
    }
    return new Rows(expected, expected - found, seen - found);
  }

  private String seenTable() {
    return ClickHouse.quote(database) + "." + TABLE + "_seen";
  }
}
