package dev.baton.chaos.bench;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.workload.Generated;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Changes to new tables in a database of their own, the same for each run.
 *
 * @param columns of each table
 * @param perScript how many changes each script makes
 * @param script gives the nth script, which commits what it does
 */
record Load(
    String database,
    List<String> tables,
    String columns,
    long changes,
    int perScript,
    LongFunction<String> script) {
  /** Every load's size is a multiple of this. */
  static final int STEP = 1000;

  private static final String ORDERS =
      "id BIGINT PRIMARY KEY, k INT NOT NULL, amount DECIMAL(12,2) NOT NULL,"
          + " ts DATETIME(6) NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL";
  private static final int INSERTS = 700;
  private static final int UPDATES = 250;
  private static final int DELETES = 50;

  /** Updates go to so many of the latest transactions' rows, which MySQL has in its cache. */
  private static final int RECENT = 1000;

  private static final int WIDE_GROUPS = 25;

  /** Transactions of 700 inserts, 250 updates and 50 deletes, each in the next table. */
  static Load mixed(String database, long changes, int tables) {
    List<String> names = Generated.names(tables);
    return new Load(
        database,
        names,
        ORDERS,
        changes,
        STEP,
        n -> {
          SplittableRandom random = new SplittableRandom(n);
          String table = names.get((int) (n % tables));
          long block = n / tables;
          // Deletes take the start of each block of ids, and updates stay clear of it.
          long updated =
              (block - random.nextLong(Math.min(block + 1, RECENT))) * INSERTS
                  + random.nextInt(DELETES, INSERTS - UPDATES + 1);
          return "BEGIN; %s; UPDATE %s SET k = k + 1, amount = amount + 1, ts = ts + INTERVAL 1 DAY %s; DELETE FROM %s %s; COMMIT"
              .formatted(
                  insert(table, block * INSERTS, INSERTS, id -> order(id, random)),
                  table,
                  range(updated, UPDATES),
                  table,
                  range(block * INSERTS, DELETES));
        });
  }

  /** Transactions that each insert one row. */
  static Load oneRow(String database, long changes) {
    return new Load(
        database,
        Generated.names(1),
        ORDERS,
        changes,
        STEP,
        n -> {
          SplittableRandom random = new SplittableRandom(n);
          return LongStream.range(n * STEP, (n + 1) * STEP)
              .mapToObj(id -> insert("t0", id, 1, same -> order(id, random)))
              .collect(Collectors.joining(";"));
        });
  }

  /** Inserts of 101 columns, about 1 KB. */
  static Load wide(String database, long changes) {
    String columns =
        IntStream.range(0, WIDE_GROUPS)
            .mapToObj(
                ", n%1$d INT, d%1$d DECIMAL(12,2), t%1$d DATETIME(6), s%1$d VARCHAR(40)"::formatted)
            .collect(Collectors.joining());
    return inserts(
        database,
        columns,
        changes,
        random ->
            Stream.generate(() -> values(random) + ",'" + digits(random, 20) + "'")
                .limit(WIDE_GROUPS)
                .collect(Collectors.joining(",")));
  }

  /** Inserts of a document of about 1 KB, with 54 values. */
  static Load json(String database, long changes) {
    return inserts(
        database,
        ", doc JSON NOT NULL",
        changes,
        random ->
            Stream.generate(
                    () ->
                        "{\"sku\":\"%s\",\"count\":%d,\"price\":%d.%s,\"gift\":%b,\"note\":\"a \\\\\"b\\\\\" %s\"}"
                            .formatted(
                                digits(random, 12),
                                random.nextInt(100),
                                random.nextInt(1000),
                                digits(random, 2),
                                random.nextBoolean(),
                                digits(random, 10)))
                .limit(10)
                .collect(
                    Collectors.joining(
                        ",",
                        "'{\"user\":%d,\"tags\":[\"new\",\"é\",null],\"items\":["
                            .formatted(random.nextLong()),
                        "]}'")));
  }

  /** So many of its changes, from the one after {@code skipped}. */
  Load part(long skipped, long count) {
    return new Load(
        database, tables, columns, count, perScript, n -> script.apply(n + skipped / perScript));
  }

  void create(MySql mysql) {
    mysql.execute(
        Stream.concat(
                Stream.of("CREATE DATABASE " + database, "USE " + database),
                tables.stream().map(table -> "CREATE TABLE %s (%s)".formatted(table, columns)))
            .toArray(String[]::new));
  }

  /** Commits all changes, and tells after each script how many are done. */
  void write(MySql mysql, LongConsumer progress) {
    try (Connection connection = mysql.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("USE " + database);
      statement.setEscapeProcessing(false);
      for (long n = 0; n < changes / perScript; n++) {
        statement.execute(script.apply(n));
        long changed = 0;
        for (; statement.getUpdateCount() >= 0; statement.getMoreResults()) {
          changed += statement.getUpdateCount();
        }
        if (changed != perScript) {
          throw new Failure("A script changed %d rows, not %d".formatted(changed, perScript));
        }
        progress.accept((n + 1) * perScript);
      }
    } catch (SQLException e) {
      throw new Failure("Can't write the backlog", e);
    }
  }

  private static Load inserts(
      String database, String columns, long changes, Function<SplittableRandom, String> values) {
    return new Load(
        database,
        Generated.names(1),
        "id BIGINT PRIMARY KEY" + columns,
        changes,
        STEP,
        n -> {
          SplittableRandom random = new SplittableRandom(n);
          return insert("t0", n * STEP, STEP, id -> id + "," + values.apply(random));
        });
  }

  private static String insert(String table, long firstId, int rows, LongFunction<String> row) {
    return LongStream.range(firstId, firstId + rows)
        .mapToObj(row)
        .collect(Collectors.joining("),(", "INSERT INTO " + table + " VALUES (", ")"));
  }

  private static String range(long first, int count) {
    return "WHERE id >= " + first + " AND id < " + (first + count);
  }

  private static String order(long id, SplittableRandom random) {
    return id
        + ","
        + values(random)
        + ",'"
        + digits(random, 120)
        + "','"
        + digits(random, 60)
        + "'";
  }

  /** A number, an amount and a time. */
  private static String values(SplittableRandom random) {
    return random.nextInt(1_000_000)
        + ("," + random.nextInt(1_000_000) + "." + digits(random, 2))
        + (",'2025-06-" + random.nextInt(1, 31) + " " + random.nextInt(24))
        + (":" + random.nextInt(60) + ":" + random.nextInt(60) + "." + digits(random, 6) + "'");
  }

  private static String digits(SplittableRandom random, int count) {
    char[] digits = new char[count];
    for (int i = 0; i < count; i++) {
      digits[i] = (char) ('0' + random.nextInt(10));
    }
    return new String(digits);
  }
}
