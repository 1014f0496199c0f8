package dev.baton.node.check;

import com.google.common.collect.Iterables;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The privileges that Baton's user lacks on one ClickHouse server. */
public record ClickHouseGrants(ServerGroup group, SqlClient server) {
  private static final int SYNTAX_ERROR = 62;

  private static final List<String> ON_DATABASES =
      List.of(
          "SELECT",
          "INSERT",
          "ALTER TABLE",
          "CREATE DATABASE",
          "CREATE TABLE",
          "CREATE VIEW",
          "DROP TABLE",
          "DROP VIEW");
  private static final List<String> WHERE_REPLICATED = List.of("TRUNCATE", "SYSTEM SYNC REPLICA");
  private static final List<String> SYSTEM_TABLES =
      List.of(
          "clusters",
          "macros",
          "merge_tree_settings",
          "mutations",
          "parts",
          "processes",
          "replicas",
          "replicated_merge_tree_settings",
          "replication_queue");

  /** Every user has them, unless the server has table_engines_require_grant on. */
  private static final List<String> ENGINES =
      List.of("KeeperMap", "Null", "MergeTree", "ReplacingMergeTree");

  private static final List<String> REPLICATED_ENGINES =
      List.of("ReplicatedMergeTree", "ReplicatedReplacingMergeTree");

  List<Finding> findings(Set<String> databases) {
    if (!server
        .value("SELECT any(value) FROM system.settings WHERE name = 'readonly'")
        .equals("0")) {
      return List.of(
          Finding.error(
              Problem.of(
                  Code.ACCESS_DENIED,
                  "the profile of %s has readonly set".formatted(group.login().user()),
                  "Give it a profile with readonly = 0.")));
    }
    if (!canTell()) {
      return List.of(
          Finding.warning(
              Problem.of(
                  Code.ACCESS_DENIED,
                  "the grants of %s are not tested, since this version has no CHECK GRANT"
                      .formatted(group.login().user()),
                  "Compare SHOW GRANTS with deploy/clickhouse.sql.")));
    }
    List<Finding> findings = new ArrayList<>();
    databases.forEach(database -> lackingIn(database).ifPresent(findings::add));
    SYSTEM_TABLES.forEach(
        table -> lacking(List.of("SELECT"), "system." + table).ifPresent(findings::add));
    for (String engine :
        group.replicates() ? Iterables.concat(ENGINES, REPLICATED_ENGINES) : ENGINES) {
      lacking(List.of("TABLE ENGINE"), Sql.name(engine)).ifPresent(findings::add);
    }
    // Without it, the views in other databases go unseen.
    List<Optional<Finding>> advised = new ArrayList<>(List.of(lacking(List.of("SHOW"), "*.*")));
    if (group.replicates()) {
      // Without these, a replica that has lost its disk needs a person.
      databases.forEach(
          it -> advised.add(lacking(List.of("SYSTEM DROP REPLICA"), Sql.name(it) + ".*")));
      advised.add(lacking(List.of("SELECT"), "system.detached_tables"));
      advised.add(lacking(List.of("SELECT"), "system.dropped_tables"));
    }
    advised.stream()
        .flatMap(Optional::stream)
        .forEach(it -> findings.add(Finding.warning(it.problem(), it.statements())));
    if (group.isSharded()) {
      lacking(List.of("REMOTE"), "*.*").ifPresent(findings::add);
    }
    if (group.ddl().isQueued()) {
      lacking(List.of("CLUSTER"), "*.*").ifPresent(findings::add);
    }
    return findings;
  }

  /** Why the user can't keep tables in a database, as far as that is known. */
  public Optional<Problem> obstacleIn(String database) {
    return canTell() ? lackingIn(database).map(Finding::problem) : Optional.empty();
  }

  /** Whether it is known that the user may not change a table's settings. */
  boolean mayNotSet(TableId table) {
    return canTell() && !has("ALTER SETTINGS", Sql.name(table));
  }

  private Optional<Finding> lackingIn(String database) {
    List<String> privileges = new ArrayList<>(ON_DATABASES);
    if (group.replicates()) {
      privileges.addAll(WHERE_REPLICATED);
    }
    return lacking(privileges, Sql.name(database) + ".*");
  }

  private Optional<Finding> lacking(List<String> privileges, String on) {
    if (has(String.join(", ", privileges), on)) {
      return Optional.empty();
    }
    String missing =
        privileges.stream().filter(it -> !has(it, on)).collect(Collectors.joining(", "));
    String user = group.login().user();
    return Optional.of(
        Finding.error(
            Problem.of(
                Code.ACCESS_DENIED, "%s lacks %s on %s".formatted(user, missing, on), "Grant it."),
            List.of("GRANT %s ON %s TO %s".formatted(missing, on, Sql.name(user)))));
  }

  private boolean canTell() {
    try {
      server.execute("CHECK GRANT SELECT ON system.one");
      return true;
    } catch (Fault fault) {
      if (!fault.is(SYNTAX_ERROR)) {
        throw fault;
      }
      return false;
    }
  }

  private boolean has(String privileges, String on) {
    return server.answer("CHECK GRANT %s ON %s".formatted(privileges, on)).equals("1");
  }
}
