package dev.baton.chaos.workload;

import dev.baton.chaos.stack.MySql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Large tables for copies. Their ids run from 0, and their first rows are in no binlog. */
public enum Generated {
  /** Two numbers. */
  NARROW("n INT NOT NULL", "id * 7 % 1000003", 100_000),

  /** About 200 bytes of numbers, a time and text that hardly compresses. */
  MIXED(
      "k INT NOT NULL, amount DECIMAL(12,2) NOT NULL, ts DATETIME(6) NOT NULL,"
          + " c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL",
      "CRC32(id) % 1000000, CRC32(-id) % 100000000 / 100,"
          + " '2025-06-01' + INTERVAL CRC32(id) * 500 MICROSECOND,"
          + " LEFT(SHA2(id, 512), 120), LEFT(SHA2(id, 256), 60)",
      100_000),

  /** A value of 1 MiB. */
  MEGABYTE("body MEDIUMBLOB NOT NULL", "REPEAT(UNHEX(SHA2(id, 512)), 16384)", 50);

  private final String columns;
  private final String values;
  private final int perStatement;

  Generated(String columns, String values, int perStatement) {
    this.columns = columns;
    this.values = values;
    this.perStatement = perStatement;
  }

  /** Creates tables with so many rows each. */
  public void create(MySql mysql, String database, long rows, List<String> tables) {
    List<String> script = new ArrayList<>();
    script.add("USE " + MySql.quote(database));
    script.add("SET sql_log_bin = 0, cte_max_recursion_depth = " + perStatement);
    for (String table : tables) {
      script.add("CREATE TABLE %s (id BIGINT PRIMARY KEY, %s)".formatted(table, columns));
      for (long first = 0; first < rows; first += perStatement) {
        script.add(
            """
            INSERT INTO %s WITH RECURSIVE ids(id) AS (
              SELECT CAST(%d AS SIGNED) UNION ALL SELECT id + 1 FROM ids WHERE id + 1 < %d)
            SELECT id, %s FROM ids
            """
                .formatted(table, first, Math.min(rows, first + perStatement), values));
      }
    }
    mysql.execute(script.toArray(String[]::new));
  }

  /** The names t0, t1 and so on. */
  public static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "t" + i).toList();
  }
}
