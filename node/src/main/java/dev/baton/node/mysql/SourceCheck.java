package dev.baton.node.mysql;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Address;
import dev.baton.node.util.Heap;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The settings that a server needs for its binlog to hold every change in full. */
public final class SourceCheck {
  private SourceCheck() {}

  /** Throws {@code SOURCE_MISCONFIGURED}, naming every setting that is wrong. */
  static void require(Connection connection, Address address) throws SQLException {
    Map<String, String> variables = variables(connection, address);
    Map<String, String> needed = wrong(variables, !ReplicaChannel.read(connection).isEmpty());
    if (!needed.isEmpty()) {
      throw new ProblemException(
          Code.SOURCE_MISCONFIGURED,
          "MySQL at %s has %s".formatted(address, list(needed.keySet(), variables)),
          "Baton needs a binlog with full row images: set %s in its configuration."
              .formatted(list(needed.keySet(), needed)));
    }
  }

  /** The global variables. Throws {@code SOURCE_MISCONFIGURED} if the server is too old. */
  public static Map<String, String> variables(Connection connection, Address address)
      throws SQLException {
    Map<String, String> variables = Queries.pairs(connection, "SHOW GLOBAL VARIABLES");
    if (!ServerVersion.of(connection).isSupported()) {
      throw new ProblemException(
          Code.SOURCE_MISCONFIGURED,
          "the server at %s is version %s".formatted(address, variables.get("version")),
          "Baton needs MySQL 5.7 or MariaDB 10.6, or later.");
    }
    return variables;
  }

  /** The values that are needed, of the variables that have others. */
  public static Map<String, String> wrong(Map<String, String> variables, boolean replica) {
    Map<String, String> needed = new TreeMap<>();
    needed.put("log_bin", "ON");
    needed.put("binlog_format", "ROW");
    needed.put("binlog_row_image", "FULL");
    if (replica) {
      String word = variables.containsKey("log_replica_updates") ? "replica" : "slave";
      needed.put("log_" + word + "_updates", "ON");
      if (!Set.of("0", "1").contains(variables.getOrDefault(word + "_parallel_workers", ""))) {
        needed.put(word + "_preserve_commit_order", "ON");
      }
    }
    // An event that is too large to read must be known to hold one row, since rows are counted.
    if (Double.parseDouble(variables.getOrDefault("binlog_row_event_max_size", "0"))
        > (double) Heap.ofThisProcess().mostEvent()) {
      needed.put("binlog_row_event_max_size", "8192");
    }
    // A server that lacks one of these always does what is needed.
    needed
        .entrySet()
        .removeIf(it -> it.getValue().equals(variables.getOrDefault(it.getKey(), it.getValue())));
    return needed;
  }

  /** Tells for a database whether binlog-do-db and binlog-ignore-db let its changes be logged. */
  public static Predicate<String> loggedDatabases(Connection connection) throws SQLException {
    Map<String, String> status = Queries.binlogStatus(connection);
    String only = "," + Queries.field(status, "Binlog_Do_DB") + ",";
    String ignored = "," + Queries.field(status, "Binlog_Ignore_DB") + ",";
    return database ->
        only.equals(",,")
            ? !ignored.contains("," + database + ",")
            : only.contains("," + database + ",");
  }

  private static String list(Set<String> names, Map<String, String> values) {
    return names.stream()
        .map(name -> name + "=" + values.get(name))
        .collect(Collectors.joining(", "));
  }
}
