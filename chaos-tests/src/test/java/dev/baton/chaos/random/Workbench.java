package dev.baton.chaos.random;

import dev.baton.chaos.stack.MySql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One session that sends random statements to the selected database. */
record Workbench(Connection connection, Dice dice) {
  /** Takes any value, and makes it fit. */
  static final String LENIENT = "SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'";

  /** Creates a database, selects it, and turns lenient. */
  static Workbench in(String database, Connection connection, Dice dice) throws SQLException {
    Workbench bench = new Workbench(connection, dice);
    bench.run("CREATE DATABASE " + database);
    bench.run("USE " + database);
    bench.run(LENIENT);
    return bench;
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  /** Whether MySQL took it. */
  boolean attempt(String sql) throws SQLException {
    try {
      run(sql);
      return true;
    } catch (SQLException refused) {
      if (connection.isClosed()) {
        throw new SQLException("MySQL hung up on " + sql, refused);
      }
      return false;
    }
  }

  /** The first value of each row. */
  List<String> list(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  /** For a table with a plain name. */
  List<String> indexes(String table) throws SQLException {
    return list(
        "SELECT DISTINCT index_name FROM information_schema.statistics"
            + " WHERE table_schema = DATABASE() AND table_name = '%s' ORDER BY 1".formatted(table));
  }

  /** Tries to insert so many rows, one at a time, as some repeat a key. */
  void insert(String table, int rows) throws SQLException {
    List<Field> fields = writable(table);
    RandomValues values = new RandomValues(dice);
    String names =
        fields.stream().map(f -> MySql.quote(f.name())).collect(Collectors.joining(", "));
    for (int i = 0; i < rows; i++) {
      String row = fields.stream().map(values::of).collect(Collectors.joining(", "));
      attempt("INSERT IGNORE INTO %s (%s) VALUES (%s)".formatted(MySql.quote(table), names, row));
    }
  }

  /** Tries so many updates, of keys too, and a delete for every fourth. */
  void change(String table, int times) throws SQLException {
    List<Field> fields = writable(table);
    for (int i = 0; i < times && !fields.isEmpty(); i++) {
      Field field = dice.pick(fields);
      String some = " ORDER BY RAND(%d) LIMIT ".formatted(dice.between(0, 999));
      attempt(
          "UPDATE IGNORE %s SET %s = %s%s2"
              .formatted(
                  MySql.quote(table),
                  MySql.quote(field.name()),
                  new RandomValues(dice).of(field),
                  some));
      if (dice.oneIn(4)) {
        attempt("DELETE FROM " + MySql.quote(table) + some + 1);
      }
    }
  }

  private List<Field> writable(String table) throws SQLException {
    return Field.of(connection, table).stream().filter(field -> !field.generated()).toList();
  }
}
