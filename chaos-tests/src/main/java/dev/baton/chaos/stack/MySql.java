package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Failure;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A MySQL server, and its administrator's connection to it, which passes no proxy. */
public record MySql(Server server) {
  /** The account that nodes use. It has only the grants that Baton needs. */
  public static final String USER = "baton";

  public static final String PASSWORD = "local-source";
  public static final String ROOT_PASSWORD = "local-root";

  /** A database whose rows the binlog leaves out. */
  public static final String UNLOGGED = "unlogged";

  static final String CREATE_USER =
      """
      CREATE USER '%1$s'@'%%' IDENTIFIED BY '%2$s';
      GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '%1$s'@'%%';
      """
          .formatted(USER, PASSWORD);

  private static final Pattern PLACE = Pattern.compile("binlog\\.(\\d+):(\\d+)");
  private static final Pattern MARIADB_GTID = Pattern.compile("(\\d+)-\\d+-(\\d+)(?=,|$)");

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  /** Switches TLS on until the server's next start, as MySQL has it by default. */
  public void offerTls() {
    execute("SET sql_log_bin = 0", "SET GLOBAL tls_version = DEFAULT", "ALTER INSTANCE RELOAD TLS");
  }

  /** Opens a connection as root, which takes several statements at once. */
  public Connection connect() throws SQLException {
    return connect(server.address());
  }

  private static Connection connect(Address address) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://"
            + address
            + "/?sslMode=DISABLED&allowPublicKeyRetrieval=true&allowMultiQueries=true"
            + "&characterEncoding=UTF-8&jdbcCompliantTruncation=false"
            + "&connectTimeout=5000&socketTimeout=600000",
        "root",
        ROOT_PASSWORD);
  }

  static boolean answers(Address address) {
    try (Connection connection = connect(address)) {
      return connection.isValid(5);
    } catch (SQLException notYet) {
      return false;
    }
  }

  /** Runs scripts of one or more statements, all in one new connection. */
  public void execute(String... scripts) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String script : scripts) {
        statement.execute(script);
      }
    } catch (SQLException e) {
      throw new Failure("MySQL refused " + String.join("; ", scripts), e);
    }
  }

  /** The rows of a query as text, with NULL as {@code \N}. */
  public List<List<String>> rows(String sql, String... parameters) {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      List<List<String>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            String value = result.getString(i);
            row.add(value == null ? "\\N" : value);
          }
          rows.add(row);
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new Failure("MySQL refused " + sql, e);
    }
  }

  /** The first value of a query's first row. */
  public String value(String sql, String... parameters) {
    return rows(sql, parameters).get(0).get(0);
  }

  /** Ends every prepared XA transaction. Each is listed as format, two lengths, and both parts. */
  public void rollBackPrepared() {
    boolean mariaDb = isMariaDb();
    for (List<String> xa : rows(mariaDb ? "XA RECOVER FORMAT = 'SQL'" : "XA RECOVER CONVERT XID")) {
      String hex = xa.get(3).substring("0x".length());
      int branch = 2 * Integer.parseInt(xa.get(1));
      execute(
          "XA ROLLBACK "
              + (mariaDb
                  ? xa.get(3)
                  : "X'%s', X'%s', %s"
                      .formatted(hex.substring(0, branch), hex.substring(branch), xa.get(0))));
    }
  }

  /**
   * Makes the view {@code numbers.s}, whose {@code n} goes from 1 to a million. MySQL 5.7 has no
   * recursive query.
   */
  public void createNumbers() {
    execute(
        """
    SET sql_log_bin = 0;
    CREATE DATABASE IF NOT EXISTS numbers;
    CREATE OR REPLACE VIEW numbers.d AS SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4
      UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9;
    CREATE OR REPLACE VIEW numbers.t AS SELECT DISTINCT a.n * 100 + b.n * 10 + c.n AS n FROM numbers.d a, numbers.d b, numbers.d c;
    CREATE OR REPLACE VIEW numbers.s AS SELECT a.n * 1000 + b.n + 1 AS n FROM numbers.t a, numbers.t b
    """);
  }

  public boolean isMariaDb() {
    return value("SELECT VERSION()").contains("MariaDB");
  }

  /**
   * All transactions that the server has committed: its GTIDs, or if it may give none, FILE:OFFSET.
   */
  public String position() {
    if (isMariaDb()) {
      return value("SELECT @@global.gtid_binlog_pos");
    }
    if (value("SELECT @@global.gtid_mode").equals("ON")) {
      return value("SELECT @@global.gtid_executed").replace("\n", "");
    }
    return String.join(":", binlogEnd());
  }

  /** The present binlog file, and its size. */
  public List<String> binlogEnd() {
    List<List<String>> files = rows("SHOW BINARY LOGS");
    return files.get(files.size() - 1).subList(0, 2);
  }

  /** Starts a new binlog file, and returns its name. */
  public String rotateBinlog() {
    execute("FLUSH BINARY LOGS");
    return binlogEnd().get(0);
  }

  /** Those releases have no tagged GTIDs, and older names for some statements. */
  public boolean isBefore84() {
    return value("SELECT VERSION()").matches("5\\..*|8\\.0\\..*|.*MariaDB.*");
  }

  /** The statement that forgets every transaction, as this release spells it. */
  public String resetStatement() {
    return isBefore84() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
  }

  /**
   * Whether one position, of the server or of Baton, includes another that {@link #position} gave.
   */
  public boolean isSubset(String position, String of) {
    Matcher wanted = PLACE.matcher(position);
    if (wanted.matches()) {
      Matcher reached = PLACE.matcher(of);
      return reached.find() && Arrays.compare(numbers(wanted), numbers(reached)) <= 0;
    }
    if (MARIADB_GTID.matcher(position).lookingAt()) {
      return MARIADB_GTID
          .matcher(position)
          .results()
          .allMatch(
              gtid ->
                  MARIADB_GTID
                      .matcher(of)
                      .results()
                      .anyMatch(
                          it ->
                              it.group(1).equals(gtid.group(1))
                                  && Long.parseLong(it.group(2)) >= Long.parseLong(gtid.group(2))));
    }
    return position.isEmpty()
        || (!of.isEmpty()
            && !of.contains("@")
            && value("SELECT GTID_SUBSET(?, ?)", position, of).equals("1"));
  }

  private static long[] numbers(Matcher place) {
    return new long[] {Long.parseLong(place.group(1)), Long.parseLong(place.group(2))};
  }
}
