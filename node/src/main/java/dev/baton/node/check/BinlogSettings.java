package dev.baton.node.check;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.mysql.Retention;
import dev.baton.node.mysql.SourceCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Whether one MySQL server logs all that Baton needs, and keeps it for long enough. */
final class BinlogSettings {

  /** Below the first, a restart can lose the position; below the second, a night's outage. */
  private static final Duration TOO_SHORT = Duration.ofHours(1);

  private static final Duration SHORT = Duration.ofDays(1);

  /** Also the most that RDS allows. */
  private static final Duration ADVISED = Duration.ofDays(7);

  private final Map<String, String> variables;
  private final Retention retention;

  private final boolean persists;

  /** {@code persists} tells whether the server has SET PERSIST. */
  BinlogSettings(Map<String, String> variables, Retention retention, boolean persists) {
    this.persists = persists;
    this.variables = variables;
    this.retention = retention;
  }

  List<Finding> wrong(boolean replica) {
    List<Finding> findings = new ArrayList<>();
    SourceCheck.wrong(variables, replica)
        .forEach((name, needed) -> findings.add(wrong(name, needed)));
    return findings;
  }

  /** Without it, a crash of MySQL's machine can lose transactions that Baton has applied. */
  Optional<Finding> durability() {
    String sync = variables.getOrDefault("sync_binlog", "1");
    return sync.equals("1")
        ? Optional.empty()
        : Optional.of(
            Finding.warning(
                Problem.of(
                    Code.SOURCE_MISCONFIGURED,
                    "it has sync_binlog=%s, so a crash of its machine can lose transactions that Baton has applied, and then every table must be copied again"
                        .formatted(sync),
                    retention.rds()
                        ? "Set it to 1 in the RDS parameter group."
                        : "Set it to 1." + keep()),
                retention.rds() ? List.of() : List.of(set("sync_binlog", 1))));
  }

  Optional<Finding> retention() {
    if (retention.rds()) {
      return rdsRetention();
    }
    ToLongFunction<Duration> unit =
        retention.setting().equals(Retention.DAYS) ? Duration::toDays : Duration::toSeconds;
    return retention
        .kept()
        .flatMap(
            kept ->
                tooShort(
                    kept,
                    retention.setting() + " is " + unit.applyAsLong(kept),
                    set(retention.setting(), unit.applyAsLong(ADVISED))));
  }

  private Optional<Finding> rdsRetention() {
    String statement =
        "CALL mysql.rds_set_configuration('%s', %d)"
            .formatted(Retention.RDS_SETTING, ADVISED.toHours());
    if (retention.kept().isEmpty()) {
      return Optional.of(
          Finding.warning(
              Problem.of(
                  Code.BINLOG_RETENTION,
                  "this is RDS, which by default removes the binlog as soon as it can, and Baton's user may not read its \"%s\""
                      .formatted(Retention.RDS_SETTING),
                  "Look with CALL mysql.rds_show_configuration, and set it if it is NULL."),
              List.of(statement)));
    }
    Duration kept = retention.kept().get();
    return tooShort(
        kept,
        "RDS's \"%s\" is %s"
            .formatted(
                Retention.RDS_SETTING,
                kept.isZero() ? "NULL, which keeps nothing" : kept.toHours()),
        statement);
  }

  private static Optional<Finding> tooShort(Duration kept, String setting, String statement) {
    Problem problem =
        Problem.of(
            Code.BINLOG_RETENTION,
            setting + ", and after a longer outage every table must be copied again",
            "Raise it above the longest outage that you want to ride out.");
    return kept.compareTo(SHORT) >= 0
        ? Optional.empty()
        : Optional.of(new Finding(kept.compareTo(TOO_SHORT) < 0, problem, List.of(statement)));
  }

  private Finding wrong(String name, String needed) {
    String set = set(name, needed);
    if (retention.rds()) {
      return wrong(
          name,
          needed,
          name.equals("log_bin")
              ? "Turn on automated backups, which turns on the binlog."
              : "Set it in the RDS parameter group.",
          List.of());
    }
    return switch (name) {
      case "log_bin" ->
          wrong(
              name,
              needed,
              persists
                  ? "Remove skip-log-bin from MySQL's configuration, and restart it."
                  : "Add log-bin and a server-id to its configuration file, and restart it.",
              List.of());
      case "log_replica_updates", "log_slave_updates", "binlog_row_event_max_size" ->
          persists
              ? wrong(
                  name,
                  needed,
                  "Set it, and restart MySQL.",
                  List.of(set.replace("PERSIST", "PERSIST_ONLY")))
              : wrong(name, needed, "Set it in its configuration file, and restart it.", List.of());
      case "replica_preserve_commit_order", "slave_preserve_commit_order" -> {
        String thread = (name.startsWith("slave") ? "SLAVE" : "REPLICA") + " SQL_THREAD";
        yield wrong(
            name,
            needed,
            "Set it while the replica applies nothing." + keep(),
            List.of("STOP " + thread, set, "START " + thread));
      }
      default ->
          wrong(
              name,
              needed,
              "Set it. Sessions that are open keep the old value until they connect again."
                  + keep(),
              List.of(set));
    };
  }

  private Finding wrong(String name, String needed, String fix, List<String> statements) {
    String message =
        "it has %s=%s, and Baton needs %s".formatted(name, variables.get(name), needed);
    return Finding.error(Problem.of(Code.SOURCE_MISCONFIGURED, message, fix), statements);
  }

  private String set(String name, Object value) {
    return "SET %s %s = %s".formatted(persists ? "PERSIST" : "GLOBAL", name, value);
  }

  private String keep() {
    return persists ? "" : " Put it into the configuration file too, or a restart undoes it.";
  }
}
