package dev.baton.node.mysql;

import com.google.common.base.Splitter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** One source that a server replicates from, as a row of SHOW REPLICA STATUS. */
public record ReplicaChannel(Map<String, String> row) {
  private static final int NEEDS_PRIVILEGE = 1227;

  /**
   * MariaDB shows them only with SLAVE MONITOR, which REPLICATION CLIENT doesn't include. Without
   * it, its variables tell of the default channel, while that runs.
   */
  public static List<ReplicaChannel> read(Connection connection) throws SQLException {
    ServerVersion version = ServerVersion.of(connection);
    String sql =
        version.mariaDb()
            ? "SHOW ALL SLAVES STATUS"
            : version.isMySqlFrom(80_022) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
    try {
      return Queries.rows(connection, sql).stream().map(ReplicaChannel::new).toList();
    } catch (SQLException e) {
      if (!version.mariaDb() || e.getErrorCode() != NEEDS_PRIVILEGE) {
        throw e;
      }
    }
    if (!Queries.pairs(connection, "SHOW GLOBAL STATUS LIKE 'Slave_running'").containsValue("ON")) {
      return List.of();
    }
    Map<String, String> row = Queries.pairs(connection, "SHOW GLOBAL VARIABLES LIKE 'replicate%'");
    row.putAll(Map.of("Slave_IO_Running", "Yes", "Slave_SQL_Running", "Yes"));
    return List.of(new ReplicaChannel(row));
  }

  static ServerState.Role role(List<ReplicaChannel> channels, boolean readOnly) {
    ServerState.Role role = readOnly ? ServerState.Role.READ_ONLY : ServerState.Role.PRIMARY;
    for (ReplicaChannel channel : channels) {
      String receiving = channel.thread("IO");
      boolean applying = channel.thread("SQL").equals("Yes");
      if (applying && receiving.equals("Yes")) {
        return ServerState.Role.REPLICA;
      }
      if (readOnly || applying || !receiving.equals("No")) {
        role = ServerState.Role.STRANDED;
      } else if (role == ServerState.Role.PRIMARY) {
        role = ServerState.Role.DETACHED;
      }
    }
    return role;
  }

  /** Empty too if this release lacks the column. */
  List<String> list(String column) {
    return Splitter.on(',').omitEmptyStrings().splitToList(Queries.field(row, column));
  }

  private String thread(String name) {
    return Queries.field(row, "Replica_" + name + "_Running")
        + Queries.field(row, "Slave_" + name + "_Running");
  }
}
