package dev.baton.node.check;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.mysql.Grants;
import dev.baton.node.mysql.ServerVersion;
import dev.baton.node.mysql.sql.MySqlNames;
import dev.baton.node.schema.TableDefinition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The privileges that Baton's user lacks on one MySQL server. */
final class MySqlGrants {
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143);
  private static final Set<Integer> NO_SUCH = Set.of(1049, 1146);

  /** MySQL admits that a table is missing only to who may read all of its database. */
  private static final String NO_TABLE = "baton check looks for no such table";

  private final Connection connection;
  private final Grants grants;
  private final String account;
  private final boolean wildcards;

  MySqlGrants(Connection connection, Map<String, String> variables) throws SQLException {
    this.connection = connection;
    this.wildcards = !"ON".equals(variables.get("partial_revokes"));
    try (Statement statement = connection.createStatement()) {
      grants = Grants.read(statement);
      try (ResultSet row = statement.executeQuery("SELECT CURRENT_USER()")) {
        row.next();
        String user = row.getString(1);
        int at = user.lastIndexOf('@');
        account =
            MySqlNames.quote(user.substring(0, at))
                + "@"
                + MySqlNames.quote(user.substring(at + 1));
      }
    }
  }

  /** Whether it may ask how the server replicates and logs. */
  boolean seesStatus() {
    return Stream.of("REPLICATION CLIENT", "BINLOG MONITOR", "SUPER")
        .anyMatch(grants::hasEverywhere);
  }

  Optional<Finding> forSeveralHosts() throws SQLException {
    return ServerVersion.of(connection).mariaDb()
            && Stream.of("SLAVE MONITOR", "REPLICA MONITOR", "SUPER")
                .noneMatch(grants::hasEverywhere)
        ? Optional.of(
            lacks(false, "SLAVE MONITOR", "*.*", "to tell a stopped replica from a primary"))
        : Optional.empty();
  }

  List<Finding> findings(CaptureConfig capture, Collection<TableDefinition> visible)
      throws SQLException {
    List<Finding> findings = new ArrayList<>();
    if (!grants.hasEverywhere("REPLICATION SLAVE")) {
      findings.add(lacks(true, "REPLICATION SLAVE", "*.*", "to read the binlog"));
    }
    if (!seesStatus()) {
      findings.add(lacks(true, "REPLICATION CLIENT", "*.*", "to ask how the server replicates"));
    }
    Set<TableId> tables = new TreeSet<>();
    visible.forEach(table -> tables.add(table.id()));
    for (String name : plain(capture.tableInclude())) {
      String[] parts = name.split("\\.", 2);
      Optional.of(new TableId(parts[0], parts[1])).filter(capture::captures).ifPresent(tables::add);
    }
    Set<String> databases = new TreeSet<>(plain(capture.databaseInclude()));
    tables.forEach(table -> databases.add(table.database()));
    if (databases.isEmpty() && !grants.hasEverywhere("SELECT")) {
      findings.add(lacks(true, "SELECT", "*.*", "to see the captured tables"));
    }
    for (String database : databases) {
      if (!mayRead(new TableId(database, NO_TABLE))) {
        findings.addAll(reading(database, tables, capture));
      }
    }
    visible.stream()
        .filter(table -> table.key().isEmpty() || capture.logsChanges(table.id()))
        .map(table -> table.id().database())
        .distinct()
        .filter(database -> !grants.has("LOCK TABLES", database))
        .forEach(
            database ->
                findings.add(
                    lacks(
                        true,
                        "LOCK TABLES",
                        all(database),
                        "to copy a table without a key or with a changelog while the server is busy")));
    return findings;
  }

  /** Of a database that it may not read as a whole. */
  private List<Finding> reading(String database, Set<TableId> tables, CaptureConfig capture)
      throws SQLException {
    List<TableId> own = tables.stream().filter(table -> table.database().equals(database)).toList();
    boolean listed =
        !capture.tableInclude().isEmpty()
            && plain(capture.tableInclude()).size() == capture.tableInclude().size();
    List<Finding> findings = new ArrayList<>();
    for (TableId table : own) {
      if (!mayRead(table)) {
        findings.add(lacks(true, "SELECT", MySqlNames.quote(table), "to copy that table"));
      }
    }
    return listed
        ? findings
        : List.of(
            lacks(
                own.isEmpty() || !findings.isEmpty(),
                "SELECT",
                all(database),
                "to see and copy each captured table, new ones too"));
  }

  private boolean mayRead(TableId table) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT * FROM " + MySqlNames.quote(table) + " LIMIT 0");
      return true;
    } catch (SQLException e) {
      if (!DENIED.contains(e.getErrorCode()) && !NO_SUCH.contains(e.getErrorCode())) {
        throw e;
      }
      return NO_SUCH.contains(e.getErrorCode());
    }
  }

  private Finding lacks(boolean fails, String privilege, String on, String purpose) {
    return new Finding(
        fails,
        Problem.of(
            Code.ACCESS_DENIED,
            "%s lacks %s on %s, which Baton needs %s".formatted(account, privilege, on, purpose),
            "Grant it."),
        List.of("GRANT %s ON %s TO %s".formatted(privilege, on, account)));
  }

  /** In a grant on a database, _ and % would match other names too. */
  private String all(String database) {
    return MySqlNames.quote(wildcards ? database.replaceAll("[_%\\\\]", "\\\\$0") : database)
        + ".*";
  }

  /** The names among regular expressions. */
  private static List<String> plain(List<String> patterns) {
    return patterns.stream()
        .map(it -> it.replace("\\.", "."))
        .filter(it -> it.matches("(?U)[\\w-]+(\\.[\\w-]+)?"))
        .toList();
  }
}
