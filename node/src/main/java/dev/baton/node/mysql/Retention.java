package dev.baton.node.mysql;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How long a server keeps its binlog.
 *
 * @param setting what decides it
 * @param kept empty if it is kept for ever, or on RDS if Baton's user may not read the setting
 */
public record Retention(String setting, Optional<Duration> kept) {
  public static final String RDS_SETTING = "binlog retention hours";
  public static final String SECONDS = "binlog_expire_logs_seconds";
  public static final String DAYS = "expire_logs_days";

  /** No such table or procedure, or no right to know. */
  private static final Set<Integer> HIDDEN = Set.of(1044, 1142, 1143, 1146, 1305, 1370);

  public static Retention read(Connection connection) throws SQLException {
    Optional<Duration> stored =
        rdsHours(connection, "SELECT name, value FROM mysql.rds_configuration");
    Optional<Duration> hours =
        stored.isPresent() ? stored : rdsHours(connection, "CALL mysql.rds_show_configuration()");
    return hours.isPresent() ? new Retention(RDS_SETTING, hours) : fromVariables(connection);
  }

  /** Whether it is RDS or Aurora, which have a setting of their own. */
  public boolean rds() {
    return setting.equals(RDS_SETTING);
  }

  /**
   * As it is now. Only RDS's setting that could be read is read again, to spare failing queries.
   */
  Retention reread(Connection connection) throws SQLException {
    return rds() && kept.isPresent() ? read(connection) : fromVariables(connection);
  }

  /** Warns once half of it is used up. */
  public Optional<Problem> warning(Duration lag) {
    return kept.filter(time -> lag.multipliedBy(2).compareTo(time) >= 0)
        .map(
            time ->
                Problem.of(
                    Code.BINLOG_RETENTION,
                    "Baton is %d s behind, and the source keeps its binlog for %d s"
                        .formatted(lag.toSeconds(), time.toSeconds()),
                    "Raise %s now, then remove what holds Baton up."
                        .formatted(rds() ? "RDS's \"" + setting + "\"" : setting)));
  }

  private static Retention fromVariables(Connection connection) throws SQLException {
    Map<String, String> variables =
        Queries.pairs(
            connection,
            "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('aurora_version', 'basedir',"
                + " 'binlog_expire_logs_seconds', 'binlog_expire_logs_auto_purge', 'expire_logs_days')");
    if (variables.containsKey("aurora_version")
        || variables.getOrDefault("basedir", "").startsWith("/rdsdbbin/")) {
      return new Retention(RDS_SETTING, Optional.empty());
    }
    long seconds = Long.parseLong(variables.getOrDefault(SECONDS, "0"));
    // MySQL 8.0 has both, and goes by the days only if the seconds are 0.
    double days = seconds > 0 ? 0 : Double.parseDouble(variables.getOrDefault(DAYS, "0"));
    Duration kept = Duration.ofSeconds(seconds).plusDays((long) days);
    boolean forEver = kept.isZero() || "OFF".equals(variables.get("binlog_expire_logs_auto_purge"));
    return new Retention(
        days == 0 && variables.containsKey(SECONDS) ? SECONDS : DAYS,
        forEver ? Optional.empty() : Optional.of(kept));
  }

  /** RDS's NULL keeps nothing. */
  private static Optional<Duration> rdsHours(Connection connection, String sql)
      throws SQLException {
    try {
      return Optional.ofNullable(Queries.pairs(connection, sql).get(RDS_SETTING))
          .map(hours -> Duration.ofHours(hours.matches("\\d{1,9}") ? Long.parseLong(hours) : 0));
    } catch (SQLException e) {
      if (!HIDDEN.contains(e.getErrorCode())) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
